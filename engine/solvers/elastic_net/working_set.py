"""The path of one target on wide data.

A stretch of points is solved on the few features likely to matter. One matrix product then checks the KKT conditions
of all the others at every point of the stretch, and the next stretch starts from the first point that fails.
"""

import math

import numpy as np

from engine.solvers.elastic_net.dual import trace_dual
from engine.solvers.elastic_net.primal import TOLERANCE, trace_primal
from engine.solvers.l1_quadratic import ROUNDING, USUAL_ROUNDING
from engine.solvers.stop import Stop

STRETCH = 0.7  # a stretch ends where α has fallen to this share
MIN_CANDIDATES = 200
LIKELY = 0.8  # a feature whose pull is forecast to pass this is a candidate
# Below this share of the α that empties the model, rounding hides any further change.
SMALLEST_ALPHA = 1e-14


def trace_wide(
    x: np.ndarray, lengths: np.ndarray, y: np.ndarray, alphas: np.ndarray, l1_ratio: float, stop: Stop
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Solve for centred `y` (rows,), given the root mean squares `lengths` of the columns of `x`.

    Return the features that are ever used, their weights (points, used), the sums of squared errors (points,) and
    whether each point converged.
    """
    rows = len(x)
    slope = y @ x / rows
    empty_at = np.abs(slope).max() / l1_ratio
    errors, converged = np.full(len(alphas), y @ y), np.ones(len(alphas), dtype=bool)
    if empty_at <= alphas[-1]:
        return np.empty(0, dtype=int), np.empty((len(alphas), 0)), errors, converged
    alphas = np.maximum(alphas, SMALLEST_ALPHA * empty_at)
    ladder = _ladder(empty_at, alphas)
    coef = np.zeros((len(alphas), x.shape[1]))
    working = _WorkingSet(x)
    weights, solved_at, first = np.zeros(x.shape[1]), empty_at, 0
    # A pull is a feature's slope as a share of l1. It changes in step with 1/α, and the feature enters at ±1.
    pull, trend = slope / (empty_at * l1_ratio), slope / l1_ratio
    keep, missed, stalled = weights != 0, np.zeros(x.shape[1]), False
    while first < len(ladder):
        stretch = ladder[first:][ladder[first:] >= STRETCH * ladder[first]]
        l1, l2 = stretch * l1_ratio, stretch * (1 - l1_ratio)
        working.choose(keep, np.maximum(missed, np.abs(pull + trend * (1 / stretch[-1] - 1 / solved_at))))
        features, columns = working.features, working.columns
        if l1_ratio < 1 and np.count_nonzero(weights) > 1.5 * rows + 100:
            found, optimal = trace_dual(columns, y, l1, l2, weights[features], solved_at * (1 - l1_ratio), stop)
        else:
            linear = (columns @ y / rows)[None]
            found, _, optimal, _ = trace_primal(working.gram(), linear, l1, l2, weights[features], 1.0, stop.flag)
            found = found[:, 0]
        stop.check()

        residuals = y - found @ columns
        pulls = (residuals / (rows * l1[:, None])) @ x
        rounding = ROUNDING * (np.abs(found[-1]) @ lengths[features] + math.sqrt(y @ y / rows)) / l1[-1]
        outside = np.abs(pulls)
        outside -= rounding * (1 if stalled else USUAL_ROUNDING) * lengths
        outside[:, features] = 0
        passed = int(np.append(outside.max(axis=1) > 1 + TOLERANCE, True).argmax())
        for k in range(passed):
            asked = np.flatnonzero(alphas == stretch[k])
            coef[np.ix_(asked, features)] = found[k]
            errors[asked], converged[asked] = residuals[k] @ residuals[k], optimal[k]

        last = min(passed, len(stretch) - 1)
        if stretch[last] < solved_at:
            trend = (pulls[last] - pull) / (1 / stretch[last] - 1 / solved_at)
        first, solved_at, pull, missed = first + passed, stretch[last], pulls[last], outside[last:].max(axis=0)
        weights = np.zeros(x.shape[1])
        weights[features] = found[last]
        keep, stalled = weights != 0, passed == 0
        keep[features] |= stalled  # without progress the set only grows, so the loop ends
    used = np.flatnonzero(coef.any(axis=0))
    return used, coef[:, used], errors, converged


def _ladder(empty_at: float, alphas: np.ndarray) -> np.ndarray:
    """Return the alphas below `empty_at`, with more wherever a step is too long to foresee which features enter."""
    ladder = [empty_at]
    for alpha in np.unique(alphas[alphas < empty_at])[::-1]:
        steps = math.ceil(math.log(alpha / ladder[-1]) / math.log(STRETCH))
        ladder += [*(ladder[-1] * (alpha / ladder[-1]) ** (np.arange(1, steps) / steps)), alpha]
    return np.array(ladder[1:])


class _WorkingSet:
    """Some features, their columns of X as rows, and their Gram matrix, each renewed only for newcomers."""

    def __init__(self, x: np.ndarray) -> None:
        self.x = x
        self.features = np.empty(0, dtype=int)
        self.columns = np.empty((0, len(x)))
        self._gram = np.empty((0, 0))  # of the first features
        self._known = np.empty(0, dtype=int)  # where the first features stand in it

    def choose(self, keep: np.ndarray, promise: np.ndarray) -> None:
        """Hold the features marked `keep`, and the most promising of the others."""
        promise = np.where(keep, -1, promise)
        most = max(MIN_CANDIDATES, int(np.count_nonzero(keep)))
        count = min(len(keep), most, int(np.count_nonzero(promise > LIKELY)) + MIN_CANDIDATES // 4)
        chosen = keep.copy()
        chosen[np.argpartition(promise, -count)[-count:]] = True
        staying = np.flatnonzero(chosen[self.features])
        chosen[self.features] = False
        entering = np.flatnonzero(chosen)
        self.features = np.concatenate([self.features[staying], entering])
        self.columns = np.concatenate([self.columns[staying], self.x.take(entering, axis=1).T])
        self._known = self._known[staying[staying < len(self._known)]]

    def gram(self) -> np.ndarray:
        known, count = len(self._known), len(self.features)
        gram = np.empty((count, count))
        gram[:known, :known] = self._gram.take(self._known, axis=0).take(self._known, axis=1)
        gram[known:] = self.columns[known:] @ self.columns.T / len(self.x)
        gram[:known, known:] = gram[known:, :known].T
        self._gram, self._known = gram, np.arange(count)
        return gram
