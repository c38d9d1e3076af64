"""A Cholesky factor that gains and loses one variable at a time.

`upper[:size, :size]` holds R, with RᵀR the matrix. Entries below its diagonal mean nothing.
"""

import math

import numpy as np

from engine.solvers.compiling import compiled, inner, unsigned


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


@inner
def factorize(upper: np.ndarray, size: int, jitter: float, stop_flag: np.ndarray) -> None:
    """Make R from a matrix in the lower triangle of `upper`, with its diagonal larger by the share `jitter`."""
    sums, last = np.empty((2, 4)), size - 1
    for i in range(0, size, 4):  # tiles of four rows by two columns reuse what they load
        if stop_flag[0]:
            return
        b, c, d = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        for j in range(0, d + 1, 2):
            right = min(j + 1, last)
            a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = 0.0
            for k in range(j):
                u, v = upper[j, k], upper[right, k]
                a0, b0, c0, d0 = a0 + u * upper[i, k], b0 + u * upper[b, k], c0 + u * upper[c, k], d0 + u * upper[d, k]
                a1, b1, c1, d1 = a1 + v * upper[i, k], b1 + v * upper[b, k], c1 + v * upper[c, k], d1 + v * upper[d, k]
            sums[0, 0], sums[0, 1], sums[0, 2], sums[0, 3] = a0, b0, c0, d0
            sums[1, 0], sums[1, 1], sums[1, 2], sums[1, 3] = a1, b1, c1, d1
            for column in range(j, right + 1):
                for row in range(max(i, column), d + 1):
                    value = upper[row, column] - sums[column - j, row - i]
                    if column > j:
                        value -= upper[row, j] * upper[column, j]
                    if row == column:
                        upper[row, row] = math.sqrt(abs(value) + jitter * upper[row, row])
                    else:
                        upper[row, column] = upper[column, row] = value / upper[column, column]


@inner
def append(upper: np.ndarray, size: int, column: np.ndarray, diagonal: float, jitter: float) -> None:
    """Write column `size` of R for a new variable, and overwrite its matrix `column` with R⁻ᵀ column.

    `jitter` joins the diagonal, so that a variable that depends on the others still has a pivot.
    """
    solve_lower(upper, size, column)
    for i in range(size):
        upper[i, size] = column[i]
        diagonal -= column[i] * column[i]
    upper[size, size] = math.sqrt(abs(diagonal) + jitter)


@inner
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
