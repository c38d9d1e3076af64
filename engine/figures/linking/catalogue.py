"""The panels of each question."""

from engine.figures.linking.ceiling import ceiling_panels
from engine.figures.linking.curves import curve_panels
from engine.figures.linking.panel import Panel, Shown
from engine.figures.linking.tables import block_panels, condition_panels


def panels_of(shown: Shown) -> list[Panel]:
    draw = {"blocks": block_panels, "conditions": condition_panels, "ceiling": ceiling_panels}
    return draw.get(shown.hypothesis.question, curve_panels)(shown)
