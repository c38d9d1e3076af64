"""The range of C over which a linear classifier changes, from the data."""

import numpy as np

from engine.solvers.coding import Coding

# The spectrum is estimated from at most this many rows or columns, whichever there are fewer of.
SPECTRUM_SIZE = 300
# Directions with less than this share of the greatest variance count as absent.
RANK_SHARE = 1e-11


def l2_start(x: np.ndarray) -> float:
    """Return a C at which the penalty is still as curved as the squared hinge in every direction."""
    return 0.5 / (float(np.vdot(x, x)) or 1.0)


def l1_start(x: np.ndarray, y: np.ndarray, coding: Coding, weight: np.ndarray) -> float:
    """Return the greatest C at which the L1 SVM has no weights. For logistic regression it is four times that."""
    sums = np.stack([weight[y == code] @ x[y == code] for code in range(coding.classes)])
    masses = np.bincount(y, weight)
    steepest = 0.0
    for side in coding.sides.T:
        positive, negative = masses[side > 0].sum(), masses[side < 0].sum()
        contrast = negative * sums[side > 0].sum(axis=0) - positive * sums[side < 0].sum(axis=0)
        steepest = max(steepest, 4 * np.abs(contrast).max() / (positive + negative))
    # Classes with the same mean keep w = 0 at any C, and leave only rounding noise.
    return 1.0 / (max(steepest, 1e-3 * max(float(x.max()), -float(x.min()))) or 1.0)


def l2_end(x: np.ndarray) -> float:
    """Return a C at which the L2 penalty is lost beside the loss, even in the weakest direction."""
    return 1e3 / (_weakest_variance(x) * max(1, int(x.any(axis=0).sum())))


def l1_end(x: np.ndarray) -> float:
    """Return a C at which the L1 penalty is lost beside the loss, even in the weakest direction."""
    return 1e2 / np.sqrt(_weakest_variance(x))


def _weakest_variance(x: np.ndarray) -> float:
    """Return about the least variance of a column or a principal direction, in the scale of one column."""
    variances = np.einsum("ij,ij->j", x, x) / len(x)
    used = np.flatnonzero(variances)
    if not len(used):
        return 1.0
    # A nearly square matrix has tiny singular values by chance alone, so take an oblong part of it.
    size = min(SPECTRUM_SIZE, len(x), len(used), max(len(x), len(used)) // 2)
    if len(used) > len(x):
        part = x[np.ix_(_evenly(len(x), size), used[_evenly(len(used), 10 * SPECTRUM_SIZE)])]
    else:
        part = x[np.ix_(_evenly(len(x), 10 * SPECTRUM_SIZE), used[_evenly(len(used), size)])].T
    spectrum = np.linalg.eigvalsh(part @ part.T) / part.shape[1]
    present = spectrum[spectrum > RANK_SHARE * spectrum[-1]]
    return float(min(present.min(initial=np.inf), np.quantile(variances[used], 0.02, method="lower")))


def _evenly(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
