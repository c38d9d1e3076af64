"""Newton steps on the free variables."""

from typing import NamedTuple

import numpy as np

from engine.solvers.cholesky import append, remove, solve_lower, solve_upper
from engine.solvers.compiling import inner
from engine.solvers.margin.dense import add_scaled
from engine.solvers.smo.pair_steps import BETA, GRADIENT, HIGH, LOW, is_free, place

JITTER = 1e-12


class Factor(NamedTuple):
    """The Cholesky factor of K + c11ᵀ over the free variables. As Σβ stays 0, c changes no step."""

    upper: np.ndarray
    members: np.ndarray
    is_member: np.ndarray
    size: np.ndarray  # one entry
    constant: float


@inner
def _drop(factor: Factor, position: int, solved: np.ndarray) -> None:
    remove(factor.upper, factor.size[0], position, solved)
    factor.is_member[factor.members[position]] = False
    factor.size[0] -= 1
    for k in range(position, factor.size[0]):
        factor.members[k] = factor.members[k + 1]


@inner
def newton_price(state: np.ndarray, factor: Factor) -> float:
    """Return about how many pair steps take as long as one Newton step."""
    rows, free, changes = state.shape[1], 0, 0
    for i in range(rows):
        free += is_free(state, i)
        changes += is_free(state, i) != factor.is_member[i]
    if free < 2 or free > len(factor.members):
        return np.inf
    return free / 8 + (min(changes, free / 3) + 3) * free * free / (8 * rows + 400)


@inner
def _update_factor(kernel: np.ndarray, state: np.ndarray, factor: Factor, flag: np.ndarray) -> None:
    column = np.zeros(len(factor.members))
    leaving = 0
    for position in range(factor.size[0]):
        leaving += not is_free(state, factor.members[position])
    afresh = 6 * leaving > factor.size[0]
    for position in range(factor.size[0] - 1, -1, -1):
        if afresh:
            factor.is_member[factor.members[position]] = False
            factor.size[0] -= 1
        elif not is_free(state, factor.members[position]) and not flag[0]:
            _drop(factor, position, column)
    for i in range(len(kernel)):
        if is_free(state, i) and not factor.is_member[i] and not flag[0]:
            size, own = factor.size[0], kernel[i, i] + factor.constant
            for position in range(size):
                column[position] = kernel[i, factor.members[position]] + factor.constant
            append(factor.upper, size, column, own, JITTER * own)
            factor.members[size], factor.is_member[i], factor.size[0] = i, True, size + 1


@inner
def newton_steps(kernel: np.ndarray, state: np.ndarray, factor: Factor, flag: np.ndarray) -> float:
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
        add_scaled(slope, -along / square, ones[:size])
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
            place(state, members[k], beta[members[k]] + step * direction[k])
            slope[k] *= 1 - step
        if blocking < 0:
            break
        _drop(factor, int(blocking), slope)
        size -= 1
        price += size * size / (4 * len(kernel) + 200)
    for i in range(len(kernel)):
        if beta[i] != before[i]:
            add_scaled(state[GRADIENT], before[i] - beta[i], kernel[i])
    return price
