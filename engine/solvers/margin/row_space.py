"""With more features than rows, an L2 solution lies in the span of the rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.solvers import lapack
from engine.solvers.margin.dense import cholesky
from engine.solvers.stop import Stop

# The kernel squares the condition number. Below this share of its diagonal, a pivot has too few digits left.
SMALLEST_PIVOT = 1e-6
SMALL_KERNEL_ROWS = 2500
BLOCK_FEATURES = 256

Restore = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class RowSpace:
    x: np.ndarray  # (rows, rows): features that give the same L2 classifier as the original ones
    kernel: np.ndarray  # x xᵀ, in the lower triangle
    restore: Restore  # weights (models, rows) to weights (models, original features)


def has_useful_kernel(rows: int, features: int) -> bool:
    """Whether x xᵀ is small enough, and the rows near the margin likely few enough, for it to pay."""
    return rows <= features * (5 if rows <= SMALL_KERNEL_ROWS else 1.1)


def useful_kernel(x: np.ndarray, stop: Stop) -> np.ndarray:
    """Return the lower triangle of x xᵀ, or an empty array where it would not pay."""
    if not has_useful_kernel(*x.shape):
        return np.empty((0, 0))
    return np.ascontiguousarray(lapack.gram(x, of_rows=True, stop=stop).T)


def row_space(x: np.ndarray, stop: Stop) -> RowSpace:
    kernel = useful_kernel(x, stop)
    # Centred rows are dependent. A constant feature mends that, and gets no weight beside a free intercept.
    constant = np.trace(kernel) / len(x) ** 2
    lower = np.tril(kernel + constant)
    if cholesky(lower, len(x), stop.flag) and lower.diagonal().min() ** 2 > SMALLEST_PIVOT * kernel.diagonal().max():
        kernel += constant
        return RowSpace(lower, kernel, lambda weights: lapack.solve_triangle(lower.T, weights.T).T @ x)
    return RowSpace(lower, kernel, _reflect(x, lower, stop))


def _reflect(x: np.ndarray, lower: np.ndarray, stop: Stop) -> Restore:
    """Factor x = `lower` Q by reflections, a block of features at a time, and return the product with Q."""
    rows, panel = len(x), min(len(x), 16)
    lower.fill(0.0)
    blocks = []
    for start in range(0, x.shape[1], BLOCK_FEATURES):
        stop.check()
        block = x[:, start : start + BLOCK_FEATURES].copy()
        width, factors, work = block.shape[1], np.empty(panel * rows), np.empty(panel * rows)
        lapack.call_for_info("dtpqrt", width, rows, 0, panel, lower, rows, block, width, factors, panel, work)
        blocks.append((start, width, (block, width, factors, panel)))

    def restore(weights: np.ndarray) -> np.ndarray:
        count, features = len(weights), x.shape[1]
        top, restored, work = weights.copy(), np.zeros((count, features)), np.empty(panel * count)
        for start, width, reflectors in reversed(blocks):
            stop.check()
            sides = (top, rows, restored[:, start:], features)
            lapack.call_for_info("dtpmqrt", "L", "N", width, count, rows, 0, panel, *reflectors, *sides, work)
        return restored

    return restore
