"""Scores for every point of a path at once.

Outputs are shaped (points, rows, targets or classes). Scores are (points, targets), with one column for classes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from engine.data.spec import Task
from engine.errors import Refusal
from engine.solvers.scaling import column_moments


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    task: Task
    score: Callable[[np.ndarray, np.ndarray], np.ndarray]  # (outputs, or summed squared errors; the truth)
    chance: Callable[[np.ndarray], np.ndarray | float]  # what a model without features reaches on this truth
    from_errors: bool = False
    lower_is_better: bool = False
    fewest_rows: int = 2  # smaller folds are pooled
    biased_by_pooling: bool = False


def confusion(predicted: np.ndarray, truth: np.ndarray, classes: int) -> np.ndarray:
    """Count (points, true class, predicted class) from predicted codes shaped (points, rows)."""
    cells = (np.arange(len(predicted))[:, None] * classes + truth) * classes + predicted
    return np.bincount(cells.ravel(), minlength=len(predicted) * classes**2).reshape(-1, classes, classes)


def _accuracy(outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return (outputs.argmax(axis=2) == truth).mean(axis=1, keepdims=True)


def _balanced_accuracy(outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    counts = np.bincount(truth)
    hits = np.array([np.bincount(truth, right) for right in outputs.argmax(axis=2) == truth])
    return (hits[:, counts > 0] / counts[counts > 0]).mean(axis=1, keepdims=True)


def _d_prime(outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each class against the rest. Half a count is added to every cell, so that a perfect rate stays finite."""
    counts = confusion(outputs.argmax(axis=2), truth, outputs.shape[2])
    hits, members = np.einsum("pkk->pk", counts), counts[0].sum(axis=1)
    false_alarms = counts.sum(axis=1) - hits
    each = ndtri((hits + 0.5) / (members + 1)) - ndtri((false_alarms + 0.5) / (len(truth) - members + 1))
    return each[:, members > 0].mean(axis=1, keepdims=True)


def _auc(outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The mean over classes, each against the rest. Rows of one class, which a fold may train on, score chance."""
    if (truth == truth[0]).all():
        return np.full((len(outputs), 1), 0.5)
    areas = []
    for code in [1] if outputs.shape[2] == 2 else np.unique(truth):
        member = truth == code
        members = member.sum()
        rank_sums = rankdata(outputs[:, :, code], axis=1) @ member
        areas.append((rank_sums - members * (members + 1) / 2) / (members * (len(truth) - members)))
    return np.mean(areas, axis=0)[:, None]


def _r2(errors: np.ndarray, truth: np.ndarray) -> np.ndarray:
    total = column_moments(np.ascontiguousarray(truth, dtype=float), np.arange(len(truth)))[1] * len(truth)
    return np.where(total > 0, 1 - errors / np.where(total > 0, total, 1), 0.0)


def pearson(outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A constant prediction scores 0."""
    outputs = outputs - outputs[:, :1]
    outputs -= outputs.mean(axis=1, keepdims=True)
    truth = truth - truth.mean(axis=0)
    norms = np.sqrt(np.einsum("prt,prt->pt", outputs, outputs)) * np.linalg.norm(truth, axis=0)
    return np.einsum("prt,rt->pt", outputs, truth) / np.where(norms > 0, norms, np.inf)


def _spearman(outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return pearson(rankdata(outputs, axis=1), rankdata(truth, axis=0))


METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "balanced-accuracy", "Balanced accuracy", "classes", _balanced_accuracy, lambda y: 1 / len(np.unique(y))
        ),
        Metric("accuracy", "Accuracy", "classes", _accuracy, lambda y: np.bincount(y).max() / len(y)),
        Metric("auc", "AUC", "classes", _auc, lambda y: 0.5, biased_by_pooling=True),
        Metric("d-prime", "d′", "classes", _d_prime, lambda y: 0.0),
        Metric("r2", "R²", "numbers", _r2, lambda y: 0.0, from_errors=True, fewest_rows=5),
        Metric(
            "mse",
            "Mean squared error",
            "numbers",
            lambda errors, y: errors / len(y),
            lambda y: y.var(axis=0),
            from_errors=True,
            lower_is_better=True,
        ),
        Metric(
            "rmse",
            "RMSE",
            "numbers",
            lambda errors, y: np.sqrt(np.maximum(errors, 0) / len(y)),
            lambda y: y.std(axis=0),
            from_errors=True,
            lower_is_better=True,
        ),
        Metric("pearson", "Pearson r", "numbers", pearson, lambda y: 0.0, fewest_rows=5, biased_by_pooling=True),
        Metric("spearman", "Spearman ρ", "numbers", _spearman, lambda y: 0.0, fewest_rows=5, biased_by_pooling=True),
    )
}


def metrics_for(task: Task) -> list[Metric]:
    """The first is the default."""
    return [metric for metric in METRICS.values() if metric.task == task]


def find_metric(name: str | None, task: Task) -> Metric:
    suitable = metrics_for(task)
    if name is None:
        return suitable[0]
    if METRICS.get(name) not in suitable:
        names = ", ".join(metric.name for metric in suitable)
        raise Refusal(f"The metric {name} does not suit a target of {task}. Choose one of {names}.")
    return METRICS[name]
