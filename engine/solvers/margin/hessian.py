"""The Hessian of a loss, kept up to date through the rows whose curvature has changed."""

from typing import NamedTuple

import numpy as np

from engine.solvers.compiling import compiled, inner
from engine.solvers.margin.dense import add_outer_products, total

# A row is left alone while its curvature is within this share of the one that the matrix holds.
STALE_SHARE = 0.2
# Subtraction leaves its rounding behind, so start afresh once the total has shrunk this much.
SHRINKAGE = 1e-3
BLOCK_ROWS = 128


class Hessian(NamedTuple):
    matrix: np.ndarray  # (features + 1, features + 1): Σ held · (x, 1)(x, 1)ᵀ, in the lower triangle
    held: np.ndarray  # (rows,): the curvatures that it was summed with
    peak: np.ndarray  # (1,): the largest Σ held since it was last summed afresh


@compiled
def empty_hessian(rows: int, features: int) -> Hessian:
    return Hessian(np.zeros((features + 1, features + 1)), np.zeros(rows), np.zeros(1))


@inner
def flatten(curvature: np.ndarray, negligible: float) -> None:
    """Drop the rows whose curvature is below `negligible` and far below the mean, as they hardly steer a step."""
    floor = min(negligible, 0.03 * total(curvature) / len(curvature))
    for i in range(len(curvature)):
        if curvature[i] < floor:
            curvature[i] = 0.0


@inner
def forget(hessian: Hessian) -> None:
    """Have the next update sum the matrix afresh."""
    hessian.peak[0] = np.inf


@inner
def count_rows(held: np.ndarray, curvature: np.ndarray) -> tuple[int, int]:
    """Return how many rows are stale, and how many are curved."""
    stale = curved = 0
    for i in range(len(held)):
        stale += abs(curvature[i] - held[i]) > STALE_SHARE * held[i]
        curved += curvature[i] > 0.0
    return stale, curved


@compiled
def update_hessian(hessian: Hessian, x: np.ndarray, curvature: np.ndarray, stop: np.ndarray) -> None:
    matrix, held, peak = hessian
    rows, features = x.shape
    mass = total(curvature)
    stale, curved = count_rows(held, curvature)
    if 1.25 * stale >= curved or mass < SHRINKAGE * peak[0]:
        matrix.fill(0.0)
        held.fill(0.0)
        peak[0] = 0.0
    peak[0] = max(peak[0], mass)
    block = np.empty((BLOCK_ROWS, features + 1))
    for direction in (1.0, -1.0):
        filled = 0
        for i in range(rows):
            difference = direction * (curvature[i] - held[i])
            if difference > STALE_SHARE * held[i]:
                root = np.sqrt(difference)
                for j in range(features):
                    block[filled, j] = root * x[i, j]
                block[filled, features] = root
                held[i] = curvature[i]
                filled += 1
            if filled == BLOCK_ROWS or (filled > 0 and i == rows - 1):
                if stop[0]:
                    return
                add_outer_products(matrix, block[:filled], direction)
                filled = 0
