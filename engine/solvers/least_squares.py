"""Least squares, ‖Y − XW − b‖², by orthogonal factorization. Of many solutions it gives the shortest.

X is (rows, features) and centred, and Y is (rows, targets).
"""

import numpy as np

from engine.solvers import lapack
from engine.solvers.path import LinearPath
from engine.solvers.stop import Stop

CLEARLY_FULL_RANK = 1e-9  # a reciprocal condition number
LARGEST_STRAY = 1e-6  # a column with a larger part in a dependency is truly in it, however coarse its digits
SAFE_TO_SQUARE = 1e-5  # another, for steps whose residuals lose twice its digits


def least_squares(x: np.ndarray, y: np.ndarray, stop: Stop, rounding: np.ndarray | float = 0.0) -> LinearPath:
    """Columns that are collinear to within their `rounding` count as collinear."""
    mean = y.mean(axis=0)
    coef = _solve_wide(x, y - mean, stop) if x.shape[1] >= len(x) else _solve_tall(x, y - mean, rounding, stop)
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


def wide_svd(x: np.ndarray, triangle: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return what `truncated_svd` does for X, given its `row_space_triangle`."""
    _, singular, left = truncated_svd(triangle, max(x.shape))
    right = left / singular[:, None] @ x
    if not len(singular) or singular[-1] > SAFE_TO_SQUARE * singular[0]:
        return left.T, singular, right
    # Rounding has mixed strong directions into the weak ones. X on this basis is small, and its SVD parts them.
    left, singular, turn = truncated_svd(x @ right.T, max(x.shape))
    return left, singular, turn @ right


def _solve_wide(x: np.ndarray, y: np.ndarray, stop: Stop) -> np.ndarray:
    triangle = row_space_triangle(x, stop)
    if lapack.reciprocal_condition(triangle) > SAFE_TO_SQUARE:
        return x.T @ lapack.solve_triangle(triangle, lapack.solve_triangle(triangle, y, transposed=True))
    left, singular, right = wide_svd(x, triangle)
    return right.T @ (left.T @ y / singular[:, None])


def _solve_tall(x: np.ndarray, y: np.ndarray, rounding: np.ndarray | float, stop: Stop) -> np.ndarray:
    triangle, rotated = lapack.triangularize(x, y, stop)
    # The rank is judged on columns of equal length, so that it does not depend on their units.
    lengths = np.linalg.norm(triangle, axis=0)
    varying = lengths > 0
    noise = (rounding * np.sqrt(len(x)) / np.where(varying, lengths, 1))[varying]
    if varying.all() and lapack.reciprocal_condition(triangle / lengths) > max(CLEARLY_FULL_RANK, noise.sum()):
        return lapack.solve_triangle(triangle, rotated)
    lengths = lengths[varying, None]
    left, singular, right = truncated_svd(triangle[:, varying] / lengths.T, max(x.shape))
    real = singular > np.linalg.norm(right * noise, axis=1)
    left, singular, right = left[:, real], singular[real], right[real]
    solution = right.T / singular @ (left.T @ rotated) / lengths
    if len(singular) < len(lengths):
        null = np.linalg.qr(right.T, mode="complete").Q[:, len(singular) :]
        # Rounding must not let a column in tiny units into a dependency that it has no part in.
        null[np.abs(null) < max(x.shape) * lapack.EPSILON + np.minimum(noise @ np.abs(null), LARGEST_STRAY)] = 0
        null = np.linalg.qr(null / lengths).Q
        solution -= null @ (null.T @ solution)
    coef = np.zeros((x.shape[1], y.shape[1]))
    coef[varying] = solution
    return coef
