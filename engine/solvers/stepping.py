"""The values of C that a warm-started classifier visits on its way along a grid."""

import math

import numpy as np

# A fit is quick from a nearby optimum, so greater leaps in C are made in several steps.
LONGEST_LEAP = 10.5
# This far either side of where a path starts, C no longer matters in floating point, and beyond lies overflow.
WIDEST_RATIO = 1e60


def with_stepping_stones(strengths: np.ndarray, start: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of C to visit, and where the rising `strengths` are among them. Up to `start`, any is easy."""
    visited, asked = [], []
    for strength in np.clip(strengths, start / WIDEST_RATIO, start * WIDEST_RATIO).tolist():
        leaps = math.ceil(math.log(strength / start, LONGEST_LEAP))
        visited += [start * (strength / start) ** (leap / leaps) for leap in range(1, leaps)]
        asked.append(len(visited))
        visited.append(strength)
        start = max(start, strength)
    return np.array(visited, dtype=float), np.array(asked)
