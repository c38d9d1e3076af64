"""A close start for logistic regression at the next C, whose weights move about evenly with log C."""

import numpy as np

from engine.solvers.compiling import inner
from engine.solvers.margin.dense import add_scaled, decide, dot
from engine.solvers.margin.loss import Loss, differentiate, line_search


@inner
def extrapolate(
    x: np.ndarray, loss: Loss, ridge: float, lasso: float, earlier: np.ndarray, model: np.ndarray, decisions: np.ndarray
) -> None:
    """Carry `model` and its `decisions` on from the `earlier` optimum, for as long as the objective falls."""
    slope, change, direction = np.empty(len(x)), np.empty(len(x)), np.empty(len(model))
    descent = bend = 0.0
    for j in range(len(model) - 1):
        direction[j] = model[j] - earlier[j]
        if lasso > 0.0 and (model[j] + direction[j]) * model[j] <= 0.0:  # under L1, a weight stops at zero
            direction[j] = -model[j]
        descent -= direction[j] * (ridge * model[j] + np.copysign(lasso, model[j]))
        bend += ridge * direction[j] * direction[j]
    direction[-1] = model[-1] - earlier[-1]
    differentiate(loss, decisions, slope, change)
    decide(x, direction, change)
    descent -= dot(slope, change)
    if descent > 0.0:
        step = line_search(loss, decisions, change, slope, descent, bend, 1.0)
        add_scaled(model, step, direction)
        add_scaled(decisions, step, change)
