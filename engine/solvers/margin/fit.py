"""Whole paths of linear classifiers: penalty(w) + C Σ weight · loss(sign · (x w + b)), with b unpenalized."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.solvers.coding import Coding
from engine.solvers.margin.grid import l1_start, l2_start
from engine.solvers.margin.hessian import empty_hessian, update_hessian
from engine.solvers.margin.hinge import hinge_path
from engine.solvers.margin.l1 import l1_path
from engine.solvers.margin.l2 import restart, workspace
from engine.solvers.margin.l2_path import l2_path
from engine.solvers.margin.loss import Loss, best_constant
from engine.solvers.margin.row_space import row_space, useful_kernel
from engine.solvers.margin.wide_paths import BasisPath, SparsePath
from engine.solvers.path import LinearPath, Path
from engine.solvers.stepping import with_stepping_stones
from engine.solvers.stop import Stop

Solution = tuple[np.ndarray, np.ndarray, np.ndarray]  # of one output: weights (points, features), intercepts, failures


@dataclass(frozen=True)
class Objective:
    """The penalty is ½‖w‖² or ‖w‖₁. The hinge goes only with the first."""

    loss: Literal["squared-hinge", "hinge", "logistic"]
    penalty: Literal["l2", "l1"]


@dataclass(frozen=True)
class _Task:
    objective: Objective
    visited: np.ndarray  # the values of C to solve for
    asked: np.ndarray  # where the path's points are among them
    stop: Stop


def fit_path(
    objective: Objective,
    x: np.ndarray,
    y: np.ndarray,
    coding: Coding,
    weight: np.ndarray,
    strengths: np.ndarray,
    stop: Stop,
) -> Path:
    """Fit centred `x` (rows, features) to class codes `y`, with a `weight` on each row, at each rising C."""
    start = l2_start(x) if objective.penalty == "l2" else l1_start(x, y, coding, weight)
    task = _Task(objective, *with_stepping_stones(strengths, start), stop)
    solve = _solve_pairs if coding.pairwise and coding.outputs > 1 else _solve_all_rows
    rows, features = x.shape
    if features <= rows:
        return _dense(solve(task, x, None, coding.sides.T, y, weight), len(strengths), features, coding)
    if objective.penalty == "l1":
        return _sparse(solve(task, x, None, coding.sides.T, y, weight), features, coding)
    space = row_space(x, stop)
    path = _dense(solve(task, space.x, space.kernel, coding.sides.T, y, weight), len(strengths), rows, coding)
    if path.intercept.size > rows:
        return BasisPath(path, space.restore(np.eye(rows)))
    return replace(path, coef=space.restore(path.coef.reshape(-1, rows)).reshape(*path.intercept.shape, features))


def _solve_all_rows(
    task: _Task, x: np.ndarray, kernel: np.ndarray | None, sides: np.ndarray, y: np.ndarray, weight: np.ndarray
) -> Iterator[Solution]:
    """Solve the two-way problems `sides` (outputs, classes), in each of which every row takes part."""
    objective, flag = task.objective, task.stop.flag
    if objective.penalty == "l1":
        column_norms = np.sqrt(np.einsum("ij,ij->j", x, x))
    else:
        work = workspace(x, useful_kernel(x, task.stop) if kernel is None else kernel)
    # At w = 0 every output has the same Hessian, up to a factor.
    shares_start = (
        objective.penalty == "l2" and objective.loss != "hinge" and len(sides) > 1 and len(x) > 2 * x.shape[1]
    )
    if shares_start:
        start = empty_hessian(*x.shape)
        update_hessian(start, x, weight, flag)
    for side in sides:
        loss = Loss(objective.loss == "logistic", side[y], weight, np.ones(len(y)), 2.0, np.inf)
        models, failed = np.zeros((len(task.visited), x.shape[1] + 1)), np.zeros(len(task.visited), dtype=bool)
        models[0, -1] = best_constant(loss)
        if shares_start:
            restart(work, start, 0.25 / math.cosh(models[0, -1] / 2) ** 2 if loss.logistic else loss.stiffness)
        if objective.penalty == "l1":
            l1_path(x, column_norms, loss, task.visited, models, failed, flag)
        elif objective.loss == "hinge":
            hinge_path(work, loss, task.visited, models, failed, flag)
        else:
            l2_path(work, loss, task.visited, models, failed, flag)
        task.stop.check()
        yield models[task.asked, :-1], models[task.asked, -1], failed[task.asked]


def _solve_pairs(
    task: _Task, x: np.ndarray, _kernel: np.ndarray | None, sides: np.ndarray, y: np.ndarray, weight: np.ndarray
) -> Iterator[Solution]:
    """Solve each of `sides` on the rows of its two classes."""
    for side in sides:
        rows = np.flatnonzero(side[y])
        part = x[rows]
        # Taking off a row first leaves a column that is constant in this pair at exactly zero.
        part -= x[rows[0]]
        mean = part.mean(axis=0)
        part -= mean
        if task.objective.penalty == "l2" and part.shape[1] > len(part):
            space = row_space(part, task.stop)
            [(coef, intercept, failed)] = _solve_all_rows(
                task, space.x, space.kernel, side[None], y[rows], weight[rows]
            )
            coef = space.restore(coef)
        else:
            [(coef, intercept, failed)] = _solve_all_rows(task, part, None, side[None], y[rows], weight[rows])
        yield coef, intercept - coef @ (mean + x[rows[0]]), failed


def _dense(solutions: Iterator[Solution], points: int, features: int, coding: Coding) -> LinearPath:
    coef, intercept = np.empty((points, coding.outputs, features)), np.empty((points, coding.outputs))
    converged = np.ones(points, dtype=bool)
    for output, solution in enumerate(solutions):
        coef[:, output], intercept[:, output], failed = solution
        converged &= ~failed
    return LinearPath(coef, intercept, converged, coding)


def _sparse(solutions: Iterator[Solution], features: int, coding: Coding) -> SparsePath:
    used, coefs, intercepts, failures = [], [], [], []
    for coef, intercept, failed in solutions:
        used.append(np.flatnonzero(coef.any(axis=0)))
        coefs.append(coef[:, used[-1]])
        intercepts.append(intercept)
        failures.append(failed)
    return SparsePath(features, used, coefs, np.stack(intercepts, axis=1), ~np.any(failures, axis=0), coding)
