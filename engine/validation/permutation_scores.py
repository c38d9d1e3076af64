"""The score that the whole procedure gives a rearranged target."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from engine.errors import Refusal
from engine.models.declaration import Size
from engine.solvers.stop import Stop
from engine.validation.analysis import run_job
from engine.validation.job import Job, plan_job
from engine.validation.result import ModelResult
from engine.validation.setup import Setup, prepare

STACKED_VALUES = 8_000_000
MOST_STACKED = 1000
SECONDS_PER_PREDICTION = 1e-8


def batch_size(job: Job, pooled: bool = False) -> int:
    """How many arrangements can be fitted together, as further targets of one factorization."""
    setup, traits = job.setup, job.model.traits
    # A sparse model's grid and convergence depend on its targets, so each arrangement needs a job of its own.
    if "separate-targets" not in traits or "sparse" in traits or setup.dataset.classes:
        return 1
    if job.spec.per_target and setup.validation.over_targets == "median":
        return 1  # the median is taken fold by fold, and a Score keeps each target's mean alone
    rows, targets = setup.dataset.y.shape
    kept_by_a_fold = len(job.grid) * (len(setup.plan.outer) + (rows if pooled and not setup.metric.from_errors else 0))
    return int(np.clip(STACKED_VALUES // (targets * (rows + 5 * kept_by_a_fold)), 1, MOST_STACKED))


def forecast_seconds(result: ModelResult, permutations: int) -> float:
    job, dataset = result.job, result.job.setup.dataset
    batch = min(batch_size(job), permutations)
    size = Size(len(dataset.x), len(dataset.features), len(dataset.classes or dataset.targets), len(job.grid.strengths))
    alone, stacked = (job.model.cost(replace(size, outputs=size.outputs * each), job.options) for each in (1, batch))
    once = sum(result.seconds.values())
    each = once * stacked.seconds / alone.seconds / batch
    if not job.setup.metric.from_errors:  # every prediction is then formed and scored, which nothing shares
        each += SECONDS_PER_PREDICTION * dataset.y.size * len(job.grid) * 2 * len(job.setup.plan.outer)
    return min(each, once) * permutations


def null_scores(job: Job, arrangements: list[np.ndarray], stop: Stop) -> np.ndarray:
    """Return a score for each arrangement of the rows, or NaN where the procedure refuses it."""
    setup = job.setup
    targets = [setup.dataset.y[donors] for donors in arrangements]
    if len(targets) == 1:
        return np.array([_from_the_start(job, targets[0], stop)])
    alike, scores = defaultdict(list), np.empty(len(targets))
    for position, y in enumerate(targets):
        stop.check()
        alike[_pooling(job, y)].append(position)
    for pooling, positions in alike.items():
        most = batch_size(job, any(pooling))
        for some in (positions[start : start + most] for start in range(0, len(positions), most)):
            scores[some] = _stacked(job, [targets[position] for position in some], stop)
    return scores


def _from_the_start(job: Job, y: np.ndarray, stop: Stop) -> float:
    """Deal the folds and find the grid again.

    Both may depend on the target. Folds that were stratified for the true labels alone would favour them.
    """
    setup = job.setup
    try:
        again = prepare(replace(setup.dataset, y=y), setup.preprocessing, setup.validation)
        score = run_job(plan_job(again, job.spec), stop).score
    except Refusal:
        return np.nan
    assert score is not None
    return score.mean


def _pooling(job: Job, y: np.ndarray) -> tuple[bool, ...]:
    """Which sets of folds must be pooled, which a target with many ties can change."""
    setup = _with_target(job.setup, y)
    inner = setup.plan.inner if job.nests else []
    return tuple(setup.must_pool(splits) for splits in (setup.plan.outer, *inner))


def _with_target(setup: Setup, y: np.ndarray) -> Setup:
    """Numbers play no part in dealing folds, so the plan stays."""
    names = setup.dataset.targets * (y.shape[1] // len(setup.dataset.targets))
    return replace(setup, dataset=replace(setup.dataset, y=y, targets=names))


def _stacked(job: Job, targets: list[np.ndarray], stop: Stop) -> np.ndarray:
    """Tune every column on its own. Columns that must share a strength are given their joint score to tune by."""
    own, width = job.setup, targets[0].shape[1]

    def joint_score(evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
        scores = own.metric.score(evidence, truth)
        return np.repeat(own.over_targets(scores.reshape(len(scores), -1, width)), width, axis=1)

    setup = _with_target(own, np.hstack(targets))
    if width > 1 and not job.spec.per_target:
        setup = replace(setup, metric=replace(own.metric, score=joint_score))
    score = run_job(replace(job, setup=setup, spec=replace(job.spec, per_target=True)), stop).score
    assert score is not None
    return score.by_target.reshape(-1, width).mean(axis=1)
