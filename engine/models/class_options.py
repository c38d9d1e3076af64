"""Options that the classifiers share."""

import numpy as np

from engine.models.declaration import Option, Problem
from engine.solvers.coding import Coding

MULTICLASS = Option(
    "multiclass",
    "Many classes",
    "With more than two classes: set each against the rest, or let every pair of classes vote.",
    ("one-vs-rest", "one-vs-one"),
)
CLASS_WEIGHT = Option(
    "class_weight",
    "Class weights",
    "Equal counts every row once. Balanced makes every class count as much, however few rows it has.",
    ("equal", "balanced"),
)


def coding_of(problem: Problem) -> Coding:
    return Coding(problem.classes, pairwise=problem.options[MULTICLASS.name] == "one-vs-one")


def row_weights(problem: Problem) -> np.ndarray:
    """Return the factor on each row's loss, as scikit-learn's `compute_sample_weight` gives it."""
    if problem.options[CLASS_WEIGHT.name] == "equal":
        return np.ones(len(problem.y))
    return (len(problem.y) / (problem.classes * np.bincount(problem.y)))[problem.y]
