"""The dual of a two-class kernel SVM along a rising C: maximise y·β − ½βᵀKβ, with Σβ = 0 and 0 ≤ yᵢβᵢ ≤ C wᵢ.

Steps on pairs of variables, chosen as libsvm chooses them, are cheap but crawl where K is ill-conditioned. So they
share the time with Newton steps on all the variables that lie between their bounds, the free ones.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from engine.solvers.cholesky import append, compiled, remove, solve_lower, solve_upper

TOLERANCE = 1e-3  # on the worst violation of the optimality conditions, as in scikit-learn's SVC
MOST_FREE = 1501  # beyond this many free variables, pair steps work alone
JITTER = 1e-12
BARRED = 1e150
INDEX_BITS = (1 << 20) - 1
SIZE_BITS = (1 << 63) - 1

# Each level of calls optimizes all that is below it again, so the outer levels are merged to compile sooner.
inlined = njit(inline="always")

# Rows of a problem's `state`. The gradient is y − Kβ. A bar is 0 where β may still move that way.
BETA, GRADIENT, LOW, HIGH, RISE_BAR, FALL_BAR, DIAGONAL = range(7)


class Factor(NamedTuple):
    """The Cholesky factor of K + c11ᵀ over the free variables. As Σβ stays 0, c changes no step."""

    upper: np.ndarray
    members: np.ndarray
    is_member: np.ndarray
    size: np.ndarray  # one entry
    constant: float


@compiled
def _ranked(value: float, index: int) -> int:
    """Return an integer that sorts as `value` and ends in `index`, since an integer maximum vectorizes."""
    bits = np.float64(value).view(np.int64)
    return int((bits ^ ((bits >> 63) & SIZE_BITS)) & ~INDEX_BITS | index)


@compiled
def _place(state: np.ndarray, i: int, value: float) -> None:
    """Set a variable. Rounding must not leave it just short of a bound, where it would decide the intercept."""
    low, high = state[LOW, i], state[HIGH, i]
    slack = 1e-13 * max(abs(value), abs(state[BETA, i]))
    value = high if value >= high - slack else low if value <= low + slack else value
    state[BETA, i] = value
    state[RISE_BAR, i] = -BARRED if value == high else 0.0
    state[FALL_BAR, i] = BARRED if value == low else 0.0


@compiled
def _is_free(state: np.ndarray, i: int) -> bool:
    return state[RISE_BAR, i] == state[FALL_BAR, i]


@compiled
def _subtract(gradient: np.ndarray, amount: float, row: np.ndarray) -> None:
    for k in range(len(gradient)):
        gradient[k] -= amount * row[k]


@compiled
def _extremes(state: np.ndarray, level: float) -> tuple[int, int]:
    """Return the variable that gains most by rising, and the one that gains most by falling.

    Ranks drop some digits, so gradients are compared as distances from a `level` near the intercept.
    """
    gradient, rise_bar, fall_bar = state[GRADIENT], state[RISE_BAR], state[FALL_BAR]
    top, bottom = -SIZE_BITS, SIZE_BITS
    for k in range(len(gradient)):
        top = max(top, _ranked(gradient[k] - level + rise_bar[k], k))
        bottom = min(bottom, _ranked(gradient[k] - level + fall_bar[k], k))
    return top & INDEX_BITS, bottom & INDEX_BITS


@compiled
def _pair_steps(kernel: np.ndarray, state: np.ndarray, count: int | np.int64) -> bool:
    """Take at most `count` steps, and return whether the optimality test passed."""
    beta, gradient, fall_bar, diagonal = state[BETA], state[GRADIENT], state[FALL_BAR], state[DIAGONAL]
    top = gradient[_extremes(state, 0.0)[0]]
    for _ in range(count):
        i, j = _extremes(state, top)
        top, own, row = gradient[i], diagonal[i], kernel[i]
        if top - gradient[j] < TOLERANCE:
            return True
        flat, best = 1e-14 * own + 1e-100, 0
        for k in range(len(gradient)):
            slope = top - gradient[k] - fall_bar[k]
            best = max(best, _ranked(slope * abs(slope) / (abs(own + diagonal[k] - 2 * row[k]) + flat), k))
        j = best & INDEX_BITS
        step = (top - gradient[j]) / (abs(own + diagonal[j] - 2 * row[j]) + flat)
        step = min(step, min(state[HIGH, i] - beta[i], beta[j] - state[LOW, j]))
        _place(state, i, beta[i] + step)
        _place(state, j, beta[j] - step)
        other = kernel[j]
        for k in range(len(gradient)):
            gradient[k] -= step * (row[k] - other[k])
    return False


@compiled
def _drop(factor: Factor, position: int, solved: np.ndarray) -> None:
    remove(factor.upper, factor.size[0], position, solved)
    factor.is_member[factor.members[position]] = False
    factor.size[0] -= 1
    for k in range(position, factor.size[0]):
        factor.members[k] = factor.members[k + 1]


@compiled
def _newton_price(state: np.ndarray, factor: Factor) -> float:
    """Return about how many pair steps take as long as one Newton step."""
    rows, free, changes = state.shape[1], 0, 0
    for i in range(rows):
        free += _is_free(state, i)
        changes += _is_free(state, i) != factor.is_member[i]
    if free < 2 or free > len(factor.members):
        return np.inf
    return free / 8 + (min(changes, free / 3) + 3) * free * free / (8 * rows + 400)


@compiled
def _update_factor(kernel: np.ndarray, state: np.ndarray, factor: Factor, flag: np.ndarray) -> None:
    column = np.zeros(len(factor.members))
    leaving = 0
    for position in range(factor.size[0]):
        leaving += not _is_free(state, factor.members[position])
    afresh = 6 * leaving > factor.size[0]
    for position in range(factor.size[0] - 1, -1, -1):
        if afresh:
            factor.is_member[factor.members[position]] = False
            factor.size[0] -= 1
        elif not _is_free(state, factor.members[position]) and not flag[0]:
            _drop(factor, position, column)
    for i in range(len(kernel)):
        if _is_free(state, i) and not factor.is_member[i] and not flag[0]:
            size, own = factor.size[0], kernel[i, i] + factor.constant
            for position in range(size):
                column[position] = kernel[i, factor.members[position]] + factor.constant
            append(factor.upper, size, column, own, JITTER * own)
            factor.members[size], factor.is_member[i], factor.size[0] = i, True, size + 1


@compiled
def _newton_steps(kernel: np.ndarray, state: np.ndarray, factor: Factor, flag: np.ndarray) -> float:
    """Reach the optimum over the free variables, fixing each that meets a bound. Return the price of those meetings."""
    _update_factor(kernel, state, factor, flag)
    members, size, beta, price = factor.members, factor.size[0], state[BETA], 0.0
    slope, ones, direction, before = np.empty(size), np.empty(size), np.empty(size), beta.copy()
    for k in range(size):
        slope[k] = state[GRADIENT, members[k]] - state[GRADIENT, members[0]]
    solve_lower(factor.upper, size, slope)
    while size > 1 and not flag[0]:
        for k in range(size):
            ones[k] = 1.0
        solve_lower(factor.upper, size, ones)
        along, square, drift = 0.0, 0.0, 0.0
        for k in range(size):
            along += slope[k] * ones[k]
            square += ones[k] * ones[k]
        _subtract(slope[:size], along / square, ones)
        solve_upper(factor.upper, size, slope, direction)
        for k in range(size):
            drift += direction[k] / size
        step, blocking = 1.0, np.int64(-1)
        for k in range(size):
            direction[k] -= drift
            room = state[HIGH if direction[k] > 0 else LOW, members[k]] - beta[members[k]]
            if abs(room) < step * abs(direction[k]):
                step, blocking = room / direction[k], np.int64(k)
        for k in range(size):
            _place(state, members[k], beta[members[k]] + step * direction[k])
            slope[k] *= 1 - step
        if blocking < 0:
            break
        _drop(factor, int(blocking), slope)
        size -= 1
        price += size * size / (4 * len(kernel) + 200)
    for i in range(len(kernel)):
        if beta[i] != before[i]:
            _subtract(state[GRADIENT], beta[i] - before[i], kernel[i])
    return price


@compiled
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
        _subtract(state[GRADIENT], state[BETA, i], kernel[i])
    return True


@inlined
def _solve(kernel: np.ndarray, signs: np.ndarray, state: np.ndarray, factor: Factor, flag: np.ndarray) -> bool:
    """Return whether the optimum was reached within a budget that only rounding exhausts."""
    burst, credit, false_alarms = np.int64(16), 0.0, 0
    for _ in range(2000 + 20 * len(signs)):
        if flag[0] or false_alarms > 5:
            break
        if _pair_steps(kernel, state, burst):
            if not _refresh_gradient(kernel, signs, state) or _pair_steps(kernel, state, np.int64(1)):
                return True
            false_alarms += 1
        credit += burst
        if credit >= _newton_price(state, factor):
            credit = -_newton_steps(kernel, state, factor, flag)
    return False


@compiled
def _raise_bounds(signs: np.ndarray, weights: np.ndarray, state: np.ndarray, previous: float, c: float) -> None:
    """Start from the last solution. Where many variables are at C they will mostly stay there, so it grows with C."""
    at_c, free = 0, 0
    for i in range(len(signs)):
        free += _is_free(state, i)
        at_c += state[BETA, i] != 0 and not _is_free(state, i)
    growth = c / previous if 2 * at_c > free else 1.0
    for i in range(len(signs)):
        bound = signs[i] * weights[i] * c
        state[LOW, i], state[HIGH, i] = min(bound, 0.0), max(bound, 0.0)
        state[GRADIENT, i] += (growth - 1) * (state[GRADIENT, i] - signs[i])
        _place(state, i, growth * state[BETA, i])


@compiled
def _intercept(state: np.ndarray) -> float:
    total, free = 0.0, 0
    for i in range(state.shape[1]):
        if _is_free(state, i):
            total, free = total + state[GRADIENT, i], free + 1
    i, j = _extremes(state, 0.0)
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


@compiled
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
