"""The L2 path of a smooth loss. Optima at nearby values of C nearly span the next, which gives it a close start."""

import numpy as np

from engine.solvers.margin.dense import add_scaled, compiled, decide, dot, entry_point
from engine.solvers.margin.hessian import forget
from engine.solvers.margin.l2 import Workspace, minimise_l2, workspace
from engine.solvers.margin.loss import Loss, record

PAST_OPTIMA = 5
# With fewer features, a forecast costs as much as the steps that it saves.
FORECAST_FEATURES = 100
# A past optimum adds no direction if less than this share of it is new.
NEW_SHARE = 1e-6


def l2_path(
    work: Workspace, loss: Loss, strengths: np.ndarray, models: np.ndarray, failed: np.ndarray, stop: np.ndarray
) -> None:
    """Fill `models` (points, features + 1) for rising C, starting from its first row, and mark what `failed`."""
    rows, features = work.x.shape
    depth = PAST_OPTIMA if features >= FORECAST_FEATURES else 0
    span = workspace(np.zeros((rows, depth)), np.empty((0, 0)))._replace(row_square=work.row_square)
    _path(work, span, loss, strengths, models, failed, stop)


@entry_point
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
    model, decisions = models[0].copy(), np.empty(rows)
    past, past_decisions = np.zeros((depth, len(model))), np.zeros((depth, rows))
    for point in range(len(strengths)):
        ridge = 1.0 / strengths[point]
        if depth > 0 and point > 1:
            _forecast(span, loss, ridge, past, past_decisions, model, stop)
        decide(work.x, model, decisions)
        failed[point] = not minimise_l2(work, loss, ridge, model, decisions, 0.0, stop)
        if stop[0] or (record(loss, model, decisions, models, point) and not failed[point]):
            return
        if depth > 0:
            for j in range(len(model) - 1):
                past[point % depth, j] = model[j]
            for i in range(rows):
                past_decisions[point % depth, i] = decisions[i] - model[-1]


@compiled
def _forecast(
    span: Workspace,
    loss: Loss,
    ridge: float,
    past: np.ndarray,
    past_decisions: np.ndarray,
    model: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Move `model` to the optimum within the span of the `past` weights, whose x w are `past_decisions`."""
    rows, depth = span.x.shape
    basis, values = past.copy(), past_decisions.copy()
    small, decisions = np.empty(depth + 1), np.empty(rows)
    for k in range(depth):
        for earlier in range(k):
            overlap = dot(basis[earlier], basis[k])
            add_scaled(basis[k], -overlap, basis[earlier])
            add_scaled(values[k], -overlap, values[earlier])
        new = dot(basis[k], basis[k])
        scale = 1.0 / np.sqrt(new) if new > NEW_SHARE**2 * dot(past[k], past[k]) else 0.0
        for j in range(len(model)):
            basis[k, j] *= scale
        for i in range(rows):
            span.x[i, k] = values[k, i] = values[k, i] * scale
        small[k] = dot(basis[k], model)
    small[-1] = model[-1]
    decide(span.x, small, decisions)
    forget(span.hessian)
    if minimise_l2(span, loss, ridge, small, decisions, 0.0, stop):
        model.fill(0.0)
        for k in range(depth):
            add_scaled(model, small[k], basis[k])
        model[-1] = small[-1]
