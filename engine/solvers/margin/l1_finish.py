"""Finish an L1 classifier where a Hessian has too few digits: on nearly collinear columns, or at a very weak penalty.

It is an active-set Newton method on a QR factor of the rows, which does not square their condition number. Each
step is factored afresh, so it needs a close start.
"""

import numpy as np

from engine.solvers import lapack
from engine.solvers.cholesky import solve_lower, solve_upper
from engine.solvers.margin.l1_step import KKT_TOLERANCE
from engine.solvers.margin.loss import (
    MARGIN_ROUNDING,
    MAX_STEPS,
    Loss,
    allowance,
    differentiate,
    keeps_its_shape,
    line_search,
)
from engine.solvers.margin.working_set import ROUNDING

# Relative to a column's length. It gives a dependent column a pivot, and does not move the optimum.
LEAST_PIVOT = 1e-11
BLOCK_ROWS = 512


def finish(
    x: np.ndarray,
    column_norms: np.ndarray,
    loss: Loss,
    lasso: float,
    model: np.ndarray,
    decisions: np.ndarray,
    stop: np.ndarray,
) -> bool:
    """Move `model` (w, then b) and its `decisions` to the optimum, and say whether the optimality test passed."""
    slope, curvature, w = np.empty(len(x)), np.empty(len(x)), model[:-1]
    signs, tried = np.sign(w), np.zeros(len(w), dtype=bool)
    for _ in range(MAX_STEPS):
        members = np.flatnonzero(signs)
        part = x.take(members, axis=1)
        loss_bound = differentiate(loss, decisions, slope, curvature)
        allowed = allowance(lasso * np.abs(w).sum(), loss_bound, decisions, model[-1], curvature)
        pull = -np.append(slope @ part + lasso * signs[members], slope.sum())
        direction = _newton_direction(part, curvature, pull, stop)
        descent, change = pull @ direction, part @ direction[:-1] + direction[-1]
        if stop[0] or not np.isfinite(descent):
            break

        # How far each weight can go before its sign changes.
        falling = direction[:-1] * signs[members] < 0
        room = np.divide(-w[members], direction[:-1], out=np.full(len(members), np.inf), where=falling)
        longest = room.min(initial=np.inf)
        # A row that gains curvature, or a weight that reaches zero, only lessens what the step can gain.
        settled = descent <= allowed and keeps_its_shape(loss, decisions, change * (curvature > 0))
        whole = settled and longest > 1 and keeps_its_shape(loss, decisions, change)
        step = 1.0 if whole else line_search(loss, decisions, change, slope, descent, 0.0, longest)
        # A row exactly on the margin blocks the way, and only gains its curvature from a step that rounding keeps.
        step = min(longest, max(step, MARGIN_ROUNDING / max(np.abs(change).max(), MARGIN_ROUNDING)))
        w[members] += step * direction[:-1]
        model[-1] += step * direction[-1]
        decisions += step * change
        leaving = members[room <= step]
        w[leaving] = signs[leaving] = 0.0
        if step * descent > allowed:
            tried.fill(False)
        if settled:
            # The slopes after a whole step, without the rounding of the decision values.
            slope += curvature * change
            gradient = slope @ x
            excess = np.abs(gradient) - lasso * (1 + KKT_TOLERANCE) - ROUNDING * np.linalg.norm(slope) * column_norms
            waiting = np.flatnonzero((excess > 0) & (signs == 0) & ~tried)
            if not len(waiting):
                return True
            entering = waiting[np.argmax(excess[waiting] / column_norms[waiting])]
            signs[entering], tried[entering] = -np.sign(gradient[entering]), True
    return False


def _newton_direction(x: np.ndarray, curvature: np.ndarray, pull: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Solve Σ curvature · (x, 1)(x, 1)ᵀ direction = pull."""
    curved, size = np.flatnonzero(curvature), len(pull)
    rows = np.column_stack([x[curved], np.ones(len(curved))]) * np.sqrt(curvature[curved, None])
    lengths = np.linalg.norm(rows, axis=0)
    upper, panel = np.diag(LEAST_PIVOT * np.where(lengths > 0, lengths, 1.0)), min(size, 16)
    factors, work = np.empty(panel * size), np.empty(panel * size)
    for start in range(0, len(rows), BLOCK_ROWS):
        if stop[0]:
            break
        block = rows[start : start + BLOCK_ROWS].T.copy()
        count = block.shape[1]
        lapack.call_for_info("dtpqrt", count, size, 0, panel, upper, size, block, count, factors, panel, work)
    upper, direction = upper.T.copy(), pull.copy()  # Fortran sees our matrices transposed
    solve_lower(upper, size, direction)
    solve_upper(upper, size, direction, direction)
    return direction
