"""Every pair of classes, at each C."""

import numpy as np

from engine.solvers.compiling import compiled, inlined, inner
from engine.solvers.margin.dense import add_scaled
from engine.solvers.smo.newton import Factor, newton_price, newton_steps
from engine.solvers.smo.pair_steps import BETA, DIAGONAL, GRADIENT, HIGH, LOW, extremes, is_free, pair_steps, place
from engine.solvers.stepping import LONGEST_LEAP

MOST_FREE = 1501  # beyond this many free variables, pair steps work alone


@inner
def _refresh_gradient(kernel: np.ndarray, signs: np.ndarray, state: np.ndarray) -> bool:
    """Recompute the gradient if rounding may have built up in it, and return whether it may have."""
    total, largest = 0.0, 0.0
    for i in range(len(signs)):
        total += abs(state[BETA, i])
        largest = max(largest, state[DIAGONAL, i])
    # Large terms round coarsely, and what small ones lose beside y would be magnified as the solution grows with C.
    if 1 < total * largest < 1e8:
        return False
    for i in range(len(signs)):
        state[GRADIENT, i] = signs[i]
    for i in range(len(signs)):
        add_scaled(state[GRADIENT], -state[BETA, i], kernel[i])
    return True


@inlined
def _solve(kernel: np.ndarray, signs: np.ndarray, state: np.ndarray, factor: Factor, flag: np.ndarray) -> bool:
    """Return whether the optimum was reached within a budget that only rounding exhausts."""
    burst, credit, false_alarms = np.int64(16), 0.0, 0
    for _ in range(2000 + 20 * len(signs)):
        if flag[0] or false_alarms > 5:
            break
        if pair_steps(kernel, state, burst):
            if not _refresh_gradient(kernel, signs, state) or pair_steps(kernel, state, np.int64(1)):
                return True
            false_alarms += 1
        credit += burst
        if credit >= newton_price(state, factor):
            credit = -newton_steps(kernel, state, factor, flag)
    return False


@inner
def _raise_bounds(signs: np.ndarray, weights: np.ndarray, state: np.ndarray, previous: float, c: float) -> None:
    """Start from the last solution. Where many variables are at C they will mostly stay there, so it grows with C."""
    at_c, free = 0, 0
    for i in range(len(signs)):
        free += is_free(state, i)
        at_c += state[BETA, i] != 0 and not is_free(state, i)
    growth = c / previous if 2 * at_c > free else 1.0
    if c > 2 * LONGEST_LEAP * previous:  # only to an easy C. Start afresh, as growth would magnify the rounding
        growth = 0.0
    for i in range(len(signs)):
        bound = signs[i] * weights[i] * c
        state[LOW, i], state[HIGH, i] = min(bound, 0.0), max(bound, 0.0)
        state[GRADIENT, i] += (growth - 1) * (state[GRADIENT, i] - signs[i])
        place(state, i, growth * state[BETA, i])


@inner
def _intercept(state: np.ndarray) -> float:
    total, free = 0.0, 0
    for i in range(state.shape[1]):
        if is_free(state, i):
            total, free = total + state[GRADIENT, i], free + 1
    i, j = extremes(state, 0.0)
    return total / free if free else (state[GRADIENT, i] + state[GRADIENT, j]) / 2


@inlined
def _dual_path(
    kernel: np.ndarray, signs: np.ndarray, weights: np.ndarray, cs: np.ndarray, flag: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Return β (points, rows), the intercepts, and how many points converged. Later ones repeat the first failure."""
    rows, most = len(signs), min(len(signs) | 1, MOST_FREE)
    state, constant = np.zeros((7, rows)), 1e-100
    for i in range(rows):
        state[GRADIENT, i], state[DIAGONAL, i] = signs[i], kernel[i, i]
        constant += kernel[i, i] / rows
    members, is_member = np.empty(most, dtype=np.int64), np.zeros(rows, dtype=np.bool_)
    factor = Factor(np.empty((most, most)), members, is_member, np.zeros(1, dtype=np.int64), constant)
    betas, intercepts, solved = np.empty((len(cs), rows)), np.empty(len(cs)), 0
    for point in range(len(cs)):
        if solved == point:
            _raise_bounds(signs, weights, state, cs[max(point - 1, 0)], cs[point])
            solved += _solve(kernel, signs, state, factor, flag)
        for i in range(rows):
            betas[point, i] = state[BETA, i]
        intercepts[point] = _intercept(state)
    return betas, intercepts, solved


@inner
def _pair_kernel(kernel: np.ndarray, rows: np.ndarray) -> np.ndarray:
    if len(rows) == len(kernel):
        return kernel
    part = np.empty((len(rows), len(rows)))
    for i in range(len(rows)):
        for j in range(len(rows)):
            part[i, j] = kernel[rows[i], rows[j]]
    return part


@compiled
def solve_pairs(
    kernel: np.ndarray, starts: np.ndarray, weights: np.ndarray, cs: np.ndarray, flag: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Set each class against each later one, which is positive. Class k has the rows from starts[k] to starts[k + 1].

    Returns β (points, other classes, rows), the intercepts (points, pairs), and how many points converged for all.
    """
    classes, pair, converged = len(starts) - 1, 0, len(cs)
    duals, intercept = np.empty((len(cs), classes - 1, len(kernel))), np.empty((len(cs), classes * (classes - 1) // 2))
    for first in range(classes):
        for second in range(first + 1, classes):
            if flag[0]:
                return duals, intercept, 0
            split = starts[first + 1] - starts[first]
            size = split + starts[second + 1] - starts[second]
            rows, signs, own_weights = np.empty(size, dtype=np.int64), np.empty(size), np.empty(size)
            for i in range(size):
                rows[i] = starts[first] + i if i < split else starts[second] + i - split
                signs[i], own_weights[i] = -1.0 if i < split else 1.0, weights[rows[i]]
            betas, intercepts, solved = _dual_path(_pair_kernel(kernel, rows), signs, own_weights, cs, flag)
            for point in range(len(cs)):
                intercept[point, pair] = intercepts[point]
                for i in range(size):
                    duals[point, second - 1 if i < split else first, rows[i]] = betas[point, i]
            pair, converged = pair + 1, min(converged, solved)
    return duals, intercept, converged
