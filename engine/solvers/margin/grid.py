"""The range of C over which a linear classifier changes, from the data."""

import numpy as np

# The spectrum is estimated from at most this many rows or columns, whichever there are fewer of.
SPECTRUM_SIZE = 400
# Directions with less than this share of the greatest variance count as absent.
RANK_SHARE = 1e-11


def weakest_variance(x: np.ndarray) -> float:
    """Return about the least variance of a column or a principal direction, in the scale of one column."""
    variances = np.einsum("ij,ij->j", x, x) / len(x)
    used = np.flatnonzero(variances)
    if not len(used):
        return 1.0
    # A nearly square matrix has tiny singular values by chance alone, so take an oblong part of it.
    size = min(SPECTRUM_SIZE, len(x), len(used), max(len(x), len(used)) // 2)
    if len(used) > len(x):
        part = x[np.linspace(0, len(x) - 1, size).astype(int)][:, used[:: max(1, len(used) // (10 * size))]]
    else:
        part = x[:: max(1, len(x) // (20 * size + 2000))][:, used[np.linspace(0, len(used) - 1, size).astype(int)]].T
    spectrum = np.linalg.eigvalsh(part @ part.T) / part.shape[1]
    present = spectrum[spectrum > RANK_SHARE * spectrum[-1]]
    return float(min(present.min(initial=np.inf), np.quantile(variances[used], 0.02, method="lower")))


def l2_range(x: np.ndarray) -> tuple[float, float]:
    """Return a C at which the penalty dwarfs the loss's curvature, and one at which it is lost beside it."""
    squares = float(np.vdot(x, x)) or 1.0
    return 0.1 / squares, 1e3 / (weakest_variance(x) * np.count_nonzero(x.any(axis=0)).clip(1))
