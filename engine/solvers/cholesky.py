"""A Cholesky factor that gains and loses one variable at a time.

`upper[:size, :size]` holds R, with RᵀR the matrix. Entries below its diagonal mean nothing.
"""

import math

import numpy as np
from numba import njit

# Sums may be reordered, so that they vectorize, but infinities keep their meaning.
VECTORIZE = {"reassoc", "contract"}
compiled = njit(nogil=True, cache=True, fastmath=VECTORIZE, error_model="numpy")
# Unsigned indices spare the test for negative ones, which would keep the loops from vectorizing.
unsigned = np.uint64


@compiled
def solve_lower(upper: np.ndarray, size: int, values: np.ndarray) -> None:
    """Overwrite `values[:size]` with R⁻ᵀ values."""
    whole = size - size % 4
    for i in range(0, whole, 4):  # four rows a pass, as the loop is bound by its stores
        a = values[i] / upper[i, i]
        b = (values[i + 1] - a * upper[i, i + 1]) / upper[i + 1, i + 1]
        c = (values[i + 2] - a * upper[i, i + 2] - b * upper[i + 1, i + 2]) / upper[i + 2, i + 2]
        d = values[i + 3] - a * upper[i, i + 3] - b * upper[i + 1, i + 3] - c * upper[i + 2, i + 3]
        d /= upper[i + 3, i + 3]
        values[i], values[i + 1], values[i + 2], values[i + 3] = a, b, c, d
        for j in range(unsigned(i + 4), unsigned(size)):
            values[j] -= a * upper[i, j] + b * upper[i + 1, j] + c * upper[i + 2, j] + d * upper[i + 3, j]
    for i in range(whole, size):
        values[i] /= upper[i, i]
        for k in range(i + 1, size):
            values[k] -= values[i] * upper[i, k]


@compiled
def solve_upper(upper: np.ndarray, size: int, values: np.ndarray, out: np.ndarray) -> None:
    """Set `out[:size]` to R⁻¹ values."""
    whole = size - size % 4
    for i in range(size - 1, whole - 1, -1):
        a = values[i]
        for k in range(i + 1, size):
            a -= upper[i, k] * out[k]
        out[i] = a / upper[i, i]
    for i in range(whole - 4, -1, -4):
        a, b, c, d = values[i], values[i + 1], values[i + 2], values[i + 3]
        for j in range(unsigned(i + 4), unsigned(size)):
            a -= upper[i, j] * out[j]
            b -= upper[i + 1, j] * out[j]
            c -= upper[i + 2, j] * out[j]
            d -= upper[i + 3, j] * out[j]
        d /= upper[i + 3, i + 3]
        c = (c - d * upper[i + 2, i + 3]) / upper[i + 2, i + 2]
        b = (b - c * upper[i + 1, i + 2] - d * upper[i + 1, i + 3]) / upper[i + 1, i + 1]
        a = (a - b * upper[i, i + 1] - c * upper[i, i + 2] - d * upper[i, i + 3]) / upper[i, i]
        out[i], out[i + 1], out[i + 2], out[i + 3] = a, b, c, d


@compiled
def append(upper: np.ndarray, size: int, column: np.ndarray, diagonal: float, jitter: float) -> None:
    """Write column `size` of R for a new variable, and overwrite its matrix `column` with R⁻ᵀ column.

    `jitter` joins the diagonal, so that a variable that depends on the others still has a pivot.
    """
    solve_lower(upper, size, column)
    for i in range(size):
        upper[i, size] = column[i]
        diagonal -= column[i] * column[i]
    upper[size, size] = math.sqrt(abs(diagonal) + jitter)


@compiled
def remove(upper: np.ndarray, size: int, position: int, solved: np.ndarray) -> None:
    """Take a variable out by Givens rotations, and keep `solved`, some R⁻ᵀ b, true for the rest of b."""
    one = unsigned(1)
    for i in range(size):
        row = upper[i]
        for j in range(unsigned(max(position, i - 1)), unsigned(size - 1)):
            row[j] = row[j + one]
    for i in range(position, size - 1):
        top, bottom = upper[i], upper[i + 1]
        length = math.sqrt(top[i] * top[i] + bottom[i] * bottom[i])
        cos, sin = top[i] / length, bottom[i] / length
        for j in range(unsigned(i), unsigned(size - 1)):
            top[j], bottom[j] = cos * top[j] + sin * bottom[j], cos * bottom[j] - sin * top[j]
        solved[i], solved[i + 1] = cos * solved[i] + sin * solved[i + 1], cos * solved[i + 1] - sin * solved[i]
