"""The columns on which an L1 classifier is solved, and the test of all the others."""

import numpy as np

from engine.solvers.compiling import inner
from engine.solvers.margin.l1_step import KKT_TOLERANCE

SPARE_COLUMNS = 32
# The error of a computed gradient, relative to the norms of its two factors.
ROUNDING = 1e-14


@inner
def choose_columns(model: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """Return the columns of the non-zero weights, and of the zero ones that are nearest to moving."""
    features = len(model) - 1
    urgency = np.empty(features)
    support = 0
    for j in range(features):
        urgency[j] = abs(gradient[j]) if model[j] == 0.0 else np.inf
        support += model[j] != 0.0
    size = support + support // 2 + SPARE_COLUMNS
    # Bisection finds the cut sooner than a sort does.
    low, high = 0.0, 0.0
    for j in range(features):
        high = max(high, abs(gradient[j]))
    for _ in range(60 if 4 * size < 3 * features else 0):
        cut, above = 0.5 * (low + high), 0
        for j in range(features):
            above += urgency[j] > cut
        low, high = (cut, high) if above > size else (low, cut)
        if 0.9 * size <= above <= size:
            break
    columns = np.empty(features, np.int64)
    count, ties = 0, SPARE_COLUMNS
    for j in range(features):
        tied = low < urgency[j] <= high and ties > 0
        if urgency[j] > high or tied or 4 * size >= 3 * features:
            columns[count] = j
            count += 1
            ties -= tied
    return columns[:count]


@inner
def take_columns(x: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if len(columns) == x.shape[1]:
        return x
    part = np.empty((len(x), len(columns)))
    for i in range(len(x)):
        for k in range(len(columns)):
            part[i, k] = x[i, columns[k]]
    return part


@inner
def take_weights(model: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the weights of `columns`, followed by the intercept."""
    part = np.empty(len(columns) + 1)
    for k in range(len(columns)):
        part[k] = model[columns[k]]
    part[-1] = model[-1]
    return part


@inner
def is_complete(
    columns: np.ndarray, model: np.ndarray, gradient: np.ndarray, lasso: float, norms: np.ndarray, slope_norm: float
) -> bool:
    """Say whether every weight outside the rising `columns` surely stays zero. `norms` are those of all columns."""
    # The gradient is that of a model near the optimum. The weights in use show how far off it is.
    error = 0.0
    for j in columns:
        if model[j] != 0.0:
            error = max(error, abs(gradient[j] + np.copysign(lasso, model[j])))
    passed = 0
    for j in range(len(norms)):
        if passed < len(columns) and columns[passed] == j:
            passed += 1
        elif abs(gradient[j]) + error + ROUNDING * slope_norm * norms[j] > lasso * (1.0 + 10 * KKT_TOLERANCE):
            return False
    return True
