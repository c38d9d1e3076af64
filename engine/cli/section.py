"""A part of a command's output."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.figures.figure import Figure


@dataclass(frozen=True)
class Section:
    json: dict[str, Any] = field(default_factory=dict)  # top-level keys
    text: str = ""
    figures: dict[str, Figure] = field(default_factory=dict)  # by file stem, for --figures


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
