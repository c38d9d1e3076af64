"""Simulated regression problems, plain and awkward."""

import numpy as np


def centred(x):
    return x - x.mean(axis=0)


def regression(rows, features, targets, seed=0):
    rng = np.random.default_rng(seed)
    x = centred(rng.normal(size=(rows, features)) + rng.normal(size=(rows, 1)))
    return x, x @ rng.normal(size=(features, targets)) / features**0.5 + rng.normal(size=(rows, targets)) + 3


def awkward(kind, rows, features):
    x, y = regression(rows, features, 2, seed=1)
    match kind:
        case "duplicated columns":
            x[:, 1] = x[:, 0]
        case "collinear columns":
            x[:, 2] = x[:, 0] - 3 * x[:, 1]
        case "constant column":
            x[:, 1] = 0
        case "all constant":
            x[:] = 0
        case "duplicated rows":
            x[1] = x[0]
        case "huge scale":
            x *= 1e9
        case "tiny scale":
            x *= 1e-9
        case "huge target offset":
            y += 1e7
        case "constant target":
            y[:, 0] = 2
    return centred(x), y


KINDS = [
    *("duplicated columns", "collinear columns", "constant column", "all constant", "duplicated rows"),
    *("huge scale", "tiny scale", "huge target offset", "constant target"),
]
