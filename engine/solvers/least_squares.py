"""Least squares, ‖Y − XW − b‖², by orthogonal factorization. Of many solutions it gives the shortest.

X is (rows, features) and centred, and Y is (rows, targets).
"""

import numpy as np

from engine.solvers import lapack
from engine.solvers.path import LinearPath
from engine.solvers.stop import Stop

CLEARLY_FULL_RANK = 1e-9  # a reciprocal condition number


def least_squares(x: np.ndarray, y: np.ndarray, stop: Stop) -> LinearPath:
    mean = y.mean(axis=0)
    coef = _solve_wide(x, y - mean, stop) if x.shape[1] >= len(x) else _solve_tall(x, y - mean, stop)
    return LinearPath(np.ascontiguousarray(coef.T)[None], mean[None], np.ones(1, dtype=bool))


def truncated_svd(matrix: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, s and Vᵀ without the singular values that rounding in sums of `length` terms could have made."""
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    rank = np.sum(singular > singular.max(initial=0) * length * lapack.EPSILON)
    return left[:, :rank], singular[:rank], right[:rank]


def row_space_triangle(x: np.ndarray, stop: Stop) -> np.ndarray:
    """Return R with RᵀR = XXᵀ + c11ᵀ. The constant fills the null direction that centring leaves."""
    typical = float(np.linalg.norm(x)) / len(x)
    return lapack.triangularize(x.T, np.empty((x.shape[1], 0)), stop, first_row=typical)[0]


def _solve_wide(x: np.ndarray, y: np.ndarray, stop: Stop) -> np.ndarray:
    triangle = row_space_triangle(x, stop)
    if lapack.reciprocal_condition(triangle) > CLEARLY_FULL_RANK:
        return x.T @ lapack.solve_triangle(triangle, lapack.solve_triangle(triangle, y, transposed=True))
    _, singular, left = truncated_svd(triangle, max(x.shape))
    return x.T @ (left.T / singular**2 @ (left @ y))


def _solve_tall(x: np.ndarray, y: np.ndarray, stop: Stop) -> np.ndarray:
    triangle, rotated = lapack.triangularize(x, y, stop)
    # The rank is judged on columns of equal length, so that it does not depend on their units.
    lengths = np.linalg.norm(triangle, axis=0)
    varying = lengths > 0
    if varying.all() and lapack.reciprocal_condition(triangle / lengths) > CLEARLY_FULL_RANK:
        return lapack.solve_triangle(triangle, rotated)
    lengths = lengths[varying, None]
    left, singular, right = truncated_svd(triangle[:, varying] / lengths.T, max(x.shape))
    solution = right.T / singular @ (left.T @ rotated) / lengths
    if len(singular) < len(lengths):
        null = np.linalg.qr(right.T, mode="complete").Q[:, len(singular) :]
        # Rounding must not let a column in tiny units into a dependency that it has no part in.
        null[np.abs(null) < max(x.shape) * lapack.EPSILON] = 0
        null = np.linalg.qr(null / lengths).Q
        solution -= null @ (null.T @ solution)
    coef = np.zeros((x.shape[1], y.shape[1]))
    coef[varying] = solution
    return coef
