"""The losses, as functions of a row's margin m = sign · decision, and the line search along them."""

from typing import NamedTuple

import numpy as np

from engine.solvers.compiling import compiled

# A fit is done when what is left to gain is at most this share of the objective.
TOLERANCE = 1e-8
MAX_STEPS = 3000
# A fit whose margins are all this close to 1 has reached the hard margin.
HARD_MARGIN_SLACK = 1e-7
MARGIN_ROUNDING = 1e-13
LINE_TOLERANCE = 1e-3
LINE_EVALUATIONS = 80


class Loss(NamedTuple):
    """Σ weight · loss(m). Unless it is logistic, -loss′(m) = clip(stiffness · (knee - m), 0, cap).

    The squared hinge has knee 1, stiffness 2 and no cap. A cap of 1 gives a hinge with a rounded corner.
    """

    logistic: bool
    sign: np.ndarray  # (rows,): +1 or -1
    weight: np.ndarray  # (rows,)
    knee: np.ndarray  # (rows,)
    stiffness: float
    cap: float


def best_constant(loss: Loss) -> float:
    """Return the intercept that is optimal when w = 0, for the logistic loss or the squared hinge."""
    positive, negative = loss.weight[loss.sign > 0].sum(), loss.weight[loss.sign < 0].sum()
    return float(np.log(positive / negative) if loss.logistic else (positive - negative) / (positive + negative))


@compiled
def differentiate(loss: Loss, decisions: np.ndarray, slope: np.ndarray, curvature: np.ndarray) -> float:
    """Write each row's two derivatives by its decision value, and return a close lower bound on the loss."""
    sign, weight, knee = loss.sign, loss.weight, loss.knee
    bound = 0.0
    if loss.logistic:
        for i in range(len(sign)):
            wrong = 1.0 / (1.0 + np.exp(min(sign[i] * decisions[i], 200.0)))
            slope[i] = -sign[i] * weight[i] * wrong
            curvature[i] = weight[i] * wrong * (1.0 - wrong)
            bound += weight[i] * wrong
    else:
        for i in range(len(sign)):
            shortfall = knee[i] - sign[i] * decisions[i]
            free = loss.stiffness * shortfall
            pull = weight[i] * min(max(free, 0.0), loss.cap)
            slope[i] = -sign[i] * pull
            curvature[i] = weight[i] * loss.stiffness * ((free > 0.0) & (free < loss.cap))
            bound += 0.5 * pull * shortfall
    return bound


@compiled
def allowance(penalty: float, loss: float, decisions: np.ndarray, intercept: float, curvature: np.ndarray) -> float:
    """Return how far from the optimum an objective may be.

    At a strong penalty the intercept alone makes nearly all of the objective, so the measure is what w adds to it.
    """
    explained = 1e-16 * loss
    for i in range(len(decisions)):
        explained += curvature[i] * (decisions[i] - intercept) ** 2
    return TOLERANCE * (penalty + min(loss, explained))


@compiled
def record(loss: Loss, model: np.ndarray, decisions: np.ndarray, models: np.ndarray, point: int) -> bool:
    """Store an optimum at `point`, and say whether the path ends there.

    It ends when no margin falls short of 1 by more than a trace. Stretched a little, the model then has no hinge
    loss at all, which makes it optimal for every greater C.
    """
    least = np.inf
    for i in range(len(decisions)):
        least = min(least, loss.sign[i] * decisions[i])
    ended = not loss.logistic and least >= 1.0 - HARD_MARGIN_SLACK
    for later in range(point, len(models) if ended else point + 1):
        for j in range(len(model)):
            models[later, j] = model[j] * ((1.0 + HARD_MARGIN_SLACK) / least if ended else 1.0)
    return ended


@compiled
def keeps_its_shape(loss: Loss, decisions: np.ndarray, change: np.ndarray) -> bool:
    """Say whether the quadratic model of the loss at `decisions` still holds after `change`."""
    for i in range(len(decisions)):
        if loss.logistic:
            if abs(change[i]) > 0.1 + 0.01 * abs(decisions[i]):
                return False
        elif abs(change[i]) > MARGIN_ROUNDING:
            before = loss.stiffness * (loss.knee[i] - loss.sign[i] * decisions[i])
            after = before - loss.stiffness * loss.sign[i] * change[i]
            if (before > 0.0) != (after > 0.0) or (before < loss.cap) != (after < loss.cap):
                return False
    return True


@compiled
def line_search(
    loss: Loss,
    decisions: np.ndarray,
    change: np.ndarray,
    slope: np.ndarray,
    descent: float,
    penalty_curvature: float,
    longest: float,
) -> float:
    """Return the step from 0 to `longest` along `change` that minimises the objective.

    At step 0 the rows have the derivatives `slope` and the objective falls at the rate `descent`.
    The penalty is a parabola along the line.
    """
    rows = len(decisions)
    moved, new_slope, curvature = np.empty(rows), np.empty(rows), np.empty(rows)
    low, high, step = 0.0, np.inf, min(1.0, longest)
    for _ in range(LINE_EVALUATIONS):
        for i in range(rows):
            moved[i] = decisions[i] + step * change[i]
        differentiate(loss, moved, new_slope, curvature)
        rise, second = step * penalty_curvature, penalty_curvature
        for i in range(rows):
            rise += (new_slope[i] - slope[i]) * change[i]
            second += curvature[i] * change[i] * change[i]
        first = rise - descent
        if abs(first) <= LINE_TOLERANCE * descent or (first < 0.0 and step == longest):
            return step
        if first < 0.0:
            low = step
        else:
            high = step
        step = min(step - first / second, longest, 100.0 * step)
        if not low < step < high:
            step = 0.5 * (low + high)
    return low
