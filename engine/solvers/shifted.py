"""Solving (A + αI) z = b for many α and many b, from one reduction A = Q M Qᵀ of a symmetric matrix.

Right-hand sides and solutions are rows, and are in the coordinates of Q.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.solvers import lapack
from engine.solvers.compiling import compiled
from engine.solvers.moments import CANCELLATION, column_squares
from engine.solvers.path import blocks
from engine.solvers.stop import Stop

REFLECTORS_AT_ONCE = 128
TEMPORARIES = 4  # alive at once while scoring, so they share one block's room
LARGEST_FACTOR = 4000  # a Cholesky factorization cannot be cancelled, and this one takes under a second
TIED_EIGENVALUES = 1e-5  # the relative gap at which rounding and approximation cost the same, about 1e-10


class Reduction(ABC):
    @abstractmethod
    def rotate(self, rows: np.ndarray) -> np.ndarray:
        """Return rows Q."""

    @abstractmethod
    def rotate_back(self, rows: np.ndarray) -> np.ndarray:
        """Return rows Qᵀ."""

    @abstractmethod
    def solve(self, sides: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        """Return z, shaped (alphas, sides, size)."""

    def products(self, sides: np.ndarray, alphas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return b·z and z·z, each (alphas, sides)."""
        with_sides, squares = np.empty((2, len(alphas), len(sides)))
        for part in blocks(len(alphas), TEMPORARIES * sides.size):
            solutions = self.solve(sides, alphas[part])
            with_sides[part], squares[part] = np.vecdot(solutions, sides), np.vecdot(solutions, solutions)
        return with_sides, squares

    def apply(self, design: np.ndarray, sides: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        """Return design·z, shaped (alphas, sides, rows of the design)."""
        values = np.empty((len(alphas), len(sides), len(design)))
        for part in blocks(len(alphas), TEMPORARIES * sides.size):
            solutions = self.solve(sides, alphas[part])
            count = len(solutions) * len(sides)
            np.matmul(solutions.reshape(count, -1), design.T, out=values[part].reshape(count, -1))
        return values

    def squared_errors(
        self, design: np.ndarray, y: np.ndarray, sides: np.ndarray, alphas: np.ndarray, stop: Stop
    ) -> np.ndarray:
        """Return ‖y − design·z‖², shaped (alphas, sides), where y has a column for each side."""
        sums = []
        for part in blocks(len(sides), TEMPORARIES * len(alphas) * len(design)):
            stop.check()
            errors = self.apply(design, sides[part], alphas)
            errors -= y.T[part]
            sums.append(np.vecdot(errors, errors))
        return np.hstack(sums)


@dataclass
class Diagonal(Reduction):
    """Eigenvalues and eigenvectors. Directions that take no part in any solution may be left out."""

    values: np.ndarray
    vectors: np.ndarray

    def rotate(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.vectors

    def rotate_back(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.vectors.T

    def exceeds(self, bound: float) -> bool:
        """Whether every eigenvalue is above `bound`."""
        return bool(np.all(self.values > bound))

    def _inverses(self, alphas: np.ndarray) -> np.ndarray:
        return 1 / (self.values + alphas[:, None])

    def solve(self, sides: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        return self._inverses(alphas)[:, None] * sides

    def products(self, sides: np.ndarray, alphas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inverses, squares = self._inverses(alphas), sides.T**2
        return inverses @ squares, inverses**2 @ squares

    def squared_errors(
        self, design: np.ndarray, y: np.ndarray, sides: np.ndarray, alphas: np.ndarray, stop: Stop
    ) -> np.ndarray:
        if len(alphas) * len(sides) >= len(self.values):
            y_squares = column_squares(y)
            errors = y_squares - self.explained(design.T @ design, y.T @ design, sides, alphas)
            if np.all(errors >= CANCELLATION * y_squares):
                return errors
        return super().squared_errors(design, y, sides, alphas, stop)

    def explained(self, overlaps: np.ndarray, cross: np.ndarray, sides: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        """Return ‖y‖² − ‖y − Dz‖², shaped (alphas, sides), from a design's `overlaps` DᵀD and `cross` YᵀD.

        With d = 1 / (λ + α), dᵢdⱼ = (dᵢ − dⱼ) / (λⱼ − λᵢ), so one matrix product serves every α.
        """
        gaps = self.values[:, None] - self.values
        tied = np.abs(gaps) <= TIED_EIGENVALUES * (np.abs(self.values) + alphas.min() * TIED_EIGENVALUES)
        tied |= tied.T
        linear = 2 * sides * (sides @ (overlaps / np.where(tied, np.inf, gaps)) - cross)
        quadratic = sides * (sides @ (overlaps * tied))
        inverses = self._inverses(alphas)
        return -(inverses @ linear.T + inverses**2 @ quadratic.T)


class Tridiagonal(Reduction):
    """The first third of the work of finding eigenvectors, and a part that can be cancelled."""

    def __init__(self, matrix: np.ndarray, stop: Stop) -> None:
        self._diagonal, self._off_diagonal, factors = lapack.tridiagonalize(matrix, stop)
        # A run of reflectors, the rows of V, is I − VᵀTV, where T⁻¹ is the upper triangle of VVᵀ with 1 / τ on it.
        self._runs = []
        for start in range(0, len(factors), REFLECTORS_AT_ONCE):
            run = factors[start : start + REFLECTORS_AT_ONCE]
            reflectors = np.triu(matrix[start : start + len(run), start + 1 :])
            mixing = np.linalg.solve(
                np.eye(len(run)) + run[:, None] * np.triu(reflectors @ reflectors.T, 1), np.diag(run)
            )
            self._runs.append((start + 1, reflectors, mixing))

    def _reflect(self, rows: np.ndarray, back: bool) -> np.ndarray:
        rows = np.array(rows, order="C")
        count, size = rows.shape
        for start, reflectors, mixing in reversed(self._runs) if back else self._runs:
            amounts = rows[:, start:] @ reflectors.T @ (mixing.T if back else mixing)
            width, length = reflectors.shape
            factors = (reflectors, length, amounts, width)
            lapack.call("dgemm", "N", "N", length, count, width, -1.0, *factors, 1.0, rows[:, start:], size)
        return rows

    def rotate(self, rows: np.ndarray) -> np.ndarray:
        return self._reflect(rows, back=False)

    def rotate_back(self, rows: np.ndarray) -> np.ndarray:
        return self._reflect(rows, back=True)

    def exceeds(self, bound: float) -> bool:
        """Whether every eigenvalue is above `bound`."""
        return _solve_tridiagonal(self._diagonal - bound, self._off_diagonal, np.empty((0, len(self._diagonal))))

    def solve(self, sides: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        solutions = np.empty((len(alphas), *sides.shape))
        for alpha, solution in zip(alphas, solutions, strict=True):
            solution[:] = sides
            if not _solve_tridiagonal(self._diagonal + alpha, self._off_diagonal, solution):
                raise np.linalg.LinAlgError("The shifted matrix is not positive definite.")
        return solutions

    def apply(self, design: np.ndarray, sides: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        """On a fine grid most solutions are mixtures of the others, which halves the products with the design."""
        if len(alphas) < 16 or len(sides) < 8:
            return super().apply(design, sides, alphas)
        weakest = alphas.min()
        low = high = np.abs(self._diagonal).max() + 2 * np.abs(self._off_diagonal).max() + weakest
        while low > lapack.EPSILON * high and not self.exceeds(low - weakest):
            low /= 2
        nodes, mixtures = _interpolate_shifts(alphas - weakest, low, high)
        return np.tensordot(mixtures, super().apply(design, sides, alphas[nodes]), axes=1)


@compiled
def _solve_tridiagonal(diagonal: np.ndarray, off_diagonal: np.ndarray, sides: np.ndarray) -> bool:
    """Overwrite each row of `sides` with its solution. False: the matrix is not positive definite.

    Each step waits for the one before, so this takes four sides at a time where LAPACK's dptsv takes one.
    """
    size, last = len(diagonal), len(sides) - 1
    ratios, inverses = np.zeros(size + 1), np.empty(size)
    for i in range(size):
        pivot = diagonal[i] - ratios[i] * off_diagonal[i - 1] if i else diagonal[0]
        if not pivot > 0:
            return False
        inverses[i] = 1 / pivot
        if i + 1 < size:
            ratios[i + 1] = off_diagonal[i] / pivot
    for first in range(0, len(sides), 4):
        p, q, r, s = sides[first], sides[min(first + 1, last)], sides[min(first + 2, last)], sides[min(first + 3, last)]
        a = b = c = d = 0.0
        for i in range(size):
            ratio = ratios[i]
            a, b, c, d = p[i] - ratio * a, q[i] - ratio * b, r[i] - ratio * c, s[i] - ratio * d
            p[i], q[i], r[i], s[i] = a, b, c, d
        for i in range(size - 1, -1, -1):
            ratio, inverse = ratios[i + 1], inverses[i]
            a, b = p[i] * inverse - ratio * a, q[i] * inverse - ratio * b
            c, d = r[i] * inverse - ratio * c, s[i] * inverse - ratio * d
            p[i], q[i], r[i], s[i] = a, b, c, d
    return True


def _interpolate_shifts(alphas: np.ndarray, low: float, high: float) -> tuple[list[int], np.ndarray]:
    """Return nodes k and mixtures c with 1 / (λ + α) = Σ cₖ(α) / (λ + αₖ), to ten digits for λ from low to high.

    With a pole at each −λₖ, the relative error is Π (α − αₖ) / (α + λₖ) · Π (λ − λₖ) / (λ + αₖ). Each node and pole
    goes where its product is largest.
    """
    values = np.geomspace(low, high, 1000)
    in_alpha, in_value, nodes, poles = np.ones(len(alphas)), np.ones(len(values)), [], []
    while in_alpha.max() * in_value.max() > 1e-10:
        nodes.append(int(in_alpha.argmax()))
        poles.append(values[in_value.argmax()])
        in_alpha *= np.abs(alphas - alphas[nodes[-1]]) / (alphas + poles[-1])
        in_value *= np.abs(values - poles[-1]) / (values + alphas[nodes[-1]])
    mixtures, at_nodes = np.ones((len(alphas), len(nodes))), alphas[nodes]
    for k, pole in enumerate(poles):
        others = np.arange(len(nodes)) != k
        mixtures *= (at_nodes + pole) / (alphas[:, None] + pole)
        mixtures[:, others] *= (alphas[:, None] - at_nodes[k]) / (at_nodes[others] - at_nodes[k])
    return nodes, mixtures


@dataclass
class Factored(Reduction):
    """The Cholesky factor of A + αI, which serves that α alone. Nothing is rotated."""

    lower: np.ndarray  # Fortran-ordered; entries above the diagonal mean nothing

    def rotate(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def rotate_back(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def solve(self, sides: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        size, solutions = len(self.lower), np.empty((len(alphas), *sides.shape))
        solutions[:] = sides
        lapack.call_for_info("dpotrs", "L", size, len(alphas) * len(sides), self.lower, size, solutions, size)
        return solutions


def factor(matrix: np.ndarray, alpha: float) -> Factored | None:
    """Return None where the symmetric matrix is too large, or is not positive definite once shifted."""
    if (size := len(matrix)) > LARGEST_FACTOR:
        return None
    lower = matrix.copy().T
    np.fill_diagonal(lower, matrix.diagonal() + alpha)
    return None if lapack.call_for_info("dpotrf", "L", size, lower, size) else Factored(lower)


def prefers_eigenvectors(size: int, sides: int) -> bool:
    """They repay their cost on small matrices and for many sides, but finding them cannot be cancelled."""
    return size <= 400 or size <= min(2 * sides, 2100)


def reduce(matrix: np.ndarray, sides: int, stop: Stop) -> Diagonal | Tridiagonal:
    """Reduce the C-ordered symmetric matrix whose upper triangle is given. It may be overwritten."""
    if prefers_eigenvectors(len(matrix), sides):
        return Diagonal(*np.linalg.eigh(matrix, "U"))
    return Tridiagonal(matrix, stop)
