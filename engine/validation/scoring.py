"""From fits to scores, fold by fold or pooled, and from scores to a chosen point.

A fold's evidence is what it must hand over to be scored: summed squared errors (points, targets) where the metric
needs no more, the outputs themselves (points, rows, outputs) where they will be pooled, and otherwise its scores.
"""

from collections.abc import Iterable

import numpy as np

from engine.errors import Refusal
from engine.validation.fit import Fit
from engine.validation.metrics import Metric
from engine.validation.setup import Setup

TIE = 1e-12


def evidence(metric: Metric, fit: Fit, x: np.ndarray, y: np.ndarray, pooled: bool) -> np.ndarray:
    if metric.from_errors:
        return fit.squared_errors(x, y)
    return evidence_from_outputs(metric, fit.along(x, fit.classes or y.shape[1]), y, pooled)


def evidence_from_outputs(metric: Metric, outputs: Iterable[np.ndarray], y: np.ndarray, pooled: bool) -> np.ndarray:
    if metric.from_errors:
        return np.concatenate([((block - y) ** 2).sum(axis=1) for block in outputs])
    return np.concatenate([block if pooled else metric.score(block, y) for block in outputs])


def fold_scores(setup: Setup, evidences: list[np.ndarray], tests: list[np.ndarray], pooled: bool) -> np.ndarray:
    """Return (folds, points, targets), with a single fold where they are pooled."""
    metric, y = setup.metric, setup.dataset.y
    if pooled:
        together = sum(evidences[1:], evidences[0]) if metric.from_errors else np.concatenate(evidences, axis=1)
        return metric.score(together, y[np.concatenate(tests)])[None]
    if metric.from_errors:
        return np.array([metric.score(errors, y[rows]) for errors, rows in zip(evidences, tests, strict=True)])
    return np.array(evidences)


def at_points(evidence: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Reduce evidence to a path of one point, each target taken at its own."""
    return np.take_along_axis(evidence, points.reshape((1,) * (evidence.ndim - 1) + (-1,)), axis=0)


def choose(setup: Setup, scores: np.ndarray, usable: np.ndarray, strengths: int, per_target: bool) -> np.ndarray:
    """Return each target's point from (folds, points, targets) scores. Ties go to the stronger penalty."""
    merit = scores if per_target else setup.over_targets(scores)[..., None]
    merit = -merit if setup.metric.lower_is_better else merit
    mean = merit.mean(axis=0)
    mean = np.where(usable[:, None] & np.isfinite(mean), mean, -np.inf)
    best = mean.max(axis=0)
    if not np.isfinite(best).all():
        raise Refusal("The solver converged at no point of the grid. Try stronger penalties, or standardize.")
    slack = TIE * np.abs(best)
    if setup.validation.choice == "one-se" and len(merit) > 1:
        at_best = merit[:, mean.argmax(axis=0), np.arange(mean.shape[1])]
        slack = slack + at_best.std(axis=0, ddof=1) / np.sqrt(len(merit))
    good = np.where(mean >= best - slack, mean, -np.inf).reshape(-1, strengths, mean.shape[1])
    strength = np.isfinite(good).any(axis=0).argmax(axis=0)
    second = good[:, strength, np.arange(len(strength))].argmax(axis=0)
    return np.broadcast_to(second * strengths + strength, scores.shape[2])
