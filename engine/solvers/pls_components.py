"""PLS components, by the improved kernel algorithm of Dayal and MacGregor, which deflates only YᵀX."""

import math

import numpy as np
from scipy.sparse.linalg import eigsh

from engine.solvers import lapack
from engine.solvers.compiling import compiled
from engine.solvers.margin.dense import add_scaled, dot
from engine.solvers.stop import Stop

DENSE_EIGENPROBLEM = 300


def components(
    x: np.ndarray, y: np.ndarray, wanted: int, x_noise: np.ndarray, stop: Stop
) -> tuple[np.ndarray, np.ndarray]:
    """Return W, R and P stacked as (3, components, features), and T as (components, rows).

    `x_noise` is the length of the error that each column of X may carry.
    """
    if y.shape[1] > len(y):
        y = lapack.triangularize(y.T, np.empty((y.shape[1], 0)), stop)[0].T  # only YYᵀ matters
    x, y = np.ascontiguousarray(x), np.ascontiguousarray(y)
    noise = 8 * lapack.EPSILON * float(np.linalg.norm(x) * np.linalg.norm(y))
    cross = y.T @ x
    gram = cross @ cross.T
    leading = lapack.leading_eigenvector_of(gram)
    trace = fresh_trace = float(gram.trace())
    vectors, scores = np.zeros((3, wanted, x.shape[1])), np.zeros((wanted, len(x)))
    squares, found = np.empty(wanted), 0
    while found < wanted and trace > noise**2:
        stop.check()
        mixture = leading() if len(gram) <= DENSE_EIGENPROBLEM else _by_lanczos(gram / trace)
        if not _add_component(x, cross, mixture, vectors, scores, squares, found, noise, x_noise):
            break
        trace = _deflate(cross, gram, scores[found], y, vectors[2, found])
        if trace < 1e-4 * fresh_trace:  # updates have cancelled four digits
            trace = fresh_trace = float(np.matmul(cross, cross.T, out=gram).trace())
        found += 1
    kept = max(found, 1)  # where nothing covaries with Y, one component of zeros stands in
    return vectors[:, :kept], scores[:kept]


def _by_lanczos(gram: np.ndarray) -> np.ndarray:
    start = np.random.default_rng(0).normal(size=len(gram))
    return eigsh(gram, k=1, which="LA", v0=start, tol=1e-12)[1].ravel()


@compiled
def _add_component(
    x: np.ndarray,
    cross: np.ndarray,
    mixture: np.ndarray,
    vectors: np.ndarray,
    scores: np.ndarray,
    squares: np.ndarray,
    found: int,
    cross_noise: float,
    x_noise: np.ndarray,
) -> bool:
    """Write component `found`, which covaries most with a `mixture` of targets. False: it would be only rounding."""
    weights, rotations, loadings = vectors[0], vectors[1], vectors[2]
    weight = _mixed(mixture, cross)
    for k in range(found):
        add_scaled(weight, -dot(weights[k], weight), weights[k])
    length = math.sqrt(dot(weight, weight))
    if length <= cross_noise:
        return False
    rotation = np.empty(len(weight))
    for j in range(len(weight)):
        weight[j] = rotation[j] = weight[j] / length
    for k in range(found):
        add_scaled(rotation, -dot(loadings[k], weight), rotations[k])
    score, loading = _there_and_back(x, rotation)
    for k in range(found):  # rounding would let the scores drift from orthogonal, as it would the weights above
        overlap = dot(scores[k], score)
        add_scaled(score, -overlap / squares[k], scores[k])
        add_scaled(rotation, -overlap / squares[k], rotations[k])
        add_scaled(loading, -overlap, loadings[k])
    squares[found] = square = dot(score, score)
    rounding = 0.0
    for j in range(len(weight)):
        rounding += (x_noise[j] * rotation[j]) * (x_noise[j] * rotation[j])
    if square <= rounding:
        return False
    for j in range(len(weight)):
        weights[found, j], rotations[found, j], loadings[found, j] = weight[j], rotation[j], loading[j] / square
    for i in range(len(score)):
        scores[found, i] = score[i]
    return True


@compiled
def _deflate(cross: np.ndarray, gram: np.ndarray, score: np.ndarray, y: np.ndarray, loading: np.ndarray) -> float:
    """Take a component out of `cross`, YᵀX, and out of its `gram` over the targets. Return the trace of that."""
    taken, change, half = _mixed(score, y), np.empty(len(cross)), dot(loading, loading) / 2
    for t in range(len(cross)):
        change[t] = dot(cross[t], loading) - half * taken[t]
        add_scaled(cross[t], -taken[t], loading)
    trace = 0.0
    for t in range(len(cross)):
        add_scaled(gram[t], -change[t], taken)
        add_scaled(gram[t], -taken[t], change)
        trace += gram[t, t]
    return trace


@compiled
def _mixed(amounts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    total = np.zeros(rows.shape[1])
    for i in range(len(rows)):
        add_scaled(total, amounts[i], rows[i])
    return total


@compiled
def _there_and_back(x: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return t = Xr and Xᵀt, using each row of X twice while it is in the cache."""
    score, back = np.empty(len(x) + 8), np.zeros(x.shape[1])
    last = len(x) - 1
    # One loop sums the next four rows, which come from memory, and adds in the four before them, which do not.
    e = f = g = h = x[0]
    te = tf = tg = th = 0.0
    for i in range(0, len(x) + 4, 4):
        a, b, c, d = x[min(i, last)], x[min(i + 1, last)], x[min(i + 2, last)], x[min(i + 3, last)]
        ta = tb = tc = td = 0.0
        for j in range(len(direction)):
            along = direction[j]
            ta, tb, tc, td = ta + along * a[j], tb + along * b[j], tc + along * c[j], td + along * d[j]
            back[j] += te * e[j] + tf * f[j] + tg * g[j] + th * h[j]
        score[i], score[i + 1], score[i + 2], score[i + 3] = ta, tb, tc, td
        e, f, g, h = a, b, c, d
        te, tf, tg, th = ta * (i <= last), tb * (i + 1 <= last), tc * (i + 2 <= last), td * (i + 3 <= last)
    return score[: len(x)], back
