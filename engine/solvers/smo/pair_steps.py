"""A problem's variables, and steps on the pair of them that gains most."""

import numpy as np

from engine.solvers.compiling import inner

TOLERANCE = 1e-3  # on the worst violation of the optimality conditions, as in scikit-learn's SVC
BARRED = 1e150
INDEX_BITS = (1 << 20) - 1
SIZE_BITS = (1 << 63) - 1

# Rows of a problem's `state`. The gradient is y − Kβ. A bar is 0 where β may still move that way.
BETA, GRADIENT, LOW, HIGH, RISE_BAR, FALL_BAR, DIAGONAL = range(7)


@inner
def _ranked(value: float, index: int) -> int:
    """Return an integer that sorts as `value` and ends in `index`, since an integer maximum vectorizes."""
    bits = np.float64(value).view(np.int64)
    return int((bits ^ ((bits >> 63) & SIZE_BITS)) & ~INDEX_BITS | index)


@inner
def place(state: np.ndarray, i: int, value: float) -> None:
    """Set a variable. Rounding must not leave it just short of a bound, where it would decide the intercept."""
    low, high = state[LOW, i], state[HIGH, i]
    slack = 1e-13 * max(abs(value), abs(state[BETA, i]))
    value = high if value >= high - slack else low if value <= low + slack else value
    state[BETA, i] = value
    state[RISE_BAR, i] = -BARRED if value == high else 0.0
    state[FALL_BAR, i] = BARRED if value == low else 0.0


@inner
def is_free(state: np.ndarray, i: int) -> bool:
    return state[RISE_BAR, i] == state[FALL_BAR, i]


@inner
def extremes(state: np.ndarray, level: float) -> tuple[int, int]:
    """Return the variable that gains most by rising, and the one that gains most by falling.

    Ranks drop some digits, so gradients are compared as distances from a `level` near the intercept.
    """
    gradient, rise_bar, fall_bar = state[GRADIENT], state[RISE_BAR], state[FALL_BAR]
    top, bottom = -SIZE_BITS, SIZE_BITS
    for k in range(len(gradient)):
        top = max(top, _ranked(gradient[k] - level + rise_bar[k], k))
        bottom = min(bottom, _ranked(gradient[k] - level + fall_bar[k], k))
    return top & INDEX_BITS, bottom & INDEX_BITS


@inner
def pair_steps(kernel: np.ndarray, state: np.ndarray, count: int | np.int64) -> bool:
    """Take at most `count` steps, and return whether the optimality test passed."""
    beta, gradient, fall_bar, diagonal = state[BETA], state[GRADIENT], state[FALL_BAR], state[DIAGONAL]
    top = gradient[extremes(state, 0.0)[0]]
    for _ in range(count):
        i, j = extremes(state, top)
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
        place(state, i, beta[i] + step)
        place(state, j, beta[j] - step)
        other = kernel[j]
        for k in range(len(gradient)):
            gradient[k] -= step * (row[k] - other[k])
    return False
