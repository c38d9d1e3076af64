"""A part of a command's output."""

from dataclasses import dataclass, field
from typing import Any

from engine.figures.figure import Figure


@dataclass(frozen=True)
class Section:
    json: dict[str, Any] = field(default_factory=dict)  # top-level keys
    text: str = ""
    figures: dict[str, Figure] = field(default_factory=dict)  # by file stem, for --figures
