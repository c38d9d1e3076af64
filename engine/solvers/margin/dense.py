"""Dense linear algebra for compiled loops. A symmetric matrix is held in its lower triangle."""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from engine.solvers.compiling import compiled, inner

LOWER = ord("U")  # Fortran sees our matrices transposed
UNTRANSPOSED, TRANSPOSED, LEFT = ord("N"), ord("T"), ord("L")
PANEL = 256


def _routine(library: str, name: str, arguments: int) -> Any:
    """Link by name: numba cannot cache code that holds an address."""
    add_symbol(f"margin_{name}", get_cython_function_address(f"scipy.linalg.cython_{library}", name))
    return types.ExternalFunction(f"margin_{name}", types.void(*[types.voidptr] * arguments))


_dsyrk = _routine("blas", "dsyrk", 10)
_dtrsm = _routine("blas", "dtrsm", 11)
_dpotrf = _routine("lapack", "dpotrf", 5)


def _stack_pointer(_typing: Any, value: Any) -> Any:
    """A pointer to a copy of a scalar on the stack, as Fortran takes its arguments."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(cgutils.alloca_once_value(builder, arguments[0]), cgutils.voidptr_t)

    return types.voidptr(value), generate


_ref: Any = intrinsic(_stack_pointer)


@inner
def add_outer_products(matrix: np.ndarray, rows: np.ndarray, factor: float) -> None:
    """Add factor · rowsᵀ rows to `matrix`."""
    lower, plain = _ref(np.uint8(LOWER)), _ref(np.uint8(UNTRANSPOSED))
    size, count = _ref(np.int32(len(matrix))), _ref(np.int32(len(rows)))
    _dsyrk(lower, plain, size, count, _ref(factor), rows.ctypes, size, _ref(1.0), matrix.ctypes, size)


@compiled
def cholesky(matrix: np.ndarray, size: int, stop: np.ndarray) -> bool:
    """Factor the leading `size` rows and columns in place. False: they are not positive definite, or `stop` rose."""
    status = np.empty(1, np.int32)
    lower, plain = _ref(np.uint8(LOWER)), _ref(np.uint8(UNTRANSPOSED))
    left, turned = _ref(np.uint8(LEFT)), _ref(np.uint8(TRANSPOSED))
    stride, one = _ref(np.int32(matrix.shape[1])), _ref(1.0)
    for start in range(0, size, PANEL):
        end = min(start + PANEL, size)
        width, rest, corner = _ref(np.int32(end - start)), _ref(np.int32(size - end)), matrix[start, start:].ctypes
        _dpotrf(lower, width, corner, stride, status.ctypes)
        if status[0] != 0 or stop[0]:
            return False
        if end < size:
            below = matrix[end, start:].ctypes
            _dtrsm(left, lower, turned, plain, width, rest, one, corner, stride, below, stride)
            _dsyrk(lower, turned, rest, width, _ref(-1.0), below, stride, one, matrix[end, end:].ctypes, stride)
    return True


@inner
def cholesky_solve(factor: np.ndarray, vector: np.ndarray) -> None:
    """Overwrite `vector` with the solution of factor factorᵀ x = vector."""
    for i in range(len(vector)):
        total = 0.0
        for j in range(i):
            total += factor[i, j] * vector[j]
        vector[i] = (vector[i] - total) / factor[i, i]
    for i in range(len(vector) - 1, -1, -1):
        value = vector[i] = vector[i] / factor[i, i]
        for j in range(i):
            vector[j] -= value * factor[i, j]


@inner
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """Return the inner product over the length of `first`."""
    total = 0.0
    for j in range(len(first)):
        total += first[j] * second[j]
    return total


@inner
def total(values: np.ndarray) -> float:
    result = 0.0
    for j in range(len(values)):
        result += values[j]
    return result


@inner
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Slice assignment does the same, but takes seconds to compile."""
    for j in range(len(source)):
        target[j] = source[j]


@inner
def add_scaled(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    for j in range(len(source)):
        target[j] += factor * source[j]


@inner
def decide(x: np.ndarray, model: np.ndarray, decisions: np.ndarray) -> None:
    """Write x w + b into `decisions`, where `model` is w followed by b."""
    last = len(x) - 1
    # Four rows at a time, from far apart, keep four streams from memory going.
    quarter = last // 4 + 1
    for a in range(quarter):
        b, c, d = min(a + quarter, last), min(a + 2 * quarter, last), min(a + 3 * quarter, last)
        sum_a = sum_b = sum_c = sum_d = 0.0
        for j in range(x.shape[1]):
            sum_a += x[a, j] * model[j]
            sum_b += x[b, j] * model[j]
            sum_c += x[c, j] * model[j]
            sum_d += x[d, j] * model[j]
        decisions[a], decisions[b] = sum_a + model[-1], sum_b + model[-1]
        decisions[c], decisions[d] = sum_c + model[-1], sum_d + model[-1]


@inner
def sum_rows(x: np.ndarray, factors: np.ndarray, sums: np.ndarray) -> None:
    """Write xᵀ factors, followed by the sum of the factors, into `sums`."""
    used, count = np.empty(len(x), np.int64), 0
    for i in range(len(x)):
        used[count] = i
        count += factors[i] != 0.0
    sums.fill(0.0)
    quarter = count // 4
    for k in range(quarter):
        a, b, c, d = used[k], used[k + quarter], used[k + 2 * quarter], used[k + 3 * quarter]
        fa, fb, fc, fd = factors[a], factors[b], factors[c], factors[d]
        for j in range(x.shape[1]):
            sums[j] += fa * x[a, j] + fb * x[b, j] + fc * x[c, j] + fd * x[d, j]
    for k in range(4 * quarter, count):
        add_scaled(sums, factors[used[k]], x[used[k]])
    sums[-1] = total(factors)
