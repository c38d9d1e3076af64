"""How the weights change along the path."""

import numpy as np

from engine.figures.colours import PALETTE
from engine.figures.curves import cursor_handles, cursor_row, cursor_rule, strength_axis
from engine.figures.figure import Axis, Figure, Layer, Line, Rule
from engine.figures.layout import shorten
from engine.figures.view import Control, Plot, View, remembered
from engine.figures.weights import is_linear, weight_label

MOST_PATHS = 60
NAMED_PATHS = 4


def output_names(view: View) -> tuple[str, ...]:
    """The targets, or a classifier's two-way problems."""

    def compute() -> tuple[str, ...]:
        if (coding := view.fit.paths[0].coding) is None:
            return view.dataset.targets
        names = [view.dataset.classes[code] for code in view.fit.present]
        if coding.classes > 2 and not coding.pairwise:
            return tuple(names)
        return tuple(f"{names[side.argmax()]} (+) vs {names[side.argmin()]}" for side in coding.sides.T)

    return remembered(view.fit, "outputs", compute)


OUTPUT = Control("target", "Weights of", "Which target or class the weights belong to.", output_names)


def path_weights(view: View, output: int) -> np.ndarray:
    """Return one output's (strengths, features) along the cursor's row of the grid."""
    path, rows = view.fit.locate(view.cursor)[0], []
    for strength in range(len(view.grid.strengths)):
        weights = path.weights(strength, slice(output, output + 1))
        assert weights is not None
        rows.append(weights[0][0])
    return view.fit.preprocessor.per_feature(np.array(rows))


def _path_lines(view: View, output: int) -> tuple[Layer, ...]:
    weights, x = path_weights(view, output), view.grid.strengths
    at_best = np.abs(weights[view.grid.place(view.result.best)[1]])
    order = np.lexsort((-np.abs(weights).max(axis=0), -at_best))[:MOST_PATHS]
    faint, named = [], []
    for rank, feature in enumerate(order):
        name = view.dataset.features[feature]
        if rank < NAMED_PATHS:
            named.append(Line(x, weights[:, feature], PALETTE[rank], shorten(name, 18), 1.8, name=name))
        else:
            faint.append(Line(x, weights[:, feature], "muted", width=0.7, opacity=0.5, name=name))
    return (Rule(0, width=0.7), *faint, *named)


def coefficient_paths(view: View) -> Figure:
    output, features = view.choice(OUTPUT), len(view.dataset.features)
    lines = remembered(view.fit, ("paths", output, cursor_row(view)[0]), lambda: _path_lines(view, output))
    which = f"The {MOST_PATHS} largest of {features:,} weights" if features > MOST_PATHS else "Every weight"
    return Figure(
        f"{view.name}: weight paths for {output_names(view)[output]}",
        f"{which}; cursor{view.at_point(view.cursor)}",
        strength_axis(view),
        Axis(weight_label(view)),
        (*lines, cursor_rule(view)),
        handles=cursor_handles(view),
    )


def has_weight_path(view: View) -> bool:
    return is_linear(view) and len(view.grid.strengths) > 1


PLOTS = (Plot("paths", "Weight paths", "Weights", coefficient_paths, has_weight_path, (OUTPUT,)),)
