"""What a model without features scores on the same folds."""

import numpy as np

from engine.validation.result import Score
from engine.validation.scoring import evidence_from_outputs, fold_scores
from engine.validation.setup import Setup
from engine.validation.splits import Split


def baseline_name(setup: Setup) -> str:
    return "Chance" if setup.dataset.classes else "Training mean"


def scoring_splits(setup: Setup) -> list[Split]:
    """The splits behind a headline score: the test set where there is one, and otherwise the outer folds."""
    dataset = setup.dataset
    return setup.plan.outer if dataset.test is None else [Split(dataset.training_rows, np.flatnonzero(dataset.test))]


def baseline_score(setup: Setup) -> Score:
    y, splits, has_test_set = setup.dataset.y, scoring_splits(setup), setup.dataset.test is not None
    pooled = has_test_set or setup.pooled
    evidences = []
    for split in splits:
        guess = _guess(setup, split.train)
        outputs = np.broadcast_to(guess, (1, len(split.test), len(guess)))
        evidences.append(evidence_from_outputs(setup.metric, [outputs], y[split.test], pooled))
    scores = fold_scores(setup, evidences, [split.test for split in splits], pooled)[:, 0]
    points = np.zeros((len(splits), scores.shape[1]), dtype=np.intp)
    return Score("test" if has_test_set else "nested", setup.over_targets(scores), scores.mean(axis=0), points)


def _guess(setup: Setup, train: np.ndarray) -> np.ndarray:
    dataset = setup.dataset
    if not dataset.classes:
        return dataset.y[train].mean(axis=0)
    # A fold's own commonest class tends to be rare in its test rows, which would put chance too low.
    return np.bincount(dataset.y[dataset.training_rows], minlength=len(dataset.classes)).astype(float)
