"""The proximal Newton step of an L1 classifier: a lasso on the Hessian."""

import numpy as np

from engine.solvers.compiling import inlined
from engine.solvers.l1_quadratic import solve_l1_quadratic
from engine.solvers.margin.dense import dot

# The KKT conditions hold within this share of the penalty.
KKT_TOLERANCE = 1e-8
# Relative to the Hessian's diagonal, to outweigh its rounding. It shortens steps and does not move the optimum.
DAMPING = 1e-14


@inlined
def newton_target(
    matrix: np.ndarray,
    gradient: np.ndarray,
    lasso: float,
    model: np.ndarray,
    target: np.ndarray,
    stop: np.ndarray,
) -> bool:
    """Write the minimiser of the penalty plus the loss's quadratic model into `target`."""
    last = len(model) - 1
    # The intercept is eliminated, which centres the columns. With no curved row, it alone moves.
    mass = matrix[last, last] if matrix[last, last] > 0.0 else 1.0
    gram, linear = np.empty((last, last)), np.empty(last)
    for i in range(last):
        mean = matrix[last, i] / mass
        for j in range(i + 1):
            gram[i, j] = gram[j, i] = matrix[i, j] - mean * matrix[last, j]
        gram[i, i] += DAMPING * matrix[i, i]
    for i in range(last):
        linear[i] = dot(gram[i], model) - gradient[i] + matrix[last, i] / mass * gradient[last]
        target[i] = model[i]
    solved = solve_l1_quadratic(gram, linear, lasso, target[:last], 0.1 * KKT_TOLERANCE * lasso, stop)
    shift = gradient[last]
    for j in range(last):
        shift += matrix[last, j] * (target[j] - model[j])
    target[last] = model[last] - shift / mass
    return solved
