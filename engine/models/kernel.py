"""Models that see the rows only through their similarities."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.models.declaration import Cost, Model, Option, Parameter, Problem, Size
from engine.models.ridge import ALPHA, alphas_around, default_alphas, ridge_cost, shifted_cost
from engine.solvers.kernel_ridge import kernel_ridge_path
from engine.solvers.kernels import KERNELS, Kernel
from engine.solvers.path import Path
from engine.solvers.ridge import spread_sample
from engine.solvers.stop import Stop

KERNEL = Option(
    "kernel",
    "Kernel",
    "How the similarity of two rows is measured. RBF is exp(−γ‖x − x′‖²), linear is x·x′, "
    "and polynomial is (γ x·x′ + 1)³.",
    KERNELS,
)


def kernel_of(options: Mapping[str, str], gamma: float | None) -> Kernel:
    """Return the kernel that a model with these options uses."""
    return Kernel(options[KERNEL.name], 1.0 if gamma is None else gamma)


def _mean_square(x: np.ndarray) -> float:
    """Return the mean squared length of a row. scikit-learn's gamma="scale" is its inverse."""
    return float(np.vdot(x, x)) / len(x) or 1.0


def _default_gammas(problem: Problem) -> np.ndarray:
    """From a nearly linear kernel to one that reaches about the nearest twentieth of the rows."""
    kind = problem.options[KERNEL.name]
    if kind == "linear":
        return np.empty(0)
    spread = near = _mean_square(problem.x)
    if kind == "rbf":
        sample = problem.x[spread_sample(len(problem.x))]
        products = sample @ sample.T
        distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
        apart = distances[distances > 1e-9 * spread]
        if apart.size:
            near = np.clip(np.quantile(apart, 0.05), spread / 100, spread)
    return np.array([float(f"{gamma:.2g}") for gamma in np.geomspace(0.1 / spread, 1 / near, 3)])


GAMMA = Parameter(
    "gamma", "γ", "How quickly similarity falls with distance. Larger values give a more bent model.", _default_gammas
)


def _typical_similarity(problem: Problem) -> float:
    """Return about the mean of the kernel's diagonal, at the largest default gamma."""
    kind, spread = problem.options[KERNEL.name], _mean_square(problem.x)
    if kind == "polynomial":
        return float(np.mean((np.vecdot(problem.x, problem.x) / spread + 1) ** 3))
    return spread if kind == "linear" else 1.0


def _default_alphas(problem: Problem) -> np.ndarray:
    if problem.options[KERNEL.name] == "linear":
        return default_alphas(problem)
    trace = len(problem.x) * _typical_similarity(problem)
    return alphas_around(1e-8 * trace, trace)


def _fit_ridge(problem: Problem, alphas: np.ndarray, gamma: float | None, stop: Stop) -> Path:
    return kernel_ridge_path(problem.x, problem.y, alphas, kernel_of(problem.options, gamma), stop)


def _ridge_cost(size: Size, options: Mapping[str, str]) -> Cost:
    return ridge_cost(size, options) if options[KERNEL.name] == "linear" else shifted_cost(size, size.rows)


KERNEL_RIDGE = Model(
    name="kernel-ridge",
    label="Kernel ridge",
    help="Ridge regression on the similarities between rows, so that it can follow curved relations.",
    tasks=("numbers",),
    fit=_fit_ridge,
    cost=_ridge_cost,
    strength=replace(ALPHA, default=_default_alphas),
    second=GAMMA,
    options=(KERNEL,),
    traits=("kernel", "separate-targets"),
)
