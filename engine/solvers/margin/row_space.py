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


@dataclass(frozen=True)
class Coordinates:
    """Features that give the same L2 classifier as the original ones, and are no more than the rows."""

    x: np.ndarray
    kernel: np.ndarray  # the lower triangle of x xᵀ, or empty where the rows are too many for it to pay
    restore: Callable[[np.ndarray], np.ndarray]  # (models, these features) -> (models, the original features)


def coordinates(x: np.ndarray, stop: Stop) -> Coordinates:
    rows, features = x.shape
    if rows > features * (5 if rows <= SMALL_KERNEL_ROWS else 1.25):
        return Coordinates(x, np.empty((0, 0)), lambda weights: weights)
    kernel = np.ascontiguousarray(lapack.gram(x, of_rows=True, stop=stop).T)
    if rows >= features:
        return Coordinates(x, kernel, lambda weights: weights)
    # Centred rows are dependent. A constant feature mends that, and gets no weight beside a free intercept.
    constant = np.trace(kernel) / rows**2
    lower = np.tril(kernel + constant)
    if cholesky(lower, rows) and lower.diagonal().min() ** 2 > SMALLEST_PIVOT * kernel.diagonal().max():
        kernel += constant
        return Coordinates(lower, kernel, lambda weights: lapack.solve_triangle(lower.T, weights.T).T @ x)
    stop.check()
    basis, upper = np.linalg.qr(x.T)
    basis[~x.any(axis=0)] = 0.0
    return Coordinates(np.ascontiguousarray(upper.T), kernel, lambda weights: weights @ basis.T)
