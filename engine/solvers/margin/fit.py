"""Whole paths of linear classifiers: penalty(w) + C Σ weight · loss(sign · (x w + b)), with b unpenalized."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.solvers.coding import Coding
from engine.solvers.margin.grid import l1_start, l2_start
from engine.solvers.margin.hinge import hinge_path
from engine.solvers.margin.l1 import l1_path
from engine.solvers.margin.l2 import workspace
from engine.solvers.margin.l2_path import l2_path
from engine.solvers.margin.loss import Loss, best_constant
from engine.solvers.margin.row_space import coordinates
from engine.solvers.path import LinearPath
from engine.solvers.stop import Stop

# Newton's method is quick from a nearby optimum, so greater leaps in C are made in several steps.
LONGEST_LEAP = 10.5


@dataclass(frozen=True)
class Objective:
    """The penalty is ½‖w‖² or ‖w‖₁. The hinge goes only with the first."""

    loss: Literal["squared-hinge", "hinge", "logistic"]
    penalty: Literal["l2", "l1"]


def fit_path(
    objective: Objective,
    x: np.ndarray,
    y: np.ndarray,
    coding: Coding,
    weight: np.ndarray,
    strengths: np.ndarray,
    stop: Stop,
) -> LinearPath:
    """Fit centred `x` (rows, features) to class codes `y`, with a `weight` on each row, at each rising C."""
    start = l2_start(x) if objective.penalty == "l2" else l1_start(x, y, coding, weight)
    visited, asked = _with_stepping_stones(strengths, start)
    if coding.outputs > 1 and coding.pairwise:
        return _fit_pairs(objective, x, y, coding, weight, visited, asked, stop)
    coef, intercept, converged = _fit_outputs(objective, x, coding.sides.T, y, weight, visited, asked, stop)
    return LinearPath(coef, intercept, converged, coding)


def _with_stepping_stones(strengths: np.ndarray, start: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of C to visit, and where `strengths` are among them. Up to `start`, any C is easy."""
    visited, asked = [], []
    for strength in strengths:
        leaps = math.ceil(math.log(strength / start, LONGEST_LEAP))
        visited += [start * (strength / start) ** (leap / leaps) for leap in range(1, leaps)]
        asked.append(len(visited))
        visited.append(strength)
        start = max(start, strength)
    return np.array(visited, dtype=float), np.array(asked)


def _fit_outputs(
    objective: Objective,
    x: np.ndarray,
    sides: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    visited: np.ndarray,
    asked: np.ndarray,
    stop: Stop,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit the two-way problems `sides` (outputs, classes), which all use every row. Return a LinearPath's arrays."""
    if objective.penalty == "l2":
        space = coordinates(x, stop)
        x, work = space.x, workspace(space.x, space.kernel)
    else:
        column_norms = np.sqrt(np.einsum("ij,ij->j", x, x))
    coef = np.empty((len(asked), len(sides), x.shape[1]))
    intercept, failed = np.empty(coef.shape[:2]), np.zeros((len(sides), len(visited)), dtype=bool)
    for output, side in enumerate(sides):
        loss = Loss(objective.loss == "logistic", side[y], weight, np.ones(len(y)), 2.0, np.inf)
        models = np.zeros((len(visited), x.shape[1] + 1))
        models[0, -1] = best_constant(loss)
        if objective.penalty == "l1":
            l1_path(x, column_norms, loss, visited, models, failed[output], stop.flag)
        else:
            solve = hinge_path if objective.loss == "hinge" else l2_path
            solve(work, loss, visited, models, failed[output], stop.flag)
        stop.check()
        coef[:, output], intercept[:, output] = models[asked, :-1], models[asked, -1]
    if objective.penalty == "l2":
        coef = space.restore(coef.reshape(-1, x.shape[1])).reshape(*intercept.shape, -1)
    return coef, intercept, ~failed.any(axis=0)[asked]


def _fit_pairs(
    objective: Objective,
    x: np.ndarray,
    y: np.ndarray,
    coding: Coding,
    weight: np.ndarray,
    visited: np.ndarray,
    asked: np.ndarray,
    stop: Stop,
) -> LinearPath:
    coef = np.empty((len(asked), coding.outputs, x.shape[1]))
    intercept, converged = np.empty(coef.shape[:2]), np.ones(len(asked), dtype=bool)
    for output, side in enumerate(coding.sides.T):
        rows = np.flatnonzero(side[y])
        part = x[rows]
        # Taking off a row first leaves a column that is constant in this pair at exactly zero.
        part -= x[rows[0]]
        mean = part.mean(axis=0)
        part -= mean
        w, b, passed = _fit_outputs(objective, part, side[None], y[rows], weight[rows], visited, asked, stop)
        coef[:, output], intercept[:, output] = w[:, 0], b[:, 0] - w[:, 0] @ (mean + x[rows[0]])
        converged &= passed
    return LinearPath(coef, intercept, converged, coding)
