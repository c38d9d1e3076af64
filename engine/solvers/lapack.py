"""BLAS and LAPACK without the GIL, which scipy.linalg holds, in steps short enough to cancel between."""

import ctypes
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from scipy.linalg import cython_blas, cython_lapack

from engine.solvers.stop import Stop

EPSILON = float(np.finfo(float).eps)
PANEL = 32
STEP_FLOPS = 4_000_000_000

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _routine(name: str) -> Callable[..., None]:
    capsule = cython_lapack.__pyx_capi__.get(name) or cython_blas.__pyx_capi__[name]
    return ctypes.CFUNCTYPE(None)(_capsule_pointer(capsule, _capsule_name(capsule)))


def _by_reference(value: str | int | float | np.ndarray) -> object:
    """The reference keeps its array alive."""
    return value.ctypes.data_as(ctypes.c_void_p) if isinstance(value, np.ndarray) else _constant(value)


@lru_cache(maxsize=1024, typed=True)
def _constant(value: str | int | float) -> object:
    """Shared between calls, as no routine writes to an argument that is not given as an array."""
    if isinstance(value, str):
        return value.encode()
    return ctypes.byref(ctypes.c_double(value) if isinstance(value, float) else ctypes.c_int(value))


def call(name: str, *arguments: str | int | float | np.ndarray) -> None:
    """Call a routine with its Fortran arguments. An array stands for the address of its first float64."""
    _routine(name)(*map(_by_reference, arguments))


def call_for_info(name: str, *arguments: str | int | float | np.ndarray) -> int:
    """Call a routine whose last argument is INFO, and return that."""
    info = np.zeros(1, dtype=np.intc)
    call(name, *arguments, info)
    return int(info[0])


def gram(x: np.ndarray, of_rows: bool, stop: Stop) -> np.ndarray:
    """Return X Xᵀ or XᵀX. Only the upper triangle is filled."""
    x = np.ascontiguousarray(x, dtype=float)
    size, length = x.shape if of_rows else x.shape[::-1]
    product = np.zeros((size, size))
    step = max(256, STEP_FLOPS // size**2)
    for start in range(0, length, step):
        stop.check()
        form, part = ("T", x[:, start:]) if of_rows else ("N", x[start:])
        call("dsyrk", "L", form, size, min(step, length - start), 1.0, part, x.shape[1], 1.0, product, size)
    return product


def triangularize(x: np.ndarray, y: np.ndarray, stop: Stop, first_row: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Return R and QᵀY of X = QR, taking in a block of rows at a time so that X is never copied whole.

    `first_row` fills one more row of X, whose Y is zero.
    """
    size, targets = x.shape[1], y.shape[1]
    triangle, rotated = np.zeros((size, size), order="F"), np.zeros((size, targets), order="F")
    triangle[0] = first_row
    panel = min(size, PANEL if size + targets > 200 else 8)
    reflectors, work = np.empty(panel * size), np.empty(panel * max(size, targets))
    step = int(np.clip(STEP_FLOPS // (size * (size + 2 * targets)), 64, 512))
    for start in range(0, len(x), step):
        stop.check()
        block, y_block = (np.array(part[start : start + step], dtype=float, order="F") for part in (x, y))
        rows = len(block)
        call_for_info("dtpqrt", rows, size, 0, panel, triangle, size, block, rows, reflectors, panel, work)
        factors = (block, rows, reflectors, panel)
        call_for_info("dtpmqrt", "L", "T", rows, targets, size, 0, panel, *factors, rotated, size, y_block, rows, work)
    return triangle, rotated


def reciprocal_condition(triangle: np.ndarray) -> float:
    """Estimate it in the 1-norm, for an upper triangle."""
    size, result = len(triangle), np.zeros(1)
    work = (np.empty(3 * size), np.empty(size, dtype=np.intc))
    call_for_info("dtrcon", "1", "U", "N", size, np.asfortranarray(triangle), size, result, *work)
    return float(result[0])


def solve_triangle(triangle: np.ndarray, right: np.ndarray, transposed: bool = False) -> np.ndarray:
    """Solve R Z = B or RᵀZ = B for an upper triangle R."""
    size, solution = len(triangle), np.array(right, order="F")
    form = "T" if transposed else "N"
    call("dtrsm", "L", "U", form, "N", *solution.shape, 1.0, np.asfortranarray(triangle), size, solution, size)
    return solution


def tridiagonalize(matrix: np.ndarray, stop: Stop) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Reduce a C-ordered symmetric matrix, given by its upper triangle, as dsytrd does.

    Returns the diagonal, the off-diagonal and the reflectors' factors. Reflector k is left in row k, after column k.
    """
    size = len(matrix)
    off_diagonal, factors, update = np.zeros(size), np.zeros(size), np.empty((PANEL, size))
    for start in range(0, size, PANEL):
        stop.check()
        left = size - start
        width, end = min(PANEL, left), start + PANEL
        call(
            "dlatrd",
            "L",
            left,
            width,
            matrix[start:, start:],
            size,
            off_diagonal[start:],
            factors[start:],
            update,
            size,
        )
        if end < size:
            panels = (matrix[start:, end:], size, update[:, PANEL:], size)
            call("dsyr2k", "L", "N", size - end, PANEL, -1.0, *panels, 1.0, matrix[end:, end:], size)
    return matrix.diagonal().copy(), off_diagonal[:-1], factors[:-1]


def cholesky(matrix: np.ndarray) -> np.ndarray | None:
    """Return R with RᵀR = A, from the upper triangle of A, or None where A is not positive definite."""
    triangle = np.asfortranarray(np.triu(matrix))
    return None if call_for_info("dpotrf", "U", len(triangle), triangle, len(triangle)) else triangle


def leading_eigenvector_of(matrix: np.ndarray) -> Callable[[], np.ndarray]:
    """Return a function that finds the unit eigenvector of the largest eigenvalue, as the symmetric matrix then is.

    On a small matrix, preparing the arguments takes longer than the routine, so they are prepared once.
    """
    size = len(matrix)
    found, info = np.zeros((2, 1), dtype=np.intc)
    copy, vector = np.empty((size, size)), np.ones(size)
    problem = ("V", "I", "L", size, copy, size, 0.0, 0.0, size, size, 0.0)
    work = (np.empty(40 * size), 40 * size, np.empty(5 * size, dtype=np.intc), np.empty(size, dtype=np.intc))
    arguments: tuple[str | int | float | np.ndarray, ...] = (*problem, found, np.empty(size), vector, size, *work, info)
    references = [_by_reference(argument) for argument in arguments]

    def find() -> np.ndarray:
        if size > 1:
            copy[:] = matrix
            _routine("dsyevx")(*references)
            if info[0] or found[0] != 1:  # bisection can miss among tied eigenvalues
                vector[:] = np.linalg.eigh(matrix).eigenvectors[:, -1]
        return vector

    return find
