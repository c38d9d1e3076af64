"""Minimise ridge/2 · ‖w‖² + loss(x w + b) for one two-way problem.

Each step is a conjugate-gradient step, preconditioned by a Cholesky factor of an earlier Hessian. The factor is
renewed as soon as the steps have cost as much as that does, so small problems run as plain Newton.
"""

from typing import NamedTuple

import numpy as np

from engine.solvers.compiling import inner
from engine.solvers.margin.dense import (
    add_scaled,
    cholesky,
    cholesky_solve,
    copy,
    decide,
    dot,
    sum_rows,
    total,
)
from engine.solvers.margin.hessian import Hessian, count_rows, empty_hessian, flatten, forget, update_hessian
from engine.solvers.margin.loss import MAX_STEPS, Loss, allowance, differentiate, keeps_its_shape, line_search

# Solving through the rows subtracts nearly equal numbers when the loss is this much stiffer than the penalty.
ROW_FORM_STIFFNESS = 1e11
# How many times faster BLAS does arithmetic in a factorization than a pass over the data does.
BLAS_ADVANTAGE = 12.0


class Workspace(NamedTuple):
    x: np.ndarray  # (rows, features)
    kernel: np.ndarray  # x xᵀ, or empty where there are too many rows for it to pay
    row_square: float  # the mean of ‖row‖²
    hessian: Hessian
    factor: np.ndarray  # (features + 1, features + 1)
    factor_rows: np.ndarray  # (rows,): in the row form, the rows that the factor is of
    factor_size: np.ndarray  # (1,): how many they are, or -1 in the feature form
    factor_ridge: np.ndarray  # (1,)
    unit_solution: np.ndarray  # (rows,): in the row form, the solution for a right side of ones


def workspace(x: np.ndarray, kernel: np.ndarray) -> Workspace:
    rows, features = x.shape
    return Workspace(
        x,
        kernel,
        float(np.vdot(x, x)) / rows,
        empty_hessian(rows, features),
        np.zeros((features + 1, features + 1)),
        np.zeros(rows, np.int64),
        np.zeros(1, np.int64),
        np.zeros(1),
        np.zeros(rows),
    )


def restart(work: Workspace, hessian: Hessian, scale: float) -> None:
    """Forget the last problem, and take `scale` times `hessian` as that of the next."""
    for own, given in zip(work.hessian, hessian, strict=True):
        np.multiply(given, scale, out=own)
    work.factor_ridge[0] = 0.0


@inner
def _factor_rows(work: Workspace, curvature: np.ndarray, ridge: float, stop: np.ndarray) -> bool:
    """Factor kernel + ridge / curvature over the curved rows, which is cheaper when they are few."""
    kernel, factor, chosen = work.kernel, work.factor, work.factor_rows
    size = np.int64(0)  # a plain 0 would compile its callees twice
    for i in range(len(curvature)):
        stiffness = curvature[i] * kernel[i, i] / ridge
        if stiffness > ROW_FORM_STIFFNESS:
            return False
        if curvature[i] > 0.0:
            chosen[size] = i
            size += 1
    for i in range(size):
        for j in range(i + 1):
            factor[i, j] = kernel[chosen[i], chosen[j]]
        factor[i, i] += ridge / curvature[chosen[i]]
        work.unit_solution[i] = 1.0
    if not cholesky(factor, int(size), stop):
        return False
    cholesky_solve(factor, work.unit_solution[:size])
    work.factor_size[0] = size
    return True


@inner
def _factor_features(work: Workspace, curvature: np.ndarray, ridge: float, stop: np.ndarray) -> None:
    update_hessian(work.hessian, work.x, curvature, stop)
    matrix, factor = work.hessian.matrix, work.factor
    last = len(matrix) - 1
    # A ridge that is lost in the gradient's rounding would turn that rounding into huge steps.
    damping = 1e-15 if ridge < 1e-20 * work.row_square * matrix[last, last] else 0.0
    while damping < 1e6:
        for i in range(last + 1):
            for j in range(i + 1):
                factor[i, j] = matrix[i, j]
            factor[i, i] += damping * abs(matrix[i, i]) + (ridge if i < last else 0.0)
        if factor[last, last] <= 0.0:  # no curved row: any length will do, as the line search sets it
            factor[last, last] = ridge / (work.row_square + 1e-100)
        if cholesky(factor, last + 1, stop) or stop[0]:
            break
        if damping <= 1e-15:
            forget(work.hessian)
            update_hessian(work.hessian, work.x, curvature, stop)
        damping = max(1e-15, 10.0 * damping)
    work.factor_size[0] = -1


@inner
def _solve(work: Workspace, gradient: np.ndarray, solution: np.ndarray) -> None:
    """Apply the inverse of the factored Hessian."""
    copy(gradient, solution)
    size, x, ridge = work.factor_size[0], work.x, work.factor_ridge[0]
    if size < 0:
        cholesky_solve(work.factor, solution)
        return
    # Woodbury's identity, with the unpenalized intercept as a constraint on the sum of the multipliers.
    multipliers = np.empty(size)
    for i in range(size):
        multipliers[i] = dot(x[work.factor_rows[i]], gradient)
    cholesky_solve(work.factor, multipliers)
    excess, unit_sum = gradient[-1], 0.0
    for i in range(size):
        excess -= multipliers[i]
        unit_sum += work.unit_solution[i]
    shift = excess / unit_sum
    for i in range(size):
        add_scaled(solution, -multipliers[i] - shift * work.unit_solution[i], x[work.factor_rows[i]])
    solution[-1] = shift
    for j in range(len(solution)):
        solution[j] /= ridge


@inner
def minimise_l2(
    work: Workspace, loss: Loss, ridge: float, model: np.ndarray, decisions: np.ndarray, enough: float, stop: np.ndarray
) -> int:
    """Move `model` (w, then b) and its `decisions` to the optimum. Return the steps taken, or 0 if it failed.

    An objective that is within `enough` of the optimum is always accepted.
    """
    x = work.x
    rows, features = x.shape
    slope, curvature, change = np.empty(rows), np.empty(rows), np.empty(rows)
    gradient, solution = np.empty(features + 1), np.empty(features + 1)
    direction, last_solution = np.zeros(features + 1), np.zeros(features + 1)
    spent, last_decrement = 0.0, 0.0
    for steps in range(MAX_STEPS):
        if stop[0]:
            break
        loss_bound = differentiate(loss, decisions, slope, curvature)
        sum_rows(x, slope, gradient)
        w = model[:-1]
        add_scaled(gradient, ridge, w)

        total_curvature = total(curvature)
        allowed = max(enough, allowance(ridge * dot(w, w), loss_bound, decisions, model[-1], curvature))
        gap = (dot(gradient[:-1], gradient) + work.row_square * gradient[-1] ** 2) / ridge
        if steps > 0 and gap + gradient[-1] ** 2 / (total_curvature + 1e-100) <= allowed:
            return steps

        if loss.logistic:
            flatten(curvature, ridge / (rows * work.row_square + 1e-100))
        stale, curved = count_rows(work.hessian.held, curvature)
        by_rows = len(work.kernel) > 0 and 0 < curved <= features
        price = curved**3 / 3 if by_rows else features**2 * (features / 3 + min(stale, curved))
        spent += BLAS_ADVANTAGE * 4 * features * (rows + features)
        fresh = spent >= price or work.factor_ridge[0] == 0.0
        if fresh:
            if not (by_rows and _factor_rows(work, curvature, ridge, stop)):
                _factor_features(work, curvature, ridge, stop)
            work.factor_ridge[0] = ridge
            spent = 0.0

        _solve(work, gradient, solution)
        decrement = dot(gradient, solution)
        momentum = 0.0
        if not fresh and last_decrement > 0.0:
            momentum = max(0.0, (decrement - dot(gradient, last_solution)) / last_decrement)
            if momentum * dot(gradient, direction) > 0.5 * decrement:
                momentum = 0.0
        for j in range(features + 1):
            direction[j] = momentum * direction[j] - solution[j]
            last_solution[j] = solution[j]
        last_decrement = decrement
        decide(x, direction, change)

        # Rounding hides the gap at a weak penalty. A tiny Newton step within one piece of the loss is as good.
        done = fresh and abs(decrement) <= allowed and keeps_its_shape(loss, decisions, change)
        step = 1.0
        if not done:
            bend = ridge * dot(direction[:-1], direction)
            descent = -dot(gradient, direction)
            step = line_search(loss, decisions, change, slope, descent, bend, np.inf) if descent > 0.0 else 0.0
        add_scaled(model, step, direction)
        add_scaled(decisions, step, change)
        if done:
            return steps + 1
    return 0
