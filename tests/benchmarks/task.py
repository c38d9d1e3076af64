"""A case as the peers get it, and the objective that judges any solution of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from engine.solvers.coding import Coding


@dataclass(frozen=True)
class Solution:
    coef: np.ndarray  # (outputs, features), or dual weights (outputs, training rows) for a kernel model
    intercept: np.ndarray  # (outputs,)
    own_predict: Callable[[np.ndarray], np.ndarray] | None = None  # for a kernel model


@dataclass(frozen=True)
class Task:
    method: str
    x: np.ndarray
    y: np.ndarray
    folds: np.ndarray
    standardize: bool
    strengths: np.ndarray  # strongest penalty first
    seconds: tuple[float | None, ...]

    @property
    def classes(self) -> int:
        return int(self.y.max()) + 1 if self.y.ndim == 1 else 0

    def at(self, point: int) -> tuple[float, float | None]:
        """Return the strength and the second parameter."""
        second, strength = divmod(point, len(self.strengths))
        return float(self.strengths[strength]), self.seconds[second]

    def split(self, fold: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the training x and y, then the test x and y, scaled by the training rows. None trains on all."""
        test = self.folds == fold
        x = self.x[~test]
        mean = x.mean(axis=0)
        x -= mean
        spread = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
        scale = np.where(self.standardize & (spread > 0), spread, 1)
        x /= scale
        return x, self.y[~test], (self.x[test] - mean) / scale, self.y[test]

    def score(self, solution: Solution, x: np.ndarray, y: np.ndarray) -> float:
        """Return the mean R² or the balanced accuracy, without the input checks that slow scikit-learn's own."""
        if solution.own_predict is not None:
            predicted = solution.own_predict(x)
        else:
            predicted = x @ solution.coef.T + solution.intercept
            if self.classes:
                predicted = predicted[:, 0] > 0 if self.classes == 2 else predicted.argmax(axis=1)
        if self.classes:
            return float(np.mean(np.bincount(y, predicted == y) / np.bincount(y)))
        return float(1 - np.mean(((y - predicted) ** 2).mean(axis=0) / y.var(axis=0)))

    def objective(self, point: int, solution: Solution) -> float:
        """Return the objective on all rows, summed over the outputs. For PLS it is the squared error."""
        (x, y, _, _), (strength, second), coef = self.split(None), self.at(point), solution.coef
        kernel = self.method in ("svm-rbf", "kernel-ridge")
        values = (rbf_kernel(x, gamma=second) if kernel else x) @ coef.T
        squares, absolutes = np.sum(coef.T * values if kernel else coef**2), np.abs(coef).sum()
        values += solution.intercept
        if self.classes:
            sides = Coding(self.classes, pairwise=kernel).sides[y]
            margins = (sides * values)[sides != 0]
            losses = np.logaddexp(0, -margins) if "logistic" in self.method else np.maximum(0, 1 - margins)
            loss = np.sum(losses**2 if self.method in ("svm-l2", "svm-l1") else losses)
            return float(strength * loss + (absolutes if self.method.endswith("l1") else squares / 2))
        errors = np.sum((y - values) ** 2)
        if self.method in ("lasso", "elastic-net"):
            ratio = l1_ratio(second)
            return float(errors / (2 * len(x)) + strength * (ratio * absolutes + (1 - ratio) * squares / 2))
        return float(errors + (strength * squares if "ridge" in self.method else 0))


def l1_ratio(second: float | None) -> float:
    return 1.0 if second is None else second
