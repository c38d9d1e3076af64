"""With more features than rows, an L2 solution lies in the span of the rows."""

from collections.abc import Callable

import numpy as np

from engine.solvers.margin.dense import cholesky

# The kernel squares the condition number. Below this share of its diagonal, a pivot has too few digits left.
SMALLEST_PIVOT = 1e-6


def row_coordinates(x: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Return (rows, rows) features that give the same classifier, and the map of their weights back to `x`'s."""
    factor = x @ x.T
    # Centred rows are dependent. A constant feature mends that, and gets no weight beside a free intercept.
    factor += np.trace(factor) / len(x) ** 2
    floor = SMALLEST_PIVOT * factor.diagonal().max()
    if cholesky(factor, len(x)) and factor.diagonal().min() ** 2 > floor:
        lower = np.tril(factor)
        return lower, lambda weights: np.linalg.solve(lower.T, weights.T).T @ x
    basis, upper = np.linalg.qr(x.T)
    used = x.any(axis=0)
    return np.ascontiguousarray(upper.T), lambda weights: (weights @ basis.T) * used
