"""A figure kept for the slides."""

from dataclasses import dataclass, fields

from engine.figures.figure import Figure


@dataclass(frozen=True, eq=False)
class PinnedFigure(Figure):
    notes: str = ""  # the method as it stood when the figure was pinned, since the study may change afterwards


def pinned(figure: Figure, notes: str) -> PinnedFigure:
    parts = {field.name: getattr(figure, field.name) for field in fields(figure)}
    return PinnedFigure(**parts | {"handles": None, "notes": notes})
