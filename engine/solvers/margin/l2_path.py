"""The L2 path of a smooth loss. Optima at nearby values of C nearly span the next, which gives it a close start."""

import numpy as np

from engine.solvers.compiling import compiled, inner
from engine.solvers.margin.dense import add_scaled, copy, decide, dot, sum_rows
from engine.solvers.margin.forecast import extrapolate
from engine.solvers.margin.hessian import forget
from engine.solvers.margin.l2 import Workspace, minimise_l2, workspace
from engine.solvers.margin.loss import Loss, record

PAST_OPTIMA = 5
# With fewer features, a forecast costs as much as the steps that it saves.
FORECAST_FEATURES = {"logistic": 100, "squared hinge": 300}
# A past optimum adds no direction if less than this share of it is new.
NEW_SHARE = 1e-6


def l2_path(
    work: Workspace, loss: Loss, strengths: np.ndarray, models: np.ndarray, failed: np.ndarray, stop: np.ndarray
) -> None:
    """Fill `models` (points, features + 1) for rising C, starting from its first row, and mark what `failed`."""
    rows, features = work.x.shape
    depth = PAST_OPTIMA if features >= FORECAST_FEATURES["logistic" if loss.logistic else "squared hinge"] else 0
    span = workspace(np.zeros((rows, depth)), np.empty((0, 0)))._replace(row_square=work.row_square)
    _path(work, span, loss, strengths, models, failed, stop)


@compiled
def _path(
    work: Workspace,
    span: Workspace,
    loss: Loss,
    strengths: np.ndarray,
    models: np.ndarray,
    failed: np.ndarray,
    stop: np.ndarray,
) -> None:
    rows, depth = span.x.shape
    model, decisions, small = np.empty(models.shape[1]), np.empty(rows), np.empty(depth + 1)
    past, past_decisions = np.zeros((depth, len(model) - 1)), np.zeros((depth, rows))
    copy(models[0], model)
    steps = 0
    for point in range(len(strengths)):
        ridge = 1.0 / strengths[point]
        if depth > 0 and point > 1:
            basis = _project(past, past_decisions, model, span.x, small)
            decide(span.x, small, decisions)
            forget(span.hessian)
            if minimise_l2(span, loss, ridge, small, decisions, 0.0, stop):
                sum_rows(basis, small[:-1], model)
                model[-1] = small[-1]
        decide(work.x, model, decisions)
        if depth == 0 and point > 1 and steps > 1 and loss.logistic:
            extrapolate(work.x, loss, ridge, 0.0, models[point - 2], model, decisions)
        steps = minimise_l2(work, loss, ridge, model, decisions, 0.0, stop)
        failed[point] = steps == 0
        if stop[0] or (record(loss, model, decisions, models, point) and not failed[point]):
            return
        if depth > 0:
            copy(model[:-1], past[point % depth])
            for i in range(rows):
                past_decisions[point % depth, i] = decisions[i] - model[-1]


@inner
def _project(
    past: np.ndarray, past_decisions: np.ndarray, model: np.ndarray, x: np.ndarray, small: np.ndarray
) -> np.ndarray:
    """Return an orthonormal basis of the `past` weights, whose x w are `past_decisions`.

    The rows and `model` are written in that basis into `x` and `small`.
    """
    basis, values = np.empty(past.shape), np.empty(past_decisions.shape)
    for k in range(len(past)):
        copy(past[k], basis[k])
        copy(past_decisions[k], values[k])
        for earlier in range(k):
            overlap = dot(basis[earlier], basis[k])
            add_scaled(basis[k], -overlap, basis[earlier])
            add_scaled(values[k], -overlap, values[earlier])
        new = dot(basis[k], basis[k])
        scale = 1.0 / np.sqrt(new) if new > NEW_SHARE**2 * dot(past[k], past[k]) else 0.0
        for j in range(len(basis[k])):
            basis[k, j] *= scale
        for i in range(len(x)):
            x[i, k] = values[k, i] = values[k, i] * scale
        small[k] = dot(basis[k], model)
    small[-1] = model[-1]
    return basis
