"""What the model predicts for rows that it was not trained on."""

import numpy as np

from engine.figures.figure import Axis, ColourScale, Figure, Image, Line, Points, Rule
from engine.figures.layout import padded
from engine.figures.samples import point_size
from engine.figures.view import TARGET, Plot, View
from engine.validation.held_out import held_out_output
from engine.validation.metrics import METRICS, confusion
from engine.validation.result import format_score

MOST_CLASSES_WITH_COUNTS = 20


def confusion_matrix(view: View) -> Figure:
    held_out, classes = view.held_out, view.dataset.classes
    assert held_out.labels is not None
    counts = confusion(held_out.labels[[view.cursor]], view.dataset.y[held_out.rows], len(classes))[0]
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return Figure(
        f"{view.name}: confusion matrix",
        f"Validation{view.at}: {np.trace(counts):,} of {counts.sum():,} right",
        Axis("Predicted", names=classes),
        Axis("True", names=classes),
        (Image(shares, counts.astype(str) if len(classes) <= MOST_CLASSES_WITH_COUNTS else None),),
        ColourScale("% of the true class", (0, 100), "amount"),
    )


def _held_out_numbers(view: View) -> tuple[str, np.ndarray, np.ndarray, str]:
    """Return the target's name, its observed and predicted values, and words that say where they come from."""
    target = view.choice(TARGET)
    point = view.points[target]
    observed = view.dataset.y[view.held_out.rows, target]
    predicted = held_out_output(view.result, target, view.stop)[point]
    errors = np.array([[np.sum((predicted - observed) ** 2)]])
    r2, rmse = (format_score(METRICS[name].score(errors, observed[:, None]).item()) for name in ("r2", "rmse"))
    subtitle = f"Validation{view.at_point(point)}: pooled R² {r2}, RMSE {rmse}"
    return view.dataset.targets[target], observed, predicted, subtitle


def _samples(view: View, x: np.ndarray, y: np.ndarray) -> Points:
    return Points(x, y, view.colour, size=point_size(len(x)), opacity=0.7, rows=view.held_out.rows)


def predicted_against_observed(view: View) -> Figure:
    name, observed, predicted, subtitle = _held_out_numbers(view)
    ends = np.array(padded(observed))
    return Figure(
        f"{view.name}: predicted against observed{f' {name}' * (len(view.dataset.targets) > 1)}",
        subtitle,
        Axis(f"Observed {name}", limits=padded(observed)),
        Axis(f"Predicted {name}", limits=padded(np.r_[observed, predicted])),
        (Line(ends, ends, "muted", width=1.1, dash="dashed"), _samples(view, observed, predicted)),
    )


def residuals(view: View) -> Figure:
    name, observed, predicted, subtitle = _held_out_numbers(view)
    layers = Rule(0, dash="dashed"), _samples(view, predicted, observed - predicted)
    title = f"{view.name}: residuals{f' of {name}' * (len(view.dataset.targets) > 1)}"
    return Figure(title, subtitle, Axis(f"Predicted {name}"), Axis("Observed − predicted"), layers)


def _regresses(view: View) -> bool:
    return not view.dataset.classes


PLOTS = (
    Plot("confusion", "Confusion matrix", "Predictions", confusion_matrix, lambda view: not _regresses(view)),
    Plot("predicted", "Predicted against observed", "Predictions", predicted_against_observed, _regresses, (TARGET,)),
    Plot("residuals", "Residuals", "Predictions", residuals, _regresses, (TARGET,)),
)
