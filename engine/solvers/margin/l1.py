"""Minimise lasso · ‖w‖₁ + loss(x w + b) for one two-way problem, by proximal Newton steps on a working set."""

import numpy as np

from engine.solvers.l1_quadratic import solve_l1_quadratic
from engine.solvers.margin.dense import add_scaled, compiled, decide, dot, entry_point, sum_rows, total
from engine.solvers.margin.hessian import Hessian, empty_hessian, flatten, forget, update_hessian
from engine.solvers.margin.loss import MAX_STEPS, Loss, allowance, differentiate, keeps_its_shape, line_search, record

# The KKT conditions hold within this share of the penalty.
KKT_TOLERANCE = 1e-8
# The error of a computed gradient, relative to the norms of its two factors.
ROUNDING = 1e-14
MAX_WORKING_SETS = 200
SPARE_COLUMNS = 32
# Relative to the Hessian's diagonal, to outweigh its rounding. It shortens steps and does not move the optimum.
LEAST_DAMPING = 1e-14
# The quadratic problem's rounding grows with the weights, but a short step depends only on their signs.
# So where they are huge, a tiny step is checked from weights scaled by this.
ZOOM = 1e-3


@compiled
def _newton_target(
    matrix: np.ndarray,
    damping: float,
    gradient: np.ndarray,
    lasso: float,
    model: np.ndarray,
    target: np.ndarray,
    stop: np.ndarray,
) -> bool:
    """Write the minimiser of the penalty plus the loss's quadratic model into `target`."""
    last = len(model) - 1
    # The intercept is eliminated, which centres the columns. With no curved row, it alone moves.
    mass = matrix[last, last] if matrix[last, last] > 0.0 else 1.0
    gram, linear = np.empty((last, last)), np.empty(last)
    for i in range(last):
        mean = matrix[last, i] / mass
        for j in range(i + 1):
            gram[i, j] = gram[j, i] = matrix[i, j] - mean * matrix[last, j]
        gram[i, i] += damping * matrix[i, i]
    for i in range(last):
        linear[i] = dot(gram[i], model) - gradient[i] + matrix[last, i] / mass * gradient[last]
        target[i] = model[i]
    solved = solve_l1_quadratic(gram, linear, lasso, target[:last], 0.1 * KKT_TOLERANCE * lasso, stop)
    shift = gradient[last]
    for j in range(last):
        shift += matrix[last, j] * (target[j] - model[j])
    target[last] = model[last] - shift / mass
    return solved


@compiled
def _minimise(
    x: np.ndarray,
    hessian: Hessian,
    loss: Loss,
    lasso: float,
    largest_pull: float,
    model: np.ndarray,
    decisions: np.ndarray,
    stop: np.ndarray,
) -> bool:
    """Move `model` (w, then b) and its `decisions` to the optimum, and say whether the optimality test passed."""
    rows, features = x.shape
    slope, curvature, change = np.empty(rows), np.empty(rows), np.empty(rows)
    gradient, target, direction = np.empty(features + 1), np.empty(features + 1), np.empty(features + 1)
    start, zoomed = np.empty(features + 1), False
    damping, negligible = LEAST_DAMPING, 0.1 * lasso / largest_pull
    for _ in range(MAX_STEPS):
        if stop[0] or damping > 1.0:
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
            return True

        if loss.logistic:
            flatten(curvature, negligible)
        update_hessian(hessian, x, curvature, stop)
        for j in range(features + 1):
            start[j] = ZOOM * model[j] if zoomed else model[j]
        solved = _newton_target(hessian.matrix, damping, gradient, lasso, start, target, stop)
        direction[-1] = target[-1] - start[-1]
        descent, reach, longest = -gradient[-1] * direction[-1], 0.0, 1.0 / ZOOM if zoomed else 1.0
        for j in range(features):
            direction[j] = target[j] - start[j]
            descent -= gradient[j] * direction[j] + lasso * (abs(target[j]) - abs(start[j]))
            reach += np.sqrt(abs(hessian.matrix[j, j])) * abs(model[j])
            if direction[j] * model[j] < 0.0:
                longest = min(longest, max(1.0, -model[j] / direction[j]))
        if not (solved and descent >= -allowed):  # rounding has made the Hessian indefinite
            forget(hessian)
            damping *= 10.0
            continue
        decide(x, direction, change)

        # Rounding hides the KKT conditions at a weak penalty. A tiny step within one piece of the loss is as good.
        bend = 1e-300
        for i in range(rows):
            bend += curvature[i] * change[i] ** 2
        gain = descent * max(1.0, min(longest, descent / bend))  # damping may have cut the step short
        tiny = gain <= allowed and keeps_its_shape(loss, decisions, change)
        step = (
            1.0
            if tiny
            else line_search(loss, decisions, change, slope, descent if gain > allowed else allowed, 0.0, longest)
        )
        if step < 0.5:  # the rows that were dropped may matter after all
            negligible *= 0.01
        add_scaled(model, step, direction)
        add_scaled(decisions, step, change)
        if tiny and (zoomed or 1e-15 * reach**2 <= allowed):
            return True
        zoomed = tiny
    return False


@compiled
def _working_set(model: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """Return the columns of the non-zero weights, and of the zero ones that are nearest to moving."""
    features = len(model) - 1
    urgency = np.empty(features)
    support = 0
    for j in range(features):
        urgency[j] = abs(gradient[j]) if model[j] == 0.0 else np.inf
        support += model[j] != 0.0
    size = support + support // 2 + SPARE_COLUMNS
    # Bisection finds the cut sooner than a sort does.
    low, high = 0.0, 0.0
    for j in range(features):
        high = max(high, abs(gradient[j]))
    for _ in range(60 if 4 * size < 3 * features else 0):
        cut, above = 0.5 * (low + high), 0
        for j in range(features):
            above += urgency[j] > cut
        low, high = (cut, high) if above > size else (low, cut)
        if 0.9 * size <= above <= size:
            break
    columns = np.empty(features, np.int64)
    count, ties = 0, SPARE_COLUMNS
    for j in range(features):
        tied = low < urgency[j] <= high and ties > 0
        if urgency[j] > high or tied or 4 * size >= 3 * features:
            columns[count] = j
            count += 1
            ties -= tied
    return columns[:count]


@compiled
def _take_columns(x: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if len(columns) == x.shape[1]:
        return x
    part = np.empty((len(x), len(columns)))
    for i in range(len(x)):
        for k in range(len(columns)):
            part[i, k] = x[i, columns[k]]
    return part


@entry_point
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
    rows, features = x.shape
    model, gradient = models[0].copy(), np.empty(features + 1)
    decisions, slope, curvature = np.empty(rows), np.empty(rows), np.empty(rows)
    decisions.fill(model[-1])
    largest_pull = np.sqrt(rows) * column_norms.max()  # on a weight, if every row had a slope of 1
    columns, part, hessian = np.empty(0, np.int64), np.empty((rows, 0)), empty_hessian(rows, len(model[:0]))
    for point in range(len(strengths)):
        lasso = 1.0 / strengths[point]
        failed[point] = True
        for _ in range(MAX_WORKING_SETS):
            small = np.empty(len(columns) + 1)
            for k in range(len(columns)):
                small[k] = model[columns[k]]
            small[-1] = model[-1]
            solved = len(columns) == 0 or _minimise(part, hessian, loss, lasso, largest_pull, small, decisions, stop)
            for k in range(len(columns)):
                model[columns[k]] = small[k]
            model[-1] = small[-1]
            if not solved or len(columns) == features:
                failed[point] = not solved
                break

            differentiate(loss, decisions, slope, curvature)
            sum_rows(x, slope, gradient)
            bar, noise, outside = lasso, ROUNDING * np.sqrt(dot(slope, slope)), 0.0
            for k in range(len(columns)):
                bar = max(bar, abs(gradient[columns[k]]))
            for j in range(features):
                outside = max(outside, abs(gradient[j]) - noise * column_norms[j])
            if outside <= bar * (1.0 + KKT_TOLERANCE):
                failed[point] = False
                break
            columns = _working_set(model, gradient)
            part, hessian = _take_columns(x, columns), empty_hessian(rows, len(columns))
        if stop[0] or (record(loss, model, decisions, models, point) and not failed[point]):
            return
