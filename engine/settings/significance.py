"""What the user asks of the permutation test."""

from dataclasses import dataclass
from typing import Literal

Units = Literal["auto", "rows", "runs", "shifts"]
MOST_PERMUTATIONS = 100_000


@dataclass(frozen=True)
class Significance:
    permutations: int = 999
    units: Units = "auto"  # what is exchanged, where the target varies inside a group or there are no groups
    every_model: bool = False  # whether the command line tests them all; the window tests one at a click
