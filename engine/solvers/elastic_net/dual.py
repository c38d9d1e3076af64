"""The elastic net in the row space, for when more weights are non-zero than there are rows.

With r the residuals and z = Xᵀr/n, the weights are soft(z, l1)/l2, and r minimises the piecewise quadratic
‖r‖²/2 − yᵀr + n‖soft(z, l1)‖²/2·l2. Newton's method ends once it has found the right piece.
"""

import numpy as np

from engine.solvers.cholesky import solve_lower, solve_upper
from engine.solvers.stop import Stop

RELATIVE_GAP = 1e-11
MAX_STEPS = 200


def trace_dual(
    columns: np.ndarray, y: np.ndarray, l1: np.ndarray, l2: np.ndarray, start: np.ndarray, start_l2: float, stop: Stop
) -> tuple[np.ndarray, np.ndarray]:
    """Return weights (points, features) and whether each point converged, for `columns` = Xᵀ.

    `start` solves the problem at `start_l2`, on these columns or some of them.
    """
    rows = len(y)
    coef, converged = np.empty((len(l1), len(columns))), np.zeros(len(l1), dtype=bool)
    residuals = y - start @ columns
    slope = columns @ residuals / rows
    kernel = _ActiveKernel(columns)
    for k, ratio in enumerate(l2 / np.append(start_l2, l2[:-1])):
        # Residuals that shrink with the penalty keep the last point's weights.
        residuals, slope = residuals * ratio, slope * ratio
        for _ in range(MAX_STEPS):
            stop.check()
            coef[k] = weights = _soft(slope, l1[k]) / l2[k]
            errors = y - weights @ columns
            descent = errors - residuals
            penalty = rows * (2 * l1[k] * np.abs(weights).sum() + l2[k] * (weights @ weights))
            if descent @ descent <= RELATIVE_GAP * (errors @ errors + penalty):  # 2n times the duality gap
                converged[k] = True
                break
            step = kernel.solve(weights != 0, rows * l2[k], descent)
            change = columns @ step / rows
            length = _step_length(step, descent, slope, change, l1[k], l2[k])
            residuals, slope = residuals + length * step, slope + length * change
    return coef, converged


def _soft(values: np.ndarray, threshold: float) -> np.ndarray:
    return values - np.minimum(np.maximum(values, -threshold), threshold)


def _step_length(
    step: np.ndarray, descent: np.ndarray, slope: np.ndarray, change: np.ndarray, l1: float, l2: float
) -> float:
    """Shorten the step until the derivative along it, which only grows, is at most a tenth of the way past zero."""
    fall, before, length = descent @ step, _soft(slope, l1), 1.0
    for _ in range(60):
        rise = length * (step @ step) + len(step) / l2 * ((_soft(slope + length * change, l1) - before) @ change)
        if rise <= 1.1 * fall:
            break
        length *= max(0.5, fall / rise)
    return length


class _ActiveKernel:
    """X Xᵀ over the features with non-zero weights, updated by those that enter and leave."""

    def __init__(self, columns: np.ndarray) -> None:
        self.columns = columns
        self.active = np.zeros(len(columns), dtype=bool)
        self.matrix = np.zeros((columns.shape[1], columns.shape[1]))
        self.rounding = 0.0

    def solve(self, active: np.ndarray, shift: float, values: np.ndarray) -> np.ndarray:
        """Return (I + X Xᵀ/shift)⁻¹ values."""
        changed = np.flatnonzero(active != self.active)
        moved = self.columns[changed]
        self.matrix += moved.T @ (np.where(active[changed], 1.0, -1.0)[:, None] * moved)
        self.active = active
        self.rounding = max(self.rounding, 1e-14 * self.matrix.trace())
        shifted = self.matrix.copy()
        shifted.flat[:: len(values) + 1] += max(shift, self.rounding)
        upper = np.linalg.cholesky(shifted.T, upper=True)
        solution = shift * values
        solve_lower(upper, len(values), solution)
        solve_upper(upper, len(values), solution, solution)
        return solution
