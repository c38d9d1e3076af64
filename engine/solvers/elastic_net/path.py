"""The paths of all targets. Past a memory budget, those that are quick to solve are solved again on demand."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.solvers import lapack
from engine.solvers.elastic_net.descent import Descent, suits_descent
from engine.solvers.elastic_net.primal import trace_primal
from engine.solvers.elastic_net.working_set import trace_wide
from engine.solvers.path import ALL, Path, blocks, joined
from engine.solvers.ridge import ridge_path
from engine.solvers.stop import Stop

KEPT_BYTES = 10e6


def elastic_net_path(x: np.ndarray, y: np.ndarray, alphas: np.ndarray, l1_ratio: float, stop: Stop) -> Path:
    """Solve for centred X (rows, features), Y (rows, targets) and falling `alphas`."""
    if l1_ratio == 0 or not alphas.any():
        return ridge_path(x, y, len(x) * alphas, stop)
    return ElasticNetPath(x, y, np.asarray(alphas, dtype=float), l1_ratio, stop)


def kept_bytes(rows: int, features: int, targets: int) -> float:
    return KEPT_BYTES + 8 * rows * (features + targets) / 4


def uses_whole_gram(rows: int, features: int, targets: int, l1_ratio: float) -> bool:
    """Whether XᵀX is small, or shared by enough targets to repay its cost."""
    return features <= max(rows, 450) or (features <= 1500 and targets >= 4 and l1_ratio == 1)


@dataclass(frozen=True)
class _Batch:
    """The weights of a few targets."""

    features: np.ndarray | slice  # all other weights are zero
    coef: np.ndarray  # (points, targets, features)

    @property
    def nbytes(self) -> int:
        return self.coef.nbytes

    def pick(self, points: slice, targets: slice) -> "_Batch":
        return _Batch(self.features, self.coef[points, targets])


class _Packed:
    """A batch without its zeros."""

    def __init__(self, batch: _Batch) -> None:
        nonzero = batch.coef != 0
        self._features, self._width = batch.features, nonzero.shape[2]
        self._bits, self._values = np.packbits(nonzero, axis=2), batch.coef.ravel().compress(nonzero.ravel())
        self._starts = np.append(0, np.count_nonzero(nonzero, axis=(1, 2)).cumsum())
        self.nbytes = self._bits.nbytes + self._values.nbytes

    def pick(self, points: slice, targets: slice) -> _Batch:
        first, end, _ = points.indices(len(self._bits))
        nonzero = np.unpackbits(self._bits[first:end], axis=2, count=self._width).view(bool)
        coef = np.zeros(nonzero.shape)
        coef.ravel()[np.flatnonzero(nonzero)] = self._values[self._starts[first] : self._starts[end]]
        return _Batch(self._features, coef[:, targets])


class ElasticNetPath(Path):
    def __init__(self, x: np.ndarray, y: np.ndarray, alphas: np.ndarray, l1_ratio: float, stop: Stop) -> None:
        self._x, self._y, self._alphas, self._l1_ratio, self._stop = x, y, alphas, l1_ratio, stop
        (rows, features), targets = x.shape, y.shape[1]
        self._mean, self._gram = y.mean(axis=0), None
        self._descent: Descent | None = None
        packs = 8 * len(alphas) * targets * features > kept_bytes(rows, features, targets)
        if uses_whole_gram(rows, features, targets, l1_ratio):
            half = lapack.gram(x, False, stop) / rows
            self._gram = half + np.triu(half, 1).T
            if suits_descent(self._gram, targets, len(alphas)):
                self._descent = Descent(self._gram)
            self._linear, self._squares = np.empty((targets, features)), np.empty(targets)
            for part in blocks(targets, 4 * rows):
                stop.check()
                centred = y[:, part] - self._mean[part]
                self._linear[part], self._squares[part] = centred.T @ x / rows, np.einsum("rt,rt->t", centred, centred)
            self._parts = list(blocks(targets, (12 if packs else 3) * len(alphas) * features))
        else:
            self._lengths = np.sqrt(np.einsum("rf,rf->f", x, x) / rows)
            self._parts = [slice(target, target + 1) for target in range(targets)]

        self.converged = np.ones(len(alphas), dtype=bool)
        self._training_errors = np.empty((len(alphas), targets))
        self._kept: list[_Batch | _Packed | None] = []
        room = np.inf if self._gram is None else kept_bytes(rows, features, targets)
        for part in self._parts:
            batch, self._training_errors[:, part], converged = self._solve(np.arange(targets)[part], alphas, stop)
            self.converged &= converged
            self._kept.append(kept := None if room <= 0 else _Packed(batch) if packs else batch)
            room -= kept.nbytes if kept else 0

    def _solve(self, targets: np.ndarray, alphas: np.ndarray, stop: Stop) -> tuple[_Batch, np.ndarray, np.ndarray]:
        """Return the weights, the training errors (points, targets), and whether each point converged."""
        if self._gram is None:
            y = self._y[:, targets[0]] - self._mean[targets[0]]
            used, coef, errors, converged = trace_wide(self._x, self._lengths, y, alphas, self._l1_ratio, stop)
            return _Batch(used, coef[:, None]), errors[:, None], converged
        l1, l2, start = alphas * self._l1_ratio, alphas * (1 - self._l1_ratio), np.zeros(len(self._gram))
        linear = self._linear[targets]
        if self._descent is None:
            coef, explained, converged, _ = trace_primal(self._gram, linear, l1, l2, start, 1.0, stop.flag)
        else:
            coef, explained, converged = self._descent.trace(linear, l1, l2, stop.flag)
        stop.check()
        return _Batch(ALL, coef), np.maximum(self._squares[targets] - len(self._x) * explained, 0), converged

    def _batches(self, points: slice, outputs: slice, stop: Stop) -> Iterator[tuple[slice, _Batch]]:
        """Yield the weights that are asked for, each with its place among `outputs`, a run of targets."""
        targets = range(len(self._mean))[outputs]
        width = self._parts[0].stop
        for index in range(targets.start // width, -(-targets.stop // width)):
            part, kept = self._parts[index], self._kept[index]
            first, end = max(part.start, targets.start), min(part.stop, targets.stop)
            if kept is None:
                batch = self._solve(np.arange(first, end), self._alphas[points], stop)[0]
            else:
                batch = kept.pick(points, slice(first - part.start, end - part.start))
            yield slice(first - targets.start, end - targets.start), batch

    def predict(self, x: np.ndarray, points: slice = ALL, outputs: slice = ALL) -> np.ndarray:
        mean = self._mean[outputs]
        parts = [_times(batch.coef, x[:, batch.features].T) for _, batch in self._batches(points, outputs, Stop())]
        values = joined(parts, axis=1)
        values += mean[:, None]
        return values.transpose(0, 2, 1)

    def weights(self, point: int, outputs: slice = ALL) -> tuple[np.ndarray, np.ndarray]:
        mean = self._mean[outputs]
        coef = np.zeros((len(mean), self._x.shape[1]))
        for place, batch in self._batches(slice(point, point + 1 or None), outputs, Stop()):
            coef[place, batch.features] = batch.coef[0]
        return coef, mean

    def squared_errors(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if x is self._x:
            return self._training_errors
        sums = np.zeros_like(self._training_errors)
        tall = self._gram is not None and len(x) > x.shape[1] and 2 * sums.size > x.shape[1]
        gram = x.T @ x if tall else None
        for place, batch in self._batches(ALL, ALL, self._stop):
            observed = y[:, place] - self._mean[place]
            if gram is not None and (found := _errors_by_gram(batch.coef, gram, x, observed)) is not None:
                sums[:, place] = found
                continue
            for rows in blocks(len(x), sums[:, place].size):
                self._stop.check()
                errors = _times(batch.coef, x[rows, batch.features].T)
                errors -= observed[rows].T
                sums[:, place] += np.einsum("ptr,ptr->pt", errors, errors)
        return sums


def _errors_by_gram(coef: np.ndarray, gram: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """Return yᵀy − 2wᵀXᵀy + wᵀXᵀXw, or None where its terms cancel so far that fewer than ten digits are left."""
    squares = np.einsum("rt,rt->t", y, y)
    errors, linear = np.empty(coef.shape[:2]), 2 * (y.T @ x)
    for points in blocks(len(coef), 32 * coef[0].size):  # small enough to stay in the cache
        errors[points] = squares + np.vecdot(_times(coef[points], gram) - linear, coef[points])
    terms = squares + np.vecdot(coef, coef) * gram.trace()
    return errors if np.all(errors >= 1e-6 * terms) else None


def _times(coef: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return `coef @ matrix` by one product, where NumPy would make one for each point."""
    points, targets, features = coef.shape
    return (coef.reshape(points * targets, features) @ matrix).reshape(points, targets, matrix.shape[1])
