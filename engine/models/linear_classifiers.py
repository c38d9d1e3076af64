"""The linear SVMs and logistic regression."""

from collections.abc import Mapping

import numpy as np

from engine.models.class_options import CLASS_WEIGHT, MULTICLASS, coding_of, row_weights
from engine.models.declaration import Cost, Model, Parameter, Problem, Size, decades
from engine.solvers.margin.fit import fit_path
from engine.solvers.margin.grid import l2_range
from engine.solvers.path import Path
from engine.solvers.stop import Stop


def _fit(problem: Problem, strengths: np.ndarray, _second: float | None, stop: Stop) -> Path:
    return fit_path(problem.x, problem.y, coding_of(problem), row_weights(problem), strengths.astype(float), stop)


def _cost(size: Size, options: Mapping[str, str]) -> Cost:
    rank = min(size.rows, size.features)
    fits = size.outputs * size.points
    return Cost(fits * 3e-9 * size.rows * rank, 8 * (fits * size.features + 4 * rank**2))


SVM_L2 = Model(
    name="svm-l2",
    label="L2 SVM",
    help="A linear classifier with a wide margin. It keeps every feature and shrinks the weights.",
    tasks=("classes",),
    fit=_fit,
    cost=_cost,
    strength=Parameter(
        "C",
        "C",
        "How much training errors count. A low C gives small weights, and a high C fits the training rows closely.",
        lambda problem: decades(*l2_range(problem.x), 2),
        penalty_grows=False,
    ),
    options=(MULTICLASS, CLASS_WEIGHT),
    traits=("margin",),
)
