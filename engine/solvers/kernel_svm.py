"""The kernel SVM of scikit-learn's SVC, one class against one, at every C from one kernel matrix."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from engine.solvers.coding import Coding
from engine.solvers.kernels import Kernel
from engine.solvers.path import ALL, BLOCK_VALUES, Path
from engine.solvers.smo import dual_path
from engine.solvers.stop import Stop


@dataclass
class KernelSvmPath(Path):
    x: np.ndarray  # the training rows
    kernel: Kernel
    members: list[np.ndarray]  # the rows of each class
    duals: list[np.ndarray]  # for each class, (points, other classes, members): signed as the decision values are
    intercept: np.ndarray  # (points, pairs)
    converged: np.ndarray
    coding: Coding
    training_decisions: np.ndarray | None = None  # kept where they are small, to spare building the kernel again

    def predict(self, x: np.ndarray, points: slice = ALL, outputs: slice = ALL) -> np.ndarray:
        if x is self.x and self.training_decisions is not None:
            return self.training_decisions[points, :, outputs].copy()

        def expand(label: int, duals: np.ndarray) -> np.ndarray:
            support = duals.any(axis=0)
            return self.kernel.expand(x, self.x[self.members[label][support]], duals[:, support])

        return self.decisions(expand, len(x), points, outputs)

    def decisions(
        self, expand: Callable[[int, np.ndarray], np.ndarray], rows: int, points: slice = ALL, outputs: slice = ALL
    ) -> np.ndarray:
        """Sum over classes what `expand` makes of a class's dual weights: (count, members) into (count, rows)."""
        values = np.repeat(self.intercept[points, outputs, None], rows, axis=2)
        places = np.full(self.coding.outputs, -1)
        places[outputs] = np.arange(values.shape[1])
        for label, duals in enumerate(self.duals):
            own = places[self.coding.sides[label] != 0]
            wanted = duals[points][:, own >= 0]
            if wanted.size:
                parts = expand(label, wanted.reshape(-1, wanted.shape[2]))
                values[:, own[own >= 0]] += parts.reshape(*wanted.shape[:2], rows)
        return values.transpose(0, 2, 1)

    def class_scores(self, x: np.ndarray, points: slice = ALL) -> np.ndarray:
        scores = super().class_scores(x, points)
        if self.coding.classes > 2:
            # SVC gives a tied vote to the first class. A score is within a third of its votes.
            winners = scores.round().argmax(axis=-1, keepdims=True)
            np.put_along_axis(scores, winners, np.nextafter(scores.max(axis=-1, keepdims=True), np.inf), axis=-1)
        return scores


def kernel_svm_path(
    x: np.ndarray, labels: np.ndarray, weights: np.ndarray, cs: np.ndarray, kernel: Kernel, stop: Stop
) -> KernelSvmPath:
    """X is (rows, features), `labels` are class codes, and `weights` multiply C row by row."""
    order = np.argsort(labels, kind="stable")
    spans = [slice(*ends) for ends in pairwise(np.r_[0, np.cumsum(np.bincount(labels))])]
    matrix, weights = kernel.gram(x[order], stop), weights[order]
    ladder = _ladder(cs, easy=1 / (matrix.diagonal().mean() or 1))
    points = np.searchsorted(ladder, cs)
    coding = Coding(len(spans), pairwise=True)
    duals = [np.empty((len(cs), len(spans) - 1, span.stop - span.start)) for span in spans]
    intercept, converged = np.empty((len(cs), coding.outputs)), np.ones(len(cs), dtype=bool)
    for output, (first, second) in enumerate(combinations(range(len(spans)), 2)):
        pair, split = (spans[first], spans[second]), duals[first].shape[2]
        part = matrix if len(spans) == 2 else _submatrix(matrix, *pair)
        signs = np.where(np.arange(len(part)) < split, -1.0, 1.0)
        pair_weights = np.concatenate([weights[span] for span in pair])
        betas, intercepts, solved = dual_path(part, signs, pair_weights, ladder, stop.flag)
        stop.check()
        duals[first][:, second - 1], duals[second][:, first] = betas[points, :split], betas[points, split:]
        intercept[:, output] = intercepts[points]
        converged &= points < solved
    path = KernelSvmPath(x, kernel, [order[span] for span in spans], duals, intercept, converged, coding)
    if len(x) * intercept.size <= BLOCK_VALUES:
        decisions = path.decisions(lambda label, weights: weights @ matrix[spans[label]], len(x))
        path.training_decisions = decisions[:, np.argsort(order)]
    return path


def _submatrix(matrix: np.ndarray, first: slice, second: slice) -> np.ndarray:
    split = first.stop - first.start
    part = np.empty((split + second.stop - second.start,) * 2)
    part[:split, :split], part[:split, split:] = matrix[first, first], matrix[first, second]
    part[split:, :split], part[split:, split:] = matrix[second, first], matrix[second, second]
    return part


def _ladder(cs: np.ndarray, easy: float) -> np.ndarray:
    """Return the values of C in rising order, with rungs added so that no start is far from its solution."""
    ladder = [min(easy, cs.min())]
    for c in np.unique(cs[cs > ladder[0]]):
        rungs = math.ceil(math.log10(c / ladder[-1]) - 0.01)
        ladder += [*np.geomspace(ladder[-1], c, rungs + 1)[1:-1], c]
    return np.array(ladder, dtype=float)
