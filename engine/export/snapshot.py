"""A figure taken from the window, with what only the window knew about it."""

from dataclasses import dataclass
from typing import Any

from engine.figures.figure import Figure


@dataclass(frozen=True, eq=False)
class Snapshot(Figure):
    notes: str = ""  # the method as it stood then, since the study may change afterwards
    equal_units: bool = False  # a unit is as long on both axes, so circles are round


def snapshot(figure: Figure, notes: str = "", equal_units: bool = False) -> Snapshot:
    parts: dict[str, Any] = vars(figure) | {"handles": None, "notes": notes, "equal_units": equal_units}
    return Snapshot(**parts)
