"""Every kind of plot, and the four that a model opens with."""

from engine.figures import (
    boundary,
    curves,
    gram,
    latent,
    latent_features,
    latent_fit,
    margins,
    predictions,
    roc,
    shrinkage,
    simple_regression,
    weight_map,
    weight_paths,
    weights,
    weights_by_feature,
)
from engine.figures.view import Plot, View

# In the order of the chooser.
_MODULES = (
    *(curves, predictions, roc),
    *(latent, latent_fit, latent_features),
    *(boundary, margins, simple_regression, gram),
    *(weights, weights_by_feature, weight_map, weight_paths, shrinkage),
)
PLOTS: dict[str, Plot] = {plot.name: plot for module in _MODULES for plot in module.PLOTS}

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
