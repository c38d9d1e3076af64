"""Every kind of plot, and the four that a model opens with."""

from engine.figures import boundary, curves, latent, predictions, weight_paths, weights
from engine.figures.view import Plot, View

PLOTS: dict[str, Plot] = {
    plot.name: plot
    for module in (curves, boundary, weights, weight_paths, latent, predictions)
    for plot in module.PLOTS
}

# For each pane, the first of these that suits the model and is not yet shown.
_PREFERENCES = (
    ("curve", "folds"),
    ("t-u", "boundary", "paths", "map", "residuals"),
    ("latent", "histogram", "map", "residuals", "boundary", "folds"),
    ("confusion", "predicted"),
)


def suitable_plots(view: View) -> list[Plot]:
    return [plot for plot in PLOTS.values() if plot.suits(view)]


def default_plots(view: View) -> list[Plot]:
    suitable = [plot.name for plot in suitable_plots(view)]
    chosen: list[str] = []
    for pane, names in enumerate(_PREFERENCES):
        # A kernel model has no weight vector whose plane could be drawn, so it shows the regions of a refit.
        first = ["regions"] if pane == 1 and "kernel" in view.model.traits else []
        chosen.append(next(name for name in (*first, *names, *suitable) if name in suitable and name not in chosen))
    return [PLOTS[name] for name in chosen]


def shown_plots(view: View, panes: tuple[tuple[str, ...], ...]) -> list[Plot]:
    """Return each pane's first wish that suits the model, or else its default."""
    suitable = {plot.name: plot for plot in suitable_plots(view)}
    return [
        next((suitable[name] for name in wishes if name in suitable), default)
        for wishes, default in zip(panes, default_plots(view), strict=True)
    ]
