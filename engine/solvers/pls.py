"""Partial least squares: each component has the greatest covariance with what is left of Y.

This is the improved kernel algorithm of Dayal and MacGregor, which deflates only XᵀY. One fit holds every number of
components. X is (rows, features) and centred, and Y is (rows, targets).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import eigsh

from engine.solvers import lapack
from engine.solvers.cholesky import compiled
from engine.solvers.coding import Coding
from engine.solvers.path import ALL, LatentPath
from engine.solvers.ridge import GRAM_CONDITION, centre_targets, column_squares, gram_of_rows
from engine.solvers.stop import Stop

DENSE_EIGENPROBLEM = 300
GRAM_ORDER_PER_COMPONENT = 20  # up to here, a Gram matrix costs less than reading X once for each component


@dataclass
class PlsPath(LatentPath):
    components: np.ndarray
    x_weights: np.ndarray
    x_rotations: np.ndarray
    x_loadings: np.ndarray
    y_loadings: np.ndarray
    y_mean: np.ndarray
    x: np.ndarray
    training_errors: np.ndarray  # (points, outputs)
    converged: np.ndarray
    coding: Coding | None

    def predict(self, x: np.ndarray, points: slice = ALL, outputs: slice = ALL) -> np.ndarray:
        used = np.arange(self.y_loadings.shape[1]) < self.components[points, None, None]
        loadings = used * self.y_loadings[outputs]
        count = len(loadings) * loadings.shape[1]
        values = np.linalg.multi_dot([x, self.x_rotations, loadings.reshape(count, -1).T])
        values = values.reshape(len(x), *loadings.shape[:2])
        values += self.y_mean[outputs]
        return values.transpose(1, 0, 2)

    def weights(self, point: int, outputs: slice = ALL) -> tuple[np.ndarray, np.ndarray]:
        used = slice(self.components[point])
        return self.y_loadings[outputs, used] @ self.x_rotations[:, used].T, self.y_mean[outputs]

    def squared_errors(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if x is self.x:
            return self.training_errors
        scores, y, loadings = x @ self.x_rotations, y - self.y_mean, self.y_loadings.T
        overlaps = scores.T @ scores
        gains = loadings * (2 * scores.T @ y - (np.tril(overlaps) + np.tril(overlaps, -1)) @ loadings)
        return _errors_after(y, gains)[self.components]

    def latent_scores(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """U is what the earlier components leave of Y, along each Y loading. A classifier's `y` is class codes."""
        scores = x @ self.x_rotations
        overlaps = self.y_loadings.T @ self.y_loadings
        along = (_targets(y, self.coding) - self.y_mean) @ self.y_loadings - scores @ np.triu(overlaps, 1)
        return scores, along / np.where(overlaps.diagonal() > 0, overlaps.diagonal(), 1)


def _targets(y: np.ndarray, coding: Coding | None) -> np.ndarray:
    return y if coding is None else coding.sides[y]


def _errors_after(y: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Return the squared errors with no component, one, two and so on."""
    return np.maximum(np.cumsum(np.vstack([column_squares(y), -gains]), axis=0), 0)


def pls_path(x: np.ndarray, y: np.ndarray, counts: np.ndarray, stop: Stop, coding: Coding | None = None) -> PlsPath:
    """With a `coding`, y is class codes, and each class is a target of +1 or -1.

    Counts beyond the last component that explains anything repeat its solution.
    """
    y, y_mean = centre_targets(_targets(y, coding))
    rows, features = x.shape
    wanted = max(1, min(int(counts.max()), rows - 1, features))
    small_x, small_y, row_triangle = x, y, None
    if 2 * min(x.shape) <= max(x.shape) and min(x.shape) <= GRAM_ORDER_PER_COMPONENT * wanted:
        if rows > features:
            small_x, small_y = _fewer_rows(x, y, stop)
        elif (row_triangle := _accurate_cholesky(gram_of_rows(x, stop))) is not None:
            # Centring takes the filled-in direction out again, or rounding would grow it into a false component.
            small_x = row_triangle.T - row_triangle.mean(axis=1)
    vectors, scores = _components(small_x, small_y, wanted, max(x.shape) * lapack.EPSILON, stop)
    found = len(scores)
    if row_triangle is not None:
        mixtures = lapack.solve_triangle(row_triangle, vectors.reshape(-1, rows).T)
        vectors = (mixtures.T @ x).reshape(3, found, features)
    # As in scikit-learn, the largest entry of each weight vector is positive.
    signs = np.sign(vectors[0, np.arange(found), np.abs(vectors[0]).argmax(axis=1)])[:, None]
    vectors *= signs
    squares = np.vecdot(scores, scores)[:, None]
    y_loadings = signs * (scores @ small_y) / np.where(squares > 0, squares, 1)
    components = np.minimum(counts, found).astype(int)
    errors = _errors_after(y, squares * y_loadings**2)[components]
    weights, rotations, loadings = vectors.transpose(0, 2, 1)
    converged = np.ones(len(counts), dtype=bool)
    return PlsPath(components, weights, rotations, loadings, y_loadings.T, y_mean, x, errors, converged, coding)


def _accurate_cholesky(gram: np.ndarray) -> np.ndarray | None:
    triangle = lapack.cholesky(gram)
    if triangle is None or lapack.reciprocal_condition(triangle) ** 2 < 1 / (GRAM_CONDITION * len(gram)):
        return None
    return triangle


def _fewer_rows(x: np.ndarray, y: np.ndarray, stop: Stop) -> tuple[np.ndarray, np.ndarray]:
    """Return a square X and its Y, with the same XᵀX and XᵀY."""
    triangle = _accurate_cholesky(lapack.gram(x, False, stop))
    if triangle is None:
        return lapack.triangularize(x, y, stop)
    return triangle, lapack.solve_triangle(triangle, (y.T @ x).T, transposed=True)


def _components(
    x: np.ndarray, y: np.ndarray, wanted: int, rounding: float, stop: Stop
) -> tuple[np.ndarray, np.ndarray]:
    """Return W, R and P stacked as (3, components, features), and T as (components, rows)."""
    if y.shape[1] > len(y):
        y = lapack.triangularize(y.T, np.empty((y.shape[1], 0)), stop)[0].T  # only YYᵀ matters
    x = np.ascontiguousarray(x)
    x_norm = np.linalg.norm(x)
    covariance = _Covariance(y.T @ x, noise=8 * lapack.EPSILON * float(x_norm * np.linalg.norm(y)))
    vectors, scores, squares = np.zeros((3, wanted, x.shape[1])), np.zeros((wanted, len(x))), np.empty(wanted)
    found = 0
    while found < wanted:
        stop.check()
        weights, rotations, loadings = vectors[:, :found]
        weight = covariance.leading_direction()
        weight -= weights @ weight @ weights
        length = np.linalg.norm(weight)
        if length <= covariance.noise:
            break
        weight /= length
        rotation = weight - loadings @ weight @ rotations
        score, loading = _there_and_back(x, rotation)
        # Rounding would let the scores drift from orthogonal, as it would the weights above.
        overlap = scores[:found] @ score
        score -= overlap / squares[:found] @ scores[:found]
        rotation -= overlap / squares[:found] @ rotations
        square = score @ score
        if square <= (rounding * x_norm) ** 2 * (rotation @ rotation):
            break
        loading = (loading - overlap @ loadings) / square
        vectors[:, found], scores[found], squares[found] = (weight, rotation, loading), score, square
        covariance.deflate(score @ y, loading)
        found += 1
    kept = max(found, 1)  # where nothing covaries with Y, one component of zeros stands in
    return vectors[:, :kept], scores[:kept]


@compiled
def _there_and_back(x: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return t = Xr and Xᵀt, using each row of X twice while it is in the cache."""
    score, back = np.empty(len(x) + 8), np.zeros(x.shape[1])
    last = len(x) - 1
    # One loop sums the next four rows, which come from memory, and adds in the four before them, which do not.
    e = f = g = h = x[0]
    te = tf = tg = th = 0.0
    for i in range(0, len(x) + 4, 4):
        a, b, c, d = x[min(i, last)], x[min(i + 1, last)], x[min(i + 2, last)], x[min(i + 3, last)]
        ta = tb = tc = td = 0.0
        for j in range(len(direction)):
            along = direction[j]
            ta, tb, tc, td = ta + along * a[j], tb + along * b[j], tc + along * c[j], td + along * d[j]
            back[j] += te * e[j] + tf * f[j] + tg * g[j] + th * h[j]
        score[i], score[i + 1], score[i + 2], score[i + 3] = ta, tb, tc, td
        e, f, g, h = a, b, c, d
        te, tf, tg, th = ta * (i <= last), tb * (i + 1 <= last), tc * (i + 2 <= last), td * (i + 3 <= last)
    return score[: len(x)], back


class _Covariance:
    """What is left of YᵀX, with its Gram matrix over the targets kept up to date."""

    def __init__(self, matrix: np.ndarray, noise: float) -> None:
        self.matrix = np.ascontiguousarray(matrix)
        self.noise = noise
        self._refresh()

    def _refresh(self) -> None:
        self._gram = self.matrix @ self.matrix.T
        self._fresh_trace = self._gram.trace()

    def leading_direction(self) -> np.ndarray:
        """Return the first right singular vector times its singular value."""
        size = len(self._gram)
        if size == 1 or self._gram.trace() <= self.noise**2:
            return self.matrix[0].copy()
        if size <= DENSE_EIGENPROBLEM:
            return lapack.leading_eigenvector(self._gram) @ self.matrix
        start = np.random.default_rng(0).normal(size=size)
        return eigsh(self._gram / self._gram.trace(), k=1, which="LA", v0=start, tol=1e-12)[1][:, 0] @ self.matrix

    def deflate(self, left: np.ndarray, right: np.ndarray) -> None:
        """Subtract the outer product of a vector over targets and one over features."""
        change = np.outer(self.matrix @ right - (right @ right) / 2 * left, left)
        self._gram -= change + change.T
        lapack.call("dger", len(right), len(left), -1.0, right, 1, left, 1, self.matrix, len(right))
        if self._gram.trace() < 1e-4 * self._fresh_trace:  # updates have cancelled four digits
            self._refresh()
