"""The dense end of many targets' paths on a small, well-conditioned Gram matrix G.

At the optimum the pulls z = c − (G + l2·I)w lie within ±l1, and reach it wherever a weight is not zero. Once most
weights are not zero, few pulls are free to move. Coordinate descent on those needs no factor of its own for each
target, only the inverse of G + l2·I, which all targets share.
"""

import math

import numpy as np

from engine.solvers.compiling import compiled, unsigned
from engine.solvers.elastic_net.primal import TOLERANCE, trace_primal

# Within these limits the inverses stay small and repay their cost, and descent is quick.
FEWEST_TARGETS = 16
MOST_FEATURES = 200
MOST_POINTS = 100
WORST_CONDITION = 300

DENSE_SHARE = 0.45  # of non-zero weights, past which descent takes over
OVERSHOOT = 1.1  # saves about a fifth of the steps
MAX_ROUNDS = 50
SWEEPS_PER_ROUND = 4


def may_descend(features: int, targets: int, points: int) -> bool:
    return targets >= FEWEST_TARGETS and features <= MOST_FEATURES and points <= MOST_POINTS


def descent_for(gram: np.ndarray, targets: int, points: int) -> "Descent | None":
    """Return None where descent would not pay."""
    if not may_descend(len(gram), targets, points):
        return None
    values, vectors = np.linalg.eigh(gram)
    return Descent(gram, values, vectors) if values[-1] < WORST_CONDITION * values[0] else None


class Descent:
    def __init__(self, gram: np.ndarray, values: np.ndarray, vectors: np.ndarray) -> None:
        self._gram, self._values, self._vectors = gram, values, vectors
        self._inverses: dict[float, np.ndarray] = {}

    def _inverse(self, l2: float) -> np.ndarray:
        if l2 not in self._inverses:
            root = self._vectors * (self._values + l2) ** -0.5
            self._inverses[l2] = root @ root.T
        return self._inverses[l2]

    def trace(
        self, linear: np.ndarray, l1: np.ndarray, l2: np.ndarray, stop_flag: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return what `trace_primal` does. It starts each path, and redoes any that fails the KKT test."""
        gram, start = self._gram, np.zeros(len(self._gram))
        coef, explained, converged, reached = trace_primal(gram, linear, l1, l2, start, DENSE_SHARE, stop_flag)
        first, failed = int(reached.min()), np.zeros(len(linear), dtype=bool)
        if first == len(l1):
            return coef, explained, converged
        earlier, pulls = (linear - coef[k] @ gram - l2[k] * coef[k] for k in (max(first - 2, 0), first - 1))
        for k in range(first, len(l1)):
            if stop_flag[0]:
                break
            stride = l1[k - 2] - l1[k - 1] if k > 1 else 0.0
            onward = min((l1[k - 1] - l1[k]) / stride, 1.0) if stride > 0 else 0.0
            guess, inverse = _extrapolate(earlier, pulls, onward, coef[k - 1], l1[k]), self._inverse(l2[k])
            due = np.flatnonzero((reached <= k) & ~failed)
            earlier = pulls
            for _ in range(2):  # after a long stride, single precision can leave a little to do
                coef[k, due] = _descend(inverse, l1[k], guess[due], (linear - guess)[due] @ inverse)
                pulls, explained[k], optimal = _verify(linear, coef[k], coef[k] @ gram, l1[k], l2[k])
                if not len(due := due[~optimal[due]]):
                    break
                guess = _extrapolate(pulls, pulls, 0.0, coef[k], l1[k])
            failed[due] = True
        if failed.any():
            coef[:, failed], explained[:, failed], again, _ = trace_primal(
                gram, linear[failed], l1, l2, start, 1.0, stop_flag
            )
            converged &= again
        return coef, explained, converged


@compiled
def _extrapolate(earlier: np.ndarray, pulls: np.ndarray, onward: float, weights: np.ndarray, l1: float) -> np.ndarray:
    """Guess the next point's pulls, on the line through the last two."""
    guess = np.empty(pulls.shape)
    for t in range(len(pulls)):
        for j in range(pulls.shape[1]):
            free = pulls[t, j] + onward * (pulls[t, j] - earlier[t, j])
            guess[t, j] = math.copysign(l1, free) if weights[t, j] != 0 or abs(free) > l1 else free
    return guess


@compiled
def _descend(inverse: np.ndarray, l1: float, all_pulls: np.ndarray, all_weights: np.ndarray) -> np.ndarray:
    """Move each target's pulls, and the weights that they imply, to the optimum in place. Return the weights."""
    count = len(inverse)
    # A round's change in the weights is small, so single precision holds it well enough.
    rows, falls = np.empty((count, count), np.float32), np.zeros(count, np.float32)
    reach, free = np.empty(count), np.empty(count, np.uint32)
    for j in range(count):
        reach[j] = OVERSHOOT / inverse[j, j]
        for i in range(count):
            rows[j, i] = inverse[j, i]
    for t in range(len(all_pulls)):
        pulls, weights = all_pulls[t], all_weights[t]
        for _ in range(MAX_ROUNDS):
            size, sweeps, moved = unsigned(0), 0, True
            for j in range(count):
                free[size] = j
                size += unsigned(pulls[j] != math.copysign(l1, weights[j]))
            while moved and sweeps < SWEEPS_PER_ROUND:
                moved, sweeps = False, sweeps + 1
                for place in range(size):
                    j = free[place]
                    new = pulls[j] + (weights[j] - falls[j]) * reach[j]
                    new = math.copysign(l1, new) if abs(new) > l1 else new
                    step, pulls[j] = np.float32(new - pulls[j]), new
                    moved |= bool(abs(step) > TOLERANCE / 4 * l1)
                    for i in range(count):
                        falls[i] += step * rows[j, i]
            for j in range(count):
                weights[j] -= falls[j]
                falls[j] = 0
            if sweeps == 1:
                break
        for j in range(count):
            weights[j] = weights[j] if pulls[j] == math.copysign(l1, weights[j]) else 0.0
    return all_weights


@compiled
def _verify(
    linear: np.ndarray, weights: np.ndarray, fitted: np.ndarray, l1: float, l2: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For `fitted` = Gw, return the true pulls, the mean square explained, and whether the KKT conditions hold."""
    pulls, explained, optimal = np.empty(linear.shape), np.empty(len(linear)), np.empty(len(linear), np.bool_)
    for t in range(len(linear)):
        total, faults = 0.0, 0
        for j in range(linear.shape[1]):
            weight, slope = weights[t, j], linear[t, j] - fitted[t, j]
            pulls[t, j] = pull = slope - l2 * weight
            error = abs(pull - math.copysign(l1, weight)) if weight != 0 else abs(pull) - l1
            faults += not error <= TOLERANCE * l1
            total += weight * (linear[t, j] + slope)
        explained[t], optimal[t] = total, faults == 0
    return pulls, explained, optimal
