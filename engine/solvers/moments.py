"""Sums of products, which tell a least-squares fit or score all that it needs to know about some rows."""

from dataclasses import dataclass

import numpy as np

from engine.solvers import lapack
from engine.solvers.path import blocks
from engine.solvers.stop import Stop

CANCELLATION = 1e-6  # a sum that is this share of its terms still has ten digits


@dataclass(frozen=True, eq=False)
class Moments:
    """X and Y are measured from their training means, whether these rows are the training rows or held out."""

    rows: int
    y_mean: np.ndarray  # (targets,)
    gram: np.ndarray  # XᵀX, stored in full
    cross: np.ndarray  # YᵀX
    y_squares: np.ndarray  # (targets,)

    @staticmethod
    def of(x: np.ndarray, y: np.ndarray, y_mean: np.ndarray, stop: Stop) -> "Moments":
        gram = lapack.gram(x, False, stop)
        gram += np.triu(gram, 1).T
        cross, squares = np.empty((len(y_mean), len(gram))), np.empty(len(y_mean))
        for part in blocks(len(y_mean), len(x)):
            stop.check()
            centred = y[:, part] - y_mean[part]
            cross[part], squares[part] = centred.T @ x, column_squares(centred)
        return Moments(len(x), y_mean, gram, cross, squares)

    def errors(self, coef: np.ndarray, targets: slice) -> np.ndarray | None:
        """Return the sums of squared errors of weights (points, targets, features), if they are `accurate`."""
        errors, linear = np.empty(coef.shape[:2]), 2 * self.cross[targets]
        for points in blocks(len(coef), 32 * coef[0].size):  # small enough to stay in the cache
            errors[points] = self.y_squares[targets] + np.vecdot(times(coef[points], self.gram) - linear, coef[points])
        return self.accurate(errors, np.vecdot(coef, coef), targets)

    def accurate(self, errors: np.ndarray, weight_squares: np.ndarray, targets: slice) -> np.ndarray | None:
        """Return `errors`, found as yᵀy − 2wᵀXᵀy + wᵀXᵀXw, or None where those terms have cancelled too far."""
        terms = self.y_squares[targets] + weight_squares * self.gram.trace()
        return errors if np.all(errors >= CANCELLATION * terms) else None


def column_squares(y: np.ndarray) -> np.ndarray:
    return np.einsum("rt,rt->t", y, y)


def times(coef: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return `coef @ matrix` by one product, where NumPy would make one for each point."""
    points, targets, features = coef.shape
    return (coef.reshape(points * targets, features) @ matrix).reshape(points, targets, matrix.shape[1])
