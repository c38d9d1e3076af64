"""Least squares, plain and with a ridge penalty."""

import math
from collections.abc import Mapping

import numpy as np

from engine.models.declaration import Cost, Model, Parameter, Problem, Size, decades
from engine.solvers.least_squares import least_squares
from engine.solvers.ridge import gram_eigenvalue_range, ridge_path
from engine.solvers.shifted import prefers_eigenvectors


def alphas_around(smallest: float, largest: float) -> np.ndarray:
    """Return about 50 values, from where no eigenvalue is shrunk by 0.01% to where all are by 99%."""
    low, high = smallest / 1e4, largest * 100
    return decades(low, high, steps_per_decade=min(10, max(2, round(48 / math.log10(high / low)))))


def default_alphas(problem: Problem) -> np.ndarray:
    return alphas_around(*gram_eigenvalue_range(problem.x))


def shifted_cost(size: Size, order: int) -> Cost:
    """Forecast building, reducing and scoring a Gram or kernel matrix with `order` rows."""
    building = 1.5 * size.rows * size.features * order + 5 * size.rows * order * size.outputs
    scoring = (
        size.points * size.outputs * order * (4 if prefers_eigenvectors(order, size.outputs) else size.rows / 4 + 400)
    )
    values = 2 * order**2 + (size.rows + 3 * order) * size.outputs
    return Cost(
        seconds=1e-3 + (building + 2.2 * order**3 + scoring) / 35e9 + 5e-9 * size.rows * size.features,
        bytes=8 * values + 6e7,
    )


def ridge_cost(size: Size, options: Mapping[str, str]) -> Cost:
    return shifted_cost(size, min(size.rows, size.features))


def _ols_cost(size: Size, options: Mapping[str, str]) -> Cost:
    order = min(size.rows, size.features)
    flops = 2 * size.rows * size.features * (order + 3 * size.outputs)
    return Cost(seconds=1e-3 + flops / 20e9, bytes=8 * (3 * order**2 + 2 * (size.rows + size.features) * size.outputs))


ALPHA = Parameter("alpha", "α", "The strength of the penalty. Larger values give smaller weights.", default_alphas)

OLS = Model(
    name="ols",
    label="OLS",
    help="Ordinary least squares, with no penalty. Where many solutions fit equally well, it takes the smallest.",
    tasks=("numbers",),
    fit=lambda problem, _strengths, _second, stop: least_squares(problem.x, problem.y, stop),
    cost=_ols_cost,
)

RIDGE = Model(
    name="ridge",
    label="Ridge",
    help="Least squares with a penalty on the squared weights, which shrinks them all and sets none to zero.",
    tasks=("numbers",),
    fit=lambda problem, alphas, _second, stop: ridge_path(problem.x, problem.y, alphas, stop),
    cost=ridge_cost,
    strength=ALPHA,
    traits=("separate-targets",),
)
