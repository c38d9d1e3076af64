"""The path on a Gram matrix, with one Cholesky factor carried from each point to the next."""

import numpy as np

from engine.solvers.compiling import compiled
from engine.solvers.l1_quadratic import prepare, settle

# KKT conditions met within this share of l1 leave the objective's relative error far below it.
TOLERANCE = 2e-7


@compiled
def trace_primal(
    gram: np.ndarray,
    linear: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    start: np.ndarray,
    densest: float,
    stop_flag: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Solve for G = XᵀX/n, each row Xᵀy/n of `linear` (targets, features), and each point of `l1` and `l2`.

    Return the weights (points, targets, features), the mean square that they explain (points, targets), whether
    each point converged, and how many points each target reached. A target's path ends, and is left zero, after the
    first point where the share of non-zero weights passes `densest`.
    """
    targets, count = linear.shape
    coef, explained = np.zeros((len(l1), targets, count)), np.zeros((len(l1), targets))
    converged, reached = np.ones(len(l1), np.bool_), np.zeros(targets, np.int64)
    slope, upper, members = np.empty(count), np.empty((count, count)), np.empty(count, np.int64)
    for target in range(targets):
        own, weights, shift = linear[target], start.copy(), l2[0]
        size = prepare(gram, own, weights, slope, upper, members, shift, stop_flag)
        for k in range(len(l1)):
            optimal, size, shift = settle(
                gram, own, l1[k], l2[k], weights, slope, upper, members, size, shift, TOLERANCE * l1[k], stop_flag
            )
            converged[k] &= optimal
            total = 0.0
            for j in range(count):
                coef[k, target, j] = weights[j]
                total += weights[j] * (own[j] + slope[j])
            explained[k, target] = total
            reached[target] = k + 1
            if size > densest * count:
                break
    return coef, explained, converged, reached
