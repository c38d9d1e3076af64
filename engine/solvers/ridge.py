"""Ridge regression: ‖Y − XW − b‖² + α‖W‖² at every α, from one factorization.

X is (rows, features) and centred, and Y is (rows, targets).
"""

from dataclasses import dataclass, field

import numpy as np

from engine.solvers import lapack
from engine.solvers.least_squares import row_space_triangle, truncated_svd, wide_svd
from engine.solvers.moments import Moments, column_squares
from engine.solvers.path import ALL, BLOCK_VALUES, Path, blocks
from engine.solvers.shifted import Diagonal, Reduction, reduce
from engine.solvers.stop import Stop

GRAM_CONDITION = 1e8  # up to here a Gram matrix leaves eight digits
LARGE_GRAM_CONDITION = 1e10  # six, where the SVD would take ten times as long and could not be cancelled
LARGE_ORDER = 600
SPECTRUM_SAMPLE = 256
FEW_SOLUTIONS = 256


@dataclass
class ShiftedPath(Path):
    """Predicts design(x)·z + mean, where (A + αI) z = b. Each z is rebuilt on demand, so many targets stay small."""

    x: np.ndarray  # the training rows, of which a path that is not `dual` needs only the width
    y_mean: np.ndarray
    y_squares: np.ndarray  # (targets,), about the mean
    alphas: np.ndarray
    reduction: Reduction
    sides: np.ndarray  # b (targets, size), rotated
    dual: bool  # whether z has an entry for each training row, or for each feature
    converged: np.ndarray
    stop: Stop  # ends scoring only: predictions outlive the request that made the path
    # A fold's held-out rows are asked about several times, and their rotated design is the dear part.
    _latest_design: tuple[np.ndarray, np.ndarray] | None = field(default=None, kw_only=True)
    # The whole path of a few targets costs little more than one point of it.
    _latest_weights: tuple[slice, np.ndarray] | None = field(default=None, kw_only=True)

    def design(self, x: np.ndarray) -> np.ndarray:
        return x @ self.x.T if self.dual else x

    def _rotated_design(self, x: np.ndarray) -> np.ndarray:
        latest = self._latest_design
        if latest is None or latest[0] is not x:
            latest = x, self.reduction.rotate(self.design(x))
            self._latest_design = latest if latest[1].size <= 4 * BLOCK_VALUES else None
        return latest[1]

    def coefficients(self, points: slice, outputs: slice) -> np.ndarray:
        """Return z in the design's own coordinates, shaped (points · outputs, size)."""
        solutions = self.reduction.solve(self.sides[outputs], self.alphas[points])
        return self.reduction.rotate_back(solutions.reshape(len(solutions) * solutions.shape[1], -1))

    def predict_few(self, x: np.ndarray, points: slice, outputs: slice) -> np.ndarray:
        """Return (points · outputs, rows) without the mean, by the order that suits fewer solutions than rows."""
        return self._weights(points, outputs) @ x.T

    def predict(self, x: np.ndarray, points: slice = ALL, outputs: slice = ALL) -> np.ndarray:
        alphas, sides = self.alphas[points], self.sides[outputs]
        count, size, latest = len(alphas) * len(sides), sides.shape[1], self._latest_design
        if self.dual and x is self.x:
            fitted = sides - alphas[:, None, None] * self.reduction.solve(sides, alphas)  # the residuals are αz
            values = self.reduction.rotate_back(fitted.reshape(count, size))
        elif count >= len(x) or (latest is not None and latest[0] is x):
            values = self.reduction.apply(self._rotated_design(x), sides, alphas)
        else:
            values = self.predict_few(x, points, outputs)
        values = values.reshape(len(alphas), len(sides), len(x))
        values += self.y_mean[outputs, None]
        return values.transpose(0, 2, 1)

    def weights(self, point: int, outputs: slice = ALL) -> tuple[np.ndarray, np.ndarray] | None:
        mean, latest = self.y_mean[outputs], self._latest_weights
        count = len(self.alphas) * len(mean)
        if count > FEW_SOLUTIONS or count * self.x.shape[1] > BLOCK_VALUES:
            return self._weights(slice(point, point + 1 or None), outputs), mean
        if latest is None or latest[0] != outputs:
            whole = self._weights(ALL, outputs).reshape(len(self.alphas), len(mean), -1)
            latest = self._latest_weights = outputs, whole
        return latest[1][point].copy(), mean

    def _weights(self, points: slice, outputs: slice) -> np.ndarray:
        coefficients = self.coefficients(points, outputs)
        return coefficients @ self.x if self.dual else coefficients

    def squared_errors(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if len(self.alphas) * len(self.sides) < min(len(x), self.sides.shape[1]):
            return super().squared_errors(x, y)
        sums = np.zeros((len(self.alphas), len(self.sides)))
        parts = list(blocks(len(x), max(self.sides.shape)))
        for rows in parts:
            self.stop.check()
            design = self._rotated_design(x if len(parts) == 1 else x[rows])
            sums += self.reduction.squared_errors(design, y[rows] - self.y_mean, self.sides, self.alphas, self.stop)
        return sums

    def errors_from(self, moments: Moments) -> np.ndarray | None:
        reduction, sides, alphas = self.reduction, self.sides, self.alphas
        if self.dual:
            return None
        if len(alphas) * len(sides) <= 4 * len(moments.gram):
            return moments.errors(self.coefficients(ALL, ALL).reshape(len(alphas), len(sides), -1), ALL)
        if not isinstance(reduction, Diagonal):
            return None
        overlaps = reduction.rotate(reduction.rotate(moments.gram).T)
        errors = moments.y_squares - reduction.explained(overlaps, reduction.rotate(moments.cross), sides, alphas)
        return moments.accurate(errors, reduction.products(sides, alphas)[1], ALL)

    def training_errors(self) -> np.ndarray:
        with_sides, squares = self.reduction.products(self.sides, self.alphas)
        alphas = self.alphas[:, None]
        if self.dual:
            return alphas**2 * squares
        return np.maximum(self.y_squares - with_sides - alphas * squares, 0)


def centre_targets(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centred targets and their means."""
    mean = y.mean(axis=0)
    return y - mean, mean


def gram_of_rows(x: np.ndarray, stop: Stop) -> np.ndarray:
    """Return the upper triangle of XXᵀ + c11ᵀ.

    Centring leaves a null direction that Y has no part in. Filling it changes only the condition number.
    """
    matrix = lapack.gram(x, True, stop)
    matrix += matrix.trace() / len(x) ** 2
    return matrix


def ridge_path(x: np.ndarray, y: np.ndarray, alphas: np.ndarray, stop: Stop) -> ShiftedPath:
    """Work on the smaller Gram matrix where that keeps enough digits, and otherwise on the SVD of X."""
    dual = x.shape[1] >= len(x)
    reduction = _accurate_reduction(
        gram_of_rows(x, stop) if dual else lapack.gram(x, False, stop), y.shape[1], alphas, stop
    )
    if reduction is None:
        return ridge_path_by_svd(x, y, alphas, stop)
    y, y_mean = centre_targets(y)
    sides, converged = reduction.rotate(y.T if dual else y.T @ x), np.ones(len(alphas), dtype=bool)
    return ShiftedPath(x, y_mean, column_squares(y), alphas, reduction, sides, dual, converged, stop)


def ridge_path_from(moments: Moments, alphas: np.ndarray, stop: Stop) -> ShiftedPath | None:
    """Return None where the Gram matrix keeps too few digits."""
    if (reduction := _accurate_reduction(moments.gram.copy(), len(moments.cross), alphas, stop)) is None:
        return None
    no_rows, sides = np.empty((0, len(moments.gram))), reduction.rotate(moments.cross)
    converged = np.ones(len(alphas), dtype=bool)
    return ShiftedPath(no_rows, moments.y_mean, moments.y_squares, alphas, reduction, sides, False, converged, stop)


def _accurate_reduction(matrix: np.ndarray, targets: int, alphas: np.ndarray, stop: Stop) -> Reduction | None:
    floor = matrix.trace() / (GRAM_CONDITION if len(matrix) <= LARGE_ORDER else LARGE_GRAM_CONDITION)
    reduction = reduce(matrix, targets, stop)
    return reduction if floor > 0 and reduction.exceeds(floor - alphas.min()) else None


def ridge_path_by_svd(x: np.ndarray, y: np.ndarray, alphas: np.ndarray, stop: Stop) -> ShiftedPath:
    """Never forms a Gram matrix. At α = 0 this is the shortest least-squares solution."""
    y, y_mean = centre_targets(y)
    reduction, sides = _by_svd(x, y, stop)
    converged = np.ones(len(alphas), dtype=bool)
    return ShiftedPath(x, y_mean, column_squares(y), alphas, reduction, sides, False, converged, stop)


def _by_svd(x: np.ndarray, y: np.ndarray, stop: Stop) -> tuple[Diagonal, np.ndarray]:
    if x.shape[1] >= len(x):
        left, singular, right = wide_svd(x, row_space_triangle(x, stop))
        return Diagonal(singular**2, right.T), y.T @ left * singular
    triangle, rotated = lapack.triangularize(x, y, stop)
    # With the largest columns first, columns in much smaller units keep their digits.
    order = np.argsort(-np.linalg.norm(triangle, axis=0))
    left, singular, right = truncated_svd(triangle[:, order], max(x.shape))
    return Diagonal(singular**2, right.T[np.argsort(order)]), rotated.T @ left * singular


def eigenvalue_range(sample: np.ndarray, size: int) -> tuple[float, float]:
    """Roughly bracket the non-zero eigenvalues of a Gram matrix of `size`, from a square sample of it."""
    values = np.linalg.eigvalsh(sample, "U")
    if values[-1] <= 0:
        return 1.0, 1.0
    diagonal = sample.diagonal()
    low = min(values[values > 1e-14 * values[-1]][0], diagonal[diagonal > 0].min())
    # A sample's eigenvalues lie inside those of the whole.
    share = len(sample) / size
    return low * share, values[-1] / share


def spread_sample(count: int) -> np.ndarray:
    """Return indices for `eigenvalue_range`, evenly spread."""
    return np.linspace(0, count - 1, min(count, SPECTRUM_SAMPLE)).astype(int)


def gram_eigenvalue_range(x: np.ndarray) -> tuple[float, float]:
    short = x if x.shape[1] >= len(x) else x.T
    size = len(short)
    if size > SPECTRUM_SAMPLE:
        # Sampling in order of length keeps the largest and the smallest units in view.
        squares = np.einsum("ij,ij->i", short, short)
        order = np.argsort(squares)[min(np.sum(squares == 0), size - 1) :]
        short = short[order[spread_sample(len(order))]]
    return eigenvalue_range(short @ short.T, size)
