"""Similarities between rows."""

from dataclasses import dataclass

import numpy as np

from engine.solvers import lapack
from engine.solvers.path import blocks
from engine.solvers.stop import Stop

KERNELS = ("rbf", "linear", "polynomial")


@dataclass(frozen=True)
class Kernel:
    """rbf is exp(−γ‖x − x′‖²), linear is x·x′, and polynomial is (γ x·x′ + 1)³. Rows should be centred."""

    kind: str
    gamma: float = 1.0

    def __call__(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the similarities, shaped (rows of first, rows of second)."""
        return self._from_products(first @ second.T, np.vecdot(first, first), np.vecdot(second, second))

    def _from_products(self, values: np.ndarray, row_squares: np.ndarray, column_squares: np.ndarray) -> np.ndarray:
        if self.kind == "rbf":
            values -= row_squares[:, None] / 2
            values -= column_squares / 2
            values *= 2 * self.gamma
            # The floor keeps denormal numbers, which are slow, out of later products.
            np.exp(np.clip(values, -100, 0, out=values), out=values)
        elif self.kind == "polynomial":
            values *= self.gamma
            values += 1
            values *= values * values
        return values

    def gram(self, x: np.ndarray, stop: Stop) -> np.ndarray:
        """Return the similarities among the rows of x, with half the work and no large temporary."""
        matrix = lapack.gram(x, True, stop)
        squares = matrix.diagonal().copy()
        for start in range(0, len(x), 128):
            stop.check()
            rows = slice(start, start + 128)
            corner = matrix[rows, rows]
            corner += np.triu(corner, 1).T
            matrix[start:, rows] = self._from_products(matrix[rows, start:], squares[rows], squares[start:]).T
        return matrix

    def expand(self, x: np.ndarray, centres: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """Return Σ coefficient · k(x, centre), shaped (expansions, rows), for coefficients (expansions, centres)."""
        if self.kind == "linear":
            return np.linalg.multi_dot([coefficients, centres, x.T])
        if (
            x.shape[1] == 2
            and len(x) > 1000
            and (values := self._expand_in_plane(x, centres, coefficients)) is not None
        ):
            return values
        values = np.empty((len(coefficients), len(x)))
        for rows in blocks(len(x), 4 * len(centres)):
            values[:, rows] = coefficients @ self(x[rows], centres).T
        return values

    def _expand_in_plane(self, x: np.ndarray, centres: np.ndarray, coefficients: np.ndarray) -> np.ndarray | None:
        """Shortcuts that let a boundary picture follow a drag, or None where there is none."""
        if self.kind == "polynomial":
            return coefficients @ self._monomials(centres) @ self._monomials(x).T
        (across, column), (down, row) = (np.unique(axis, return_inverse=True) for axis in x.T)
        if len(across) * len(down) > len(x):
            return None
        # On a mesh, the Gaussian is a product of one for each axis.
        first, second = self(across[:, None], centres[:, :1]), self(down[:, None], centres[:, 1:])
        return np.array([((first * weights) @ second.T)[column, row] for weights in coefficients])

    def _monomials(self, x: np.ndarray) -> np.ndarray:
        terms = np.column_stack([np.sqrt(self.gamma) * x, np.ones(len(x))])
        return np.einsum("ri,rj,rk->rijk", terms, terms, terms).reshape(len(x), terms.shape[1] ** 3)
