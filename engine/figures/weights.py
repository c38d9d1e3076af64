"""The weights of a linear model."""

import numpy as np

from engine.figures.figure import Axis, Bars, Figure, Layer
from engine.figures.view import Plot, View

BINS_EACH_SIDE = 15


def is_linear(view: View) -> bool:
    return "kernel" not in view.model.traits


def feature_weights(view: View) -> np.ndarray:
    """Return (outputs, features) at the cursor, on the scale that the model saw."""
    weights = view.fit.weights_at(view.points)
    assert weights is not None
    return view.fit.preprocessor.per_feature(weights[0])


def weight_label(view: View) -> str:
    return "Weight (standardized features)" if view.setup.preprocessing.standardize else "Weight"


def histogram_bars(weights: np.ndarray, reach: float, colour: str, label: str, opacity: float = 0.9) -> Bars:
    """Count the weights that are not zero, in bins that meet at zero."""
    counts, edges = np.histogram(weights[weights != 0], 2 * BINS_EACH_SIDE, (-reach, reach))
    width = edges[1] - edges[0]
    return Bars(edges[:-1] + width / 2, counts, 0.92 * width, colour, label, opacity)


def histogram(view: View) -> Figure:
    weights = feature_weights(view).ravel()
    zeros, reach = int((weights == 0).sum()), float(np.abs(weights).max()) or 1.0
    bars = histogram_bars(weights, reach, view.colour, "Not zero" if zeros else "")
    layers: list[Layer] = [bars]
    if zeros:
        layers.append(Bars(np.zeros(1), np.array([zeros]), 0.5 * bars.width, "ink", f"Exactly zero ({zeros:,})"))
    return Figure(
        f"{view.name}: weights",
        f"{len(weights) - zeros:,} of {len(weights):,} weights in use{view.at}",
        Axis(weight_label(view), limits=(-1.05 * reach, 1.05 * reach)),
        Axis("Count", whole=True, limits=(0, 1.06 * max(zeros, bars.lengths.max()))),
        tuple(layers),
    )


PLOTS = (Plot("histogram", "Weight histogram", "Weights", histogram, is_linear),)
