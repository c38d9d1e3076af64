"""The paths of all targets. Past a memory budget, those that are quick to solve are solved again on demand."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.solvers.elastic_net.descent import descent_for
from engine.solvers.elastic_net.primal import trace_primal
from engine.solvers.elastic_net.working_set import trace_wide
from engine.solvers.moments import Moments, column_squares, times
from engine.solvers.path import ALL, Path, blocks, joined
from engine.solvers.ridge import ridge_path, ridge_path_from
from engine.solvers.stop import Stop

KEPT_BYTES = 10e6


def elastic_net_path(x: np.ndarray, y: np.ndarray, alphas: np.ndarray, l1_ratio: float, stop: Stop) -> Path:
    """Solve for centred X (rows, features), Y (rows, targets) and falling `alphas`."""
    if l1_ratio == 0 or not alphas.any():
        return ridge_path(x, y, len(x) * alphas, stop)
    if uses_whole_gram(len(x), x.shape[1], y.shape[1], l1_ratio):
        return ElasticNetPath(_OnGram(Moments.of(x, y, y.mean(axis=0), stop), len(alphas), l1_ratio), alphas, stop)
    return ElasticNetPath(_OnWorkingSets(x, y, l1_ratio), alphas, stop)


def elastic_net_path_from(moments: Moments, alphas: np.ndarray, l1_ratio: float, stop: Stop) -> Path | None:
    if l1_ratio == 0:
        return ridge_path_from(moments, moments.rows * alphas, stop)
    return ElasticNetPath(_OnGram(moments, len(alphas), l1_ratio), alphas, stop)


def kept_bytes(rows: int, features: int, targets: int) -> float:
    return KEPT_BYTES + 8 * rows * (features + targets) / 4


def uses_whole_gram(rows: int, features: int, targets: int, l1_ratio: float) -> bool:
    """Whether XᵀX is small, or repays its cost: a working set would hold much of it, or many lassos share it."""
    repays = features <= 2 * rows or (targets >= 4 and l1_ratio == 1)
    return features <= max(rows, 450) or (features <= 1500 and repays)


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


_Solved = tuple[_Batch, np.ndarray, np.ndarray]  # weights, training errors (points, targets), converged (points,)


class _OnGram:
    """Solves runs of targets on the Gram matrix that they share."""

    def __init__(self, moments: Moments, points: int, l1_ratio: float) -> None:
        self._rows, self._squares, self._l1_ratio = moments.rows, moments.y_squares, l1_ratio
        self._gram, self._linear = moments.gram / moments.rows, moments.cross / moments.rows
        self.mean, (targets, self.features) = moments.y_mean, moments.cross.shape
        self._descent = descent_for(self._gram, targets, points)
        self.room = kept_bytes(moments.rows, self.features, targets)
        self.packs = 8 * points * targets * self.features > self.room
        self.parts = list(blocks(targets, (12 if self.packs else 3) * points * self.features))

    def solve(self, targets: slice, alphas: np.ndarray, stop: Stop) -> _Solved:
        l1, l2, linear = alphas * self._l1_ratio, alphas * (1 - self._l1_ratio), self._linear[targets]
        if self._descent is None:
            start = np.zeros(self.features)
            coef, explained, converged, _ = trace_primal(self._gram, linear, l1, l2, start, 1.0, stop.flag)
        else:
            coef, explained, converged = self._descent.trace(linear, l1, l2, stop.flag)
        stop.check()
        return _Batch(ALL, coef), np.maximum(self._squares[targets] - self._rows * explained, 0), converged


class _OnWorkingSets:
    """Solves one target at a time. That is slow and leaves few weights, so all are kept."""

    room = np.inf
    packs = True

    def __init__(self, x: np.ndarray, y: np.ndarray, l1_ratio: float) -> None:
        self._x, self._y, self._l1_ratio = x, y, l1_ratio
        self._lengths = np.sqrt(column_squares(x) / len(x))
        self.mean, self.features = y.mean(axis=0), x.shape[1]
        self.parts = [slice(target, target + 1) for target in range(y.shape[1])]

    def solve(self, targets: slice, alphas: np.ndarray, stop: Stop) -> _Solved:
        y = self._y[:, targets.start] - self.mean[targets.start]
        used, coef, errors, converged = trace_wide(self._x, self._lengths, y, alphas, self._l1_ratio, stop)
        return _Batch(used, coef[:, None]), errors[:, None], converged


class ElasticNetPath(Path):
    def __init__(self, solver: _OnGram | _OnWorkingSets, alphas: np.ndarray, stop: Stop) -> None:
        self._solver, self._alphas, self._stop = solver, np.asarray(alphas, dtype=float), stop
        self._mean, self._parts = solver.mean, solver.parts
        self.converged = np.ones(len(alphas), dtype=bool)
        self._training_errors = np.empty((len(alphas), len(self._mean)))
        self._kept: list[_Batch | _Packed | None] = []
        room = solver.room
        for part in self._parts:
            batch, self._training_errors[:, part], converged = solver.solve(part, self._alphas, stop)
            self.converged &= converged
            self._kept.append(kept := None if room <= 0 else _Packed(batch) if solver.packs else batch)
            room -= kept.nbytes if kept else 0

    def _batches(self, points: slice, outputs: slice, stop: Stop) -> Iterator[tuple[slice, _Batch]]:
        """Yield the weights that are asked for, each with its place among `outputs`, a run of targets."""
        targets = range(len(self._mean))[outputs]
        width = self._parts[0].stop
        for index in range(targets.start // width, -(-targets.stop // width)):
            part, kept = self._parts[index], self._kept[index]
            first, end = max(part.start, targets.start), min(part.stop, targets.stop)
            if kept is None:
                batch = self._solver.solve(slice(first, end), self._alphas[points], stop)[0]
            else:
                batch = kept.pick(points, slice(first - part.start, end - part.start))
            yield slice(first - targets.start, end - targets.start), batch

    def predict(self, x: np.ndarray, points: slice = ALL, outputs: slice = ALL) -> np.ndarray:
        mean = self._mean[outputs]
        parts = [times(batch.coef, x[:, batch.features].T) for _, batch in self._batches(points, outputs, Stop())]
        values = joined(parts, axis=1)
        values += mean[:, None]
        return values.transpose(0, 2, 1)

    def weights(self, point: int, outputs: slice = ALL) -> tuple[np.ndarray, np.ndarray]:
        mean = self._mean[outputs]
        coef = np.zeros((len(mean), self._solver.features))
        for place, batch in self._batches(slice(point, point + 1 or None), outputs, Stop()):
            coef[place, batch.features] = batch.coef[0]
        return coef, mean

    def training_errors(self) -> np.ndarray:
        return self._training_errors

    def errors_from(self, moments: Moments) -> np.ndarray | None:
        if not isinstance(self._solver, _OnGram):
            return None
        sums = np.empty_like(self._training_errors)
        for place, batch in self._batches(ALL, ALL, self._stop):
            if (errors := moments.errors(batch.coef, place)) is None:
                return None
            sums[:, place] = errors
        return sums

    def squared_errors(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        sums = np.zeros_like(self._training_errors)
        tall = isinstance(self._solver, _OnGram) and x.shape[1] < min(len(x), 2 * sums.size)
        moments = Moments.of(x, y, self._mean, self._stop) if tall else None
        for place, batch in self._batches(ALL, ALL, self._stop):
            if moments is not None and (found := moments.errors(batch.coef, place)) is not None:
                sums[:, place] = found
                continue
            observed = y[:, place] - self._mean[place]
            for rows in blocks(len(x), sums[:, place].size):
                self._stop.check()
                errors = times(batch.coef, x[rows, batch.features].T)
                errors -= observed[rows].T
                sums[:, place] += np.einsum("ptr,ptr->pt", errors, errors)
        return sums
