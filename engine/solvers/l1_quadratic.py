"""Minimise ½wᵀGw − cᵀw + λ‖w‖₁ for a positive semi-definite G, by active sets.

The non-zero weights are solved for exactly, through a Cholesky factor that follows them as they enter and leave.
"""

import math

import numpy as np

from engine.solvers import cholesky
from engine.solvers.compiling import inlined, inner

# Relative to G's diagonal. It only damps the steps, so the solution is that of G itself.
JITTER = 2e-14
# A bound on the error of a computed gradient, relative to the size of the terms in its sum.
ROUNDING = 1e-15
# The error is usually within this share of that bound. On nearly collinear columns it is worth a few more rounds.
USUAL_ROUNDING = 0.05
POLISHING_ROUNDS = 8
MAX_ADMITTED = 200  # between two looks at the stop flag
MAX_IDLE_ROUNDS = 60
QUICK_TO_FACTORIZE = 80  # members; an old factor would cost more in extra steps


@inlined
def solve_l1_quadratic(
    gram: np.ndarray, linear: np.ndarray, penalty: float, weights: np.ndarray, tolerance: float, stop_flag: np.ndarray
) -> bool:
    """Overwrite `weights` (p,), the warm start, with the minimiser for G = `gram` (p, p), c = `linear`, λ = `penalty`.

    Return whether every KKT condition holds within `tolerance` (in the units of c; 1e-7 λ is ample) or within
    rounding error. A raised `stop_flag` gives False. Arrays are C-ordered float64, and G is stored in full.
    """
    count = len(linear)
    for j in range(count):
        if gram[j, j] <= 0:
            weights[j] = 0.0
    slope, upper, members = np.empty(count), np.empty((count, count)), np.empty(count, np.int64)
    size = prepare(gram, linear, weights, slope, upper, members, 0.0, stop_flag)
    return settle(gram, linear, penalty, 0.0, weights, slope, upper, members, size, 0.0, tolerance, stop_flag)[0]


@inner
def prepare(
    gram: np.ndarray,
    linear: np.ndarray,
    weights: np.ndarray,
    slope: np.ndarray,
    upper: np.ndarray,
    members: np.ndarray,
    shift: float,
    stop_flag: np.ndarray,
) -> int:
    """Fill `slope`, `upper` and `members` as `settle` expects them for `weights`, and return the members' number."""
    size = len(members[:0])  # a literal 0 would compile the functions below twice
    for j in range(len(linear)):
        if weights[j] != 0:
            members[size] = j
            size += 1
    _factorize(gram, shift, upper, members, size, stop_flag)
    _update_slope(gram, linear, weights, members, size, slope)
    return size


@inner
def _update_slope(
    gram: np.ndarray, linear: np.ndarray, weights: np.ndarray, members: np.ndarray, size: int, slope: np.ndarray
) -> None:
    """Set `slope` to c − Gw, where w is zero outside `members[:size]`."""
    count = len(linear)
    for j in range(count):
        slope[j] = linear[j]
    whole = size - size % 4
    for i in range(0, whole, 4):
        a, b, c, d = members[i], members[i + 1], members[i + 2], members[i + 3]
        wa, wb, wc, wd = weights[a], weights[b], weights[c], weights[d]
        for j in range(count):
            slope[j] -= wa * gram[a, j] + wb * gram[b, j] + wc * gram[c, j] + wd * gram[d, j]
    for i in range(whole, size):
        a = members[i]
        wa = weights[a]
        for j in range(count):
            slope[j] -= wa * gram[a, j]


@inner
def _factorize(
    gram: np.ndarray, shift: float, upper: np.ndarray, members: np.ndarray, size: int, stop_flag: np.ndarray
) -> None:
    """Fill `upper` with the Cholesky factor of G + shift·I on `members[:size]`."""
    for i in range(size):
        for k in range(i + 1):
            upper[i, k] = gram[members[i], members[k]]
        upper[i, i] += shift
    cholesky.factorize(upper, size, JITTER, stop_flag)


@inner
def settle(
    gram: np.ndarray,
    linear: np.ndarray,
    l1: float,
    l2: float,
    weights: np.ndarray,
    slope: np.ndarray,
    upper: np.ndarray,
    members: np.ndarray,
    size: int,
    shift: float,
    tolerance: float,
    stop_flag: np.ndarray,
) -> tuple[bool, int, float]:
    """Minimise ½wᵀGw − cᵀw + l1‖w‖₁ + ½·l2‖w‖² by active sets. Return (converged, size, shift).

    On entry and on return `members[:size]` are the non-zero weights, `slope` is c − Gw, and `upper` is the factor of
    G + shift·I on the members, so one call starts the next along a path. A shift a little over l2 still gives
    good steps, which saves factorizing at each point.
    """
    count = len(linear)
    signs, solved, step, excess = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    idle, polished, last_error, last_size = 0, 0, math.inf, size
    for turn in range(200 + 20 * count):
        if stop_flag[0] or idle > MAX_IDLE_ROUNDS:
            break
        reach = 0.0
        for i in range(size):
            reach += math.sqrt(gram[members[i], members[i]]) * abs(weights[members[i]])
        error, worst = 0.0, 0.0  # the members' largest KKT error, and anyone's as a share of what rounding explains
        for i in range(size):
            j = members[i]
            signs[j] = math.copysign(1.0, weights[j])
            solved[i] = slope[j] - l2 * weights[j] - l1 * signs[j]
            error = max(error, abs(solved[i]))
            rounding = ROUNDING * (abs(linear[j]) + math.sqrt(gram[j, j]) * reach)
            worst = max(worst, (abs(solved[i]) - tolerance) / rounding)
        settled, waiting = worst <= USUAL_ROUNDING, False
        for j in range(count):
            excess[j] = 0.0
            if abs(slope[j]) > l1 + tolerance and weights[j] == 0 and gram[j, j] > 0:
                length = math.sqrt(gram[j, j])
                share = (abs(slope[j]) - l1 - tolerance) / (ROUNDING * (abs(linear[j]) + length * reach))
                if share > USUAL_ROUNDING:
                    excess[j], waiting, worst = (abs(slope[j]) - l1) / length, True, max(worst, share)
        polished += worst <= 1
        if worst <= USUAL_ROUNDING or (worst <= 1 and polished > POLISHING_ROUNDS):
            return math.isfinite(reach), size, shift

        slow = idle > 0 and error > last_error * min(0.3, size / 1500)
        if shift != l2 and (shift < l2 or slow or size < QUICK_TO_FACTORIZE):
            shift = l2
            _factorize(gram, shift, upper, members, size, stop_flag)
        cholesky.solve_lower(upper, size, solved)
        last_error, last_size = error, size
        # Moving the members first satisfies many of the others.
        if waiting and (turn > 0 or settled):
            size = _admit(gram, l1, shift, slope, excess, upper, members, size, signs, solved, tolerance)
        grown = size
        size = _advance(weights, upper, members, size, signs, solved, step, stop_flag)
        idle = idle + 1 if size == grown == last_size else 0
        _update_slope(gram, linear, weights, members, size, slope)
    return False, size, shift


@inner
def _admit(
    gram: np.ndarray,
    l1: float,
    shift: float,
    slope: np.ndarray,
    excess: np.ndarray,
    upper: np.ndarray,
    members: np.ndarray,
    size: int,
    signs: np.ndarray,
    solved: np.ndarray,
    tolerance: float,
) -> int:
    """Add the zero weights of greatest `excess` to the members, and extend `solved`, R⁻ᵀ times their gradient."""
    column, refused = np.empty(len(slope)), 0
    for _ in range(min(8 + size // 2, MAX_ADMITTED)):
        j = np.argmax(excess)
        if excess[j] == 0:
            break
        excess[j] = 0.0
        signs[j] = math.copysign(1.0, slope[j])
        members[size] = j
        for i in range(size):
            column[i] = gram[j, members[i]]
        cholesky.append(upper, size, column, gram[j, j] + shift, JITTER * gram[j, j])
        pull = slope[j] - l1 * signs[j]
        for i in range(size):
            pull -= column[i] * solved[i]
        if pull * signs[j] > tolerance / 2:
            solved[size] = pull / upper[size, size]
            size += 1
        else:  # those admitted before it already do its work
            refused += 1
            if refused == 4:
                break
    return size


@inner
def _advance(
    weights: np.ndarray,
    upper: np.ndarray,
    members: np.ndarray,
    size: int,
    signs: np.ndarray,
    solved: np.ndarray,
    step: np.ndarray,
    stop_flag: np.ndarray,
) -> int:
    """Move to the minimum for the members' signs, dropping each member that reaches zero on the way."""
    while not stop_flag[0]:
        cholesky.solve_upper(upper, size, solved, step)
        share, blocking = 1.0, size
        for i in range(size):
            j = members[i]
            if (weights[j] + share * step[i]) * signs[j] <= 0:
                share, blocking = (min(share, abs(weights[j] / step[i])) if weights[j] != 0 else 0.0), i
        for i in range(size):
            weights[members[i]] += share * step[i]
            solved[i] *= 1 - share
        if blocking == size:
            break
        weights[members[blocking]] = 0.0
        cholesky.remove(upper, size, blocking, solved)
        size -= 1
        for i in range(blocking, size):
            members[i] = members[i + 1]
    return size
