"""The L2 SVM with the plain hinge, by the augmented Lagrangian method.

Each round minimises a hinge with a rounded corner, shifted by the row's dual variable, and reads the new dual
variables off its slopes. The corner is sharpened from round to round, until the duality gap is closed.
"""

import numpy as np

from engine.solvers.compiling import compiled, inlined, inner
from engine.solvers.margin.dense import copy, decide, dot
from engine.solvers.margin.l2 import Workspace, minimise_l2
from engine.solvers.margin.loss import Loss, record
from engine.solvers.path import blocks

GAP_TOLERANCE = 1e-7
MAX_ROUNDS = 80
# The width of the corner, as a share of the spread of the decision values.
FIRST_WIDTH = 0.3
LEAST_WIDTH = 1e-7
LEAST_SPREAD = 1e-4


@inlined
def _minimise(
    work: Workspace,
    loss: Loss,
    ridge: float,
    model: np.ndarray,
    duals: np.ndarray,
    decisions: np.ndarray,
    stop: np.ndarray,
) -> bool:
    """Move `model` and `duals` (each from 0 to 1) to the optimum, and say whether the duality gap is closed."""
    sign, weight, knee = loss.sign, loss.weight, loss.knee
    rows = len(sign)
    decide(work.x, model, decisions)
    width, stiffness, closed, best = FIRST_WIDTH, 0.0, False, np.empty(len(model))
    least_spread = max(LEAST_SPREAD, 0.01 * work.row_square / ridge)
    allowed = GAP_TOLERANCE * min(1.0, least_spread) * dot(weight, duals)
    spread, largest = _scales(decisions, model[-1], duals, least_spread)
    for _ in range(MAX_ROUNDS):
        stiffness = max(stiffness, largest / (width * spread))
        for i in range(rows):
            knee[i] = 1.0 + duals[i] / stiffness
        rounded = Loss(False, sign, weight, knee, stiffness, 1.0)
        steps = minimise_l2(work, rounded, ridge, model, decisions, 0.01 * allowed, stop)
        if steps == 0:
            break
        # With w optimal for the new duals, the gap is what complementary slackness lacks.
        objective, gap = 0.5 * ridge * dot(model[:-1], model), 0.0
        for i in range(rows):
            margin = sign[i] * decisions[i]
            duals[i] = min(max(stiffness * (knee[i] - margin), 0.0), 1.0)
            objective += weight[i] * max(1.0 - margin, 0.0)
            gap += weight[i] * (max(1.0 - margin, 0.0) - duals[i] * (1.0 - margin))
        spread, largest = _scales(decisions, model[-1], duals, least_spread)
        allowed = GAP_TOLERANCE * spread * objective
        if gap <= allowed:
            return True
        if gap <= GAP_TOLERANCE * objective:
            closed = True
            copy(model, best)
        width = max(LEAST_WIDTH, width / (30.0 if steps <= 2 else 4.0))
    if closed:  # the stricter test, which pins down tiny weights too, was out of reach
        copy(best, model)
        decide(work.x, model, decisions)
    return closed


@inner
def _scales(decisions: np.ndarray, intercept: float, duals: np.ndarray, least_spread: float) -> tuple[float, float]:
    """Return the spread of the decision values, at most 1, and the largest dual variable."""
    squares = largest = 0.0
    for i in range(len(decisions)):
        squares += (decisions[i] - intercept) ** 2
        largest = max(largest, duals[i])
    if largest == 0.0:
        return 1.0, 1.0
    return min(1.0, max(least_spread, np.sqrt(squares / len(decisions)))), largest


@compiled
def _path(
    work: Workspace, loss: Loss, strengths: np.ndarray, models: np.ndarray, failed: np.ndarray, stop: np.ndarray
) -> None:
    model, duals, decisions = np.zeros(models.shape[1]), np.zeros(len(work.x)), np.empty(len(work.x))
    for point in range(len(strengths)):
        failed[point] = not _minimise(work, loss, 1.0 / strengths[point], model, duals, decisions, stop)
        if stop[0] or (record(loss, model, decisions, models, point) and not failed[point]):
            return


def hinge_path(
    work: Workspace, loss: Loss, strengths: np.ndarray, models: np.ndarray, failed: np.ndarray, stop: np.ndarray
) -> None:
    """Fill `models` (points, features + 1) for rising C, and mark what `failed`."""
    # Below this C no decision value can stray by 1 from the intercept, and w is proportional to C.
    lengths = np.sqrt(np.einsum("ij,ij->i", work.x, work.x))
    proportional = 1.0 / (lengths.max() * (lengths @ loss.weight) or 1.0)
    solved = np.maximum(strengths, proportional)
    first = max(0, int(np.count_nonzero(strengths <= proportional)) - 1)
    _path(work, loss, solved[first:], models[first:], failed[first:], stop)
    models[:first], failed[:first] = models[first], failed[first]
    for points in blocks(len(models), 4 * len(work.x)):
        if stop[0]:
            return
        _drop_idle_weights(work.x, loss, solved[points], models[points])
        models[points] *= (strengths / solved)[points, None]
        _centre_intercepts(work.x, loss, models[points])


def _drop_idle_weights(x: np.ndarray, loss: Loss, strengths: np.ndarray, models: np.ndarray) -> None:
    """Where the intercept alone is as good, w = 0 is the optimum, and what was found is rounding noise."""
    w, b = models[:, :-1], models[:, -1:]
    objectives = np.maximum(0, 1 - loss.sign * (w @ x.T + b)) @ loss.weight + (w * w).sum(axis=1) / (2 * strengths)
    empty = 2 * min(loss.weight[loss.sign > 0].sum(), loss.weight[loss.sign < 0].sum())
    w[objectives >= empty * (1 - 1e-13)] = 0.0


def _centre_intercepts(x: np.ndarray, loss: Loss, models: np.ndarray) -> None:
    """Set the best intercept for each w: a weighted quantile. Of a range that is best, take the middle, like libsvm."""
    corners = loss.sign - models[:, :-1] @ x.T
    order = np.argsort(corners, axis=1)
    passed = np.cumsum(loss.weight[order], axis=1) / loss.weight[loss.sign > 0].sum()
    ends = np.stack([(passed < 1 - 1e-10).sum(axis=1), (passed <= 1 + 1e-10).sum(axis=1)], axis=1)
    models[:, -1] = np.take_along_axis(corners, np.take_along_axis(order, ends, axis=1), axis=1).mean(axis=1)
