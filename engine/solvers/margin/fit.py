"""Whole paths of linear classifiers: penalty(w) + C Σ weight · loss(sign · (x w + b)), with b unpenalized."""

from typing import Literal

import numpy as np

from engine.solvers.coding import Coding
from engine.solvers.margin.dense import compiled
from engine.solvers.margin.l2 import minimise_l2, workspace
from engine.solvers.margin.loss import Loss
from engine.solvers.margin.row_space import row_coordinates
from engine.solvers.path import LinearPath
from engine.solvers.stop import Stop

LossName = Literal["squared-hinge", "hinge", "logistic"]


@compiled
def _l2_path(work, loss, strengths, models, converged, stop):
    model = np.zeros(models.shape[1])
    decisions = np.zeros(len(work.x))
    for point in range(len(strengths)):
        converged[point] = minimise_l2(work, loss, 1.0 / strengths[point], model, decisions, stop)
        for j in range(len(model)):
            models[point, j] = model[j]


def fit_path(x, y, coding: Coding, weight, strengths, stop: Stop) -> LinearPath:
    expand = None
    if x.shape[1] > len(x):
        x, expand = row_coordinates(x)
    models = np.zeros((coding.outputs, len(strengths), x.shape[1] + 1))
    converged = np.zeros(models.shape[:2], bool)
    for output, sides in enumerate(coding.sides.T):
        rows = np.flatnonzero(sides[y])
        part = x if len(rows) == len(x) else x[rows]
        kernel = part @ part.T if len(part) < 4 * x.shape[1] else np.empty((0, 0))
        loss = Loss(False, sides[y[rows]], weight[rows], np.ones(len(rows)), 2.0, np.inf)
        _l2_path(workspace(part, kernel), loss, strengths, models[output], converged[output], stop.flag)
        stop.check()
    coef = models[..., :-1].transpose(1, 0, 2).reshape(-1, x.shape[1])
    if expand:
        coef = expand(coef)
    return LinearPath(coef.reshape(len(strengths), coding.outputs, -1), models[..., -1].T, converged.all(0), coding)
