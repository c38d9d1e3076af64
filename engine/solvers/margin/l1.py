"""Minimise lasso · ‖w‖₁ + loss(x w + b) for one two-way problem, by proximal Newton steps on a working set."""

import numpy as np

from engine.solvers.compiling import compiled, inlined
from engine.solvers.l1_quadratic import ROUNDING
from engine.solvers.margin.dense import add_scaled, decide, dot, sum_rows, total
from engine.solvers.margin.forecast import extrapolate
from engine.solvers.margin.hessian import Hessian, empty_hessian, flatten, update_hessian
from engine.solvers.margin.l1_finish import finish
from engine.solvers.margin.l1_step import KKT_TOLERANCE, newton_target
from engine.solvers.margin.loss import Loss, allowance, differentiate, keeps_its_shape, line_search, record
from engine.solvers.margin.working_set import choose_columns, is_complete, take_columns, take_weights

MAX_STEPS = 200
MAX_WORKING_SETS = 200


def l1_path(
    x: np.ndarray,
    column_norms: np.ndarray,
    loss: Loss,
    strengths: np.ndarray,
    models: np.ndarray,
    failed: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Fill `models` (points, features + 1) for rising C, starting from the empty model in its first row."""
    model, decisions, point = models[0].copy(), np.full(len(x), models[0, -1]), 0
    while point < len(strengths):
        point += _follow(x, column_norms, loss, strengths[point:], model, decisions, models[point:], stop)
        if stop[0] or point == len(strengths):
            return
        failed[point] = not finish(x, column_norms, loss, 1.0 / strengths[point], model, decisions, stop)
        if record(loss, model, decisions, models, point) and not failed[point]:
            return
        point += 1


@compiled
def _follow(
    x: np.ndarray,
    column_norms: np.ndarray,
    loss: Loss,
    strengths: np.ndarray,
    model: np.ndarray,
    decisions: np.ndarray,
    models: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Move `model` and its `decisions` along the path, until a point is in doubt. Return how many came before it."""
    rows, features = x.shape
    slope, curvature, gradient = np.empty(rows), np.empty(rows), np.empty(features + 1)
    largest_pull = 0.0  # on a weight, if every row had a slope of 1
    for norm in column_norms:
        largest_pull = max(largest_pull, np.sqrt(rows) * norm)
    differentiate(loss, decisions, slope, curvature)
    sum_rows(x, slope, gradient)
    columns = choose_columns(model, gradient)
    part, hessian = take_columns(x, columns), empty_hessian(rows, len(columns))
    steps = 0
    for point in range(len(strengths)):
        lasso = 1.0 / strengths[point]
        for attempt in range(MAX_WORKING_SETS):
            small = take_weights(model, columns)
            if loss.logistic and point > 1 and steps > 1 and attempt == 0:
                extrapolate(part, loss, 0.0, lasso, take_weights(models[point - 2], columns), small, decisions)
            steps = _minimise(part, hessian, loss, lasso, largest_pull, small, decisions, stop)
            for k in range(len(columns)):
                model[columns[k]] = small[k]
            model[-1] = small[-1]
            if len(columns) < features:
                differentiate(loss, decisions, slope, curvature)
                sum_rows(x, slope, gradient)
            if is_complete(columns, model, gradient, lasso, column_norms, np.sqrt(dot(slope, slope))):
                break
            if steps < 0 or (steps <= 1 and attempt > 1) or attempt == MAX_WORKING_SETS - 1:
                return point
            columns = choose_columns(model, gradient)
            part, hessian = take_columns(x, columns), empty_hessian(rows, len(columns))
        if steps < 0:
            return point
        if record(loss, model, decisions, models, point):
            break
    return len(strengths)


@inlined
def _minimise(
    x: np.ndarray,
    hessian: Hessian,
    loss: Loss,
    lasso: float,
    largest_pull: float,
    model: np.ndarray,
    decisions: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Move `model` (w, then b) and its `decisions` to the optimum. Return the steps taken, or -1 if it is in doubt."""
    rows, features = x.shape
    slope, curvature, change = np.empty(rows), np.empty(rows), np.empty(rows)
    gradient, target, direction = np.empty(features + 1), np.empty(features + 1), np.empty(features + 1)
    negligible = 0.1 * lasso / largest_pull
    for steps in range(MAX_STEPS):
        if stop[0]:
            break
        loss_bound = differentiate(loss, decisions, slope, curvature)
        sum_rows(x, slope, gradient)
        norm = violation = 0.0
        for j in range(features):
            norm += abs(model[j])
            off = abs(gradient[j]) - lasso if model[j] == 0.0 else abs(gradient[j] + np.copysign(lasso, model[j]))
            violation = max(violation, off)
        allowed = allowance(lasso * norm, loss_bound, decisions, model[-1], curvature)
        if violation <= KKT_TOLERANCE * lasso and gradient[-1] ** 2 <= allowed * total(curvature):
            return steps

        if loss.logistic:
            flatten(curvature, negligible)
        update_hessian(hessian, x, curvature, stop)
        solved = newton_target(hessian.matrix, gradient, lasso, model, target, stop)
        direction[-1] = target[-1] - model[-1]
        descent, reach, longest = -gradient[-1] * direction[-1], 0.0, 0.0
        for j in range(features):
            direction[j] = target[j] - model[j]
            descent -= gradient[j] * direction[j] + lasso * (abs(target[j]) - abs(model[j]))
            length = np.sqrt(abs(hessian.matrix[j, j]))
            reach, longest = reach + length * abs(model[j]), max(longest, length)
        if not (solved and descent >= -allowed):  # rounding has made the Hessian indefinite
            break
        decide(x, direction, change)

        # A tiny step within one piece of the loss is as good as the KKT conditions, unless rounding has cut it short.
        tiny = descent <= allowed and keeps_its_shape(loss, decisions, change)
        step = 1.0 if tiny else line_search(loss, decisions, change, slope, max(descent, allowed), 0.0, 1.0)
        if step < 0.5:  # the rows that were dropped may matter after all
            negligible *= 0.01
        add_scaled(model, step, direction)
        add_scaled(decisions, step, change)
        if descent <= allowed:
            # The duality gap that the rounding of the step's gradient could hide.
            blur = ROUNDING * longest * (reach + np.sqrt(loss_bound)) / lasso
            if ROUNDING * reach**2 + blur**2 * (loss_bound + lasso * norm) > 10 * allowed:
                break
            if tiny:
                return steps + 1
    return -1
