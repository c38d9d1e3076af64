"""The fastest ways found to get each curve and refit from other libraries, at their default tolerances.

They are spared what we are not: training scores, and a refit at every point of the grid.
"""

import multiprocessing
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product

import numpy as np
from joblib import cpu_count
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, enet_path
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from engine.solvers.coding import Coding
from tests.benchmarks.data import FOLDS
from tests.benchmarks.task import Solution, Task, l1_ratio

# (x, y, strengths, the second parameter) -> a solution for each strength
Solver = Callable[[np.ndarray, np.ndarray, np.ndarray, float | None], Iterator[Solution]]


class Peer(ABC):
    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def refit(self, point: int) -> Solution:
        """Fit all rows at one point."""

    @abstractmethod
    def cross_validate(self) -> np.ndarray:
        """Return the validation curve, after a refit at its best point."""

    @abstractmethod
    def close(self) -> None:
        """End any workers."""


class Search(Peer):
    """Deal the folds to a worker process for each core, and each strength too where fits share no work."""

    def __init__(self, solver: Solver, whole_paths: bool, task: Task) -> None:
        super().__init__(task)
        self.solver = solver
        count = len(task.strengths)
        spans = [slice(count)] if whole_paths else [slice(k, k + 1) for k in range(count)]
        self.units = list(product(range(FOLDS), task.seconds, spans))
        self.pool = multiprocessing.get_context("fork").Pool(cpu_count(), _start_worker, (solver, task))

    def refit(self, point: int) -> Solution:
        (x, y, _, _), (strength, second) = self.task.split(None), self.task.at(point)
        return next(self.solver(x, y, np.array([strength]), second))

    def cross_validate(self) -> np.ndarray:
        scores = self.pool.starmap(_score_unit, self.units, chunksize=1 + len(self.units) // 60)
        curve = np.concatenate(scores).reshape(FOLDS, -1).mean(axis=0)
        self.refit(int(curve.argmax()))
        return curve

    def close(self) -> None:
        self.pool.terminate()


_worker = {}


def _start_worker(solver: Solver, task: Task) -> None:
    threadpool_limits(1)
    _worker.update(solver=solver, task=task, split=lru_cache(1)(task.split))


def _score_unit(fold: int, second: float | None, span: slice) -> list[float]:
    task, (x, y, x_test, y_test) = _worker["task"], _worker["split"](fold)
    return [task.score(each, x_test, y_test) for each in _worker["solver"](x, y, task.strengths[span], second)]


def _linear_svc(penalty, loss, x, y, cs, _second):
    for c in cs:
        model = LinearSVC(C=c, penalty=penalty, loss=loss).fit(x, y)
        yield Solution(model.coef_, model.intercept_)


def _svc(kernel, x, y, cs, gamma):
    # With many features, one kernel matrix for all the values of C beats libsvm's own.
    def similarities(rows):
        return rows if kernel == "rbf" else rbf_kernel(rows, x, gamma=gamma)

    matrix, tests = similarities(x), {}

    def predict(model, rows):
        if id(rows) not in tests:
            tests[id(rows)] = similarities(rows)
        return model.predict(tests[id(rows)])

    for c in cs:
        model = SVC(C=c, kernel=kernel, gamma=gamma).fit(matrix, y)
        sign, sides = 1 if len(model.classes_) == 2 else -1, Coding(len(model.classes_), pairwise=True).sides
        duals = np.zeros((sides.shape[1], len(y)))
        for label, own_sides in enumerate(sides):
            own = y[model.support_] == label
            duals[np.ix_(own_sides != 0, model.support_[own])] = sign * model.dual_coef_[:, own]
        yield Solution(duals, sign * model.intercept_, partial(predict, model))


def _logistic(solver, x, y, cs, _second):
    """One against the rest, each warm-started along C as in LogisticRegressionCV. liblinear is for the L1 penalty."""
    sides = Coding(y.max() + 1).sides[y].T
    models = [LogisticRegression(solver=solver, l1_ratio=float(solver == "liblinear"), warm_start=True) for _ in sides]
    for c in cs:
        for model, side in zip(models, sides, strict=True):
            model.set_params(C=c).fit(x, side)
        yield Solution(np.vstack([model.coef_ for model in models]), np.hstack([model.intercept_ for model in models]))


def _least_squares(x, y, _strengths, _second):
    model = LinearRegression().fit(x, y)
    yield Solution(model.coef_, model.intercept_)


def _ridge(x, y, alphas, _second):
    for alpha in alphas:
        model = Ridge(alpha, fit_intercept=False).fit(x, y)
        yield Solution(np.atleast_2d(model.coef_), y.mean(axis=0))


def _coordinate_descent(x, y, alphas, second):
    """What LassoCV and ElasticNetCV run, with the Gram matrix shared by the targets."""
    x, centred = np.asfortranarray(x), np.ascontiguousarray((y - y.mean(axis=0)).T)
    gram = x.T @ x if len(x) > x.shape[1] else False
    settings = {"l1_ratio": l1_ratio(second), "alphas": alphas, "precompute": gram, "check_input": False}
    coef = np.array([enet_path(x, target, Xy=target @ x, **settings)[1] for target in centred])
    return (Solution(np.ascontiguousarray(coef[:, :, k]), y.mean(axis=0)) for k in range(len(alphas)))


def _celer(x, y, alphas, second):
    from celer import celer_path

    x, centred = np.asfortranarray(x), np.ascontiguousarray((y - y.mean(axis=0)).T)
    settings = {"l1_ratio": l1_ratio(second), "alphas": alphas, "tol": 1e-4, "prune": True}
    coef = np.array([celer_path(x, target, "lasso", **settings)[1] for target in centred])
    return (Solution(np.ascontiguousarray(coef[:, :, k]), y.mean(axis=0)) for k in range(len(alphas)))


def _skglm(x, y, alphas, second):
    from skglm import ElasticNet

    x, centred = np.asfortranarray(x), np.ascontiguousarray((y - y.mean(axis=0)).T)
    model = ElasticNet(l1_ratio=l1_ratio(second), fit_intercept=False)
    coef = np.array([model.path(x, target, alphas)[1] for target in centred])
    return (Solution(np.ascontiguousarray(coef[:, :, k]), y.mean(axis=0)) for k in range(len(alphas)))


def _ikpls(x, y, counts, _second):
    from ikpls.numpy import PLS

    algorithm = 2 if len(x) > 4 * x.shape[1] else 1
    model = PLS(algorithm, center_X=False, scale_X=False, scale_Y=False).fit(x, y, int(counts[-1]))
    return (Solution(model.B[int(count) - 1].T, y.mean(axis=0)) for count in counts)


class Himalaya(Peer):
    """It deals the folds itself, on data that is scaled once, and takes all cores through BLAS."""

    def _inputs(self) -> tuple[np.ndarray, np.ndarray, bool]:
        x, y, _, _ = self.task.split(None)
        return x, y - y.mean(axis=0), self.task.method == "kernel-ridge" or x.shape[1] > len(x)

    def refit(self, point: int) -> Solution:
        from himalaya.kernel_ridge import solve_kernel_ridge_eigenvalues
        from himalaya.ridge import solve_ridge_svd

        (x, y, dual), (alpha, gamma) = self._inputs(), self.task.at(point)
        coef = solve_kernel_ridge_eigenvalues(_kernel(x, gamma), y, alpha) if dual else solve_ridge_svd(x, y, alpha)
        return Solution(coef.T @ x if dual and gamma is None else coef.T, self.task.y.mean(axis=0))

    def cross_validate(self) -> np.ndarray:
        from himalaya.kernel_ridge import solve_kernel_ridge_cv_eigenvalues
        from himalaya.ridge import solve_ridge_cv_svd
        from himalaya.scoring import r2_score
        from sklearn.model_selection import PredefinedSplit

        (x, y, dual), task = self._inputs(), self.task
        solve = solve_kernel_ridge_cv_eigenvalues if dual else solve_ridge_cv_svd
        settings = {"cv": PredefinedSplit(task.folds), "score_func": r2_score, "local_alpha": False}
        fits = [
            solve(_kernel(x, gamma) if dual else x, y, task.strengths, n_alphas_batch=10, **settings)
            for gamma in task.seconds
        ]
        return np.array([scores.mean() for _, _, scores in fits])  # it returns only the curve's peak

    def close(self) -> None:
        """It has no workers."""


def _kernel(x: np.ndarray, gamma: float | None) -> np.ndarray:
    return x @ x.T if gamma is None else rbf_kernel(x, gamma=gamma)


def _paths(solver: Solver) -> Callable[[Task], Peer]:
    return partial(Search, solver, True)


def _compiled_paths(solver: Solver, task: Task) -> Peer:
    """Compile before the workers are forked, so that none of them is timed doing it."""
    x, y, _, _ = task.split(None)
    list(solver(x[:, :50], y[:, :1], task.strengths[-1:], task.seconds[0]))
    return Search(solver, True, task)


def _points(solver: Solver) -> Callable[[Task], Peer]:
    return partial(Search, solver, False)


def python_peers(task: Task) -> dict[str, Callable[[Task], Peer]]:
    """Return the candidates for a task by name."""
    rows, features = task.x.shape
    wide = features > rows
    match task.method:
        case "svm-l2" | "svm-l1":
            return {"LinearSVC": _points(partial(_linear_svc, task.method[-2:], "squared_hinge"))}
        case "hinge":
            return {"LinearSVC": _points(partial(_linear_svc, "l2", "hinge"))}
        case "svm-rbf":
            own = {"SVC": _points(partial(_svc, "rbf"))}
            return {"SVC (precomputed)": _paths(partial(_svc, "precomputed")), **own}
        case "logistic":
            solvers = ["lbfgs"] if wide else ["lbfgs", "newton-cholesky"]
            return {f"LogisticRegression ({solver})": _paths(partial(_logistic, solver)) for solver in solvers}
        case "logistic-l1":
            return {"LogisticRegression (liblinear)": _points(partial(_logistic, "liblinear"))}
        case "ols":
            return {"LinearRegression": _paths(_least_squares)}
        case "ridge":
            # himalaya builds a matrix of test rows by training rows for each alpha.
            himalaya = {"himalaya": Himalaya} if rows <= 5000 else {}
            return himalaya | ({} if wide and rows > 500 else {"Ridge": _points(_ridge)})
        case "kernel-ridge":
            return {"himalaya": Himalaya}
        case "lasso" | "elastic-net":
            working_sets = {"celer": _paths(_celer), "skglm": partial(_compiled_paths, _skglm)} if wide else {}
            return working_sets | {"enet_path": _paths(_coordinate_descent)}
        case "pls":
            return {"ikpls": _paths(_ikpls)}
    raise ValueError(f"No peer is known for {task.method}.")
