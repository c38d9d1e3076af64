"""A plot as it was when the export began, with the texts that the user has typed for it."""

from dataclasses import dataclass, field, replace

from engine.figures.figure import Figure
from engine.figures.view import Plot, View

TEXTS = ("Title", "Subtitle", "X label", "Y label")


@dataclass(frozen=True, eq=False)
class Panel:
    whole: Figure
    zoomed: Figure | None
    plot: Plot | None = None  # where it follows the cursor
    typed: dict[str, str] = field(default_factory=dict)  # by the names in TEXTS

    def texts(self, figure: Figure) -> dict[str, str]:
        return (
            dict(zip(TEXTS, (figure.title, figure.subtitle, figure.x.label, figure.y.label), strict=True)) | self.typed
        )

    def figure(self, keep_zoom: bool, view: View | None = None) -> Figure:
        """With a `view`, the plot is drawn again at its cursor."""
        figure = self.whole if view is None or self.plot is None else self.plot.figure(view)
        title, subtitle, x_label, y_label = self.texts(figure).values()
        x, y = replace(figure.x, label=x_label), replace(figure.y, label=y_label)
        if keep_zoom and self.zoomed is not None:
            x, y = replace(x, limits=self.zoomed.x.limits), replace(y, limits=self.zoomed.y.limits)
        return replace(figure, title=title, subtitle=subtitle, x=x, y=y)
