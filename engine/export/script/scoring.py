"""The script's functions that score a model and choose its setting."""

from engine.figures.view import View

_BY_TARGET = 'multioutput="raw_values"'
_CORRELATION = """\
    truth, output = (each.reshape(len(truth), -1) for each in ({arrays}))
    return np.array([np.corrcoef(a, b)[0, 1] if np.ptp(a) * np.ptp(b) else 0.0 for a, b in zip(truth.T, output.T)])"""

# The body of `score(truth, output)`, which gives a value for each target.
METRICS = {
    "balanced-accuracy": "    return [balanced_accuracy_score(truth, output)]",
    "accuracy": "    return [accuracy_score(truth, output)]",
    "auc": """\
    output = np.c_[-output, output] if output.ndim == 1 else output
    areas = [roc_auc_score(truth == name, column) for name, column in zip(np.unique(y), output.T) if name in truth]
    return [np.mean(areas)]""",
    "d-prime": """\
    counts = multilabel_confusion_matrix(truth, output, labels=np.unique(truth)) + 0.5
    false_alarms, hits = norm.ppf(counts[:, :, 1] / counts.sum(axis=2)).T
    return [np.mean(hits - false_alarms)]""",
    "r2": f"    return r2_score(truth, output, {_BY_TARGET})",
    "mse": f"    return mean_squared_error(truth, output, {_BY_TARGET})",
    "rmse": f"    return root_mean_squared_error(truth, output, {_BY_TARGET})",
    "pearson": _CORRELATION.format(arrays="truth, output"),
    "spearman": _CORRELATION.format(arrays="rankdata(truth, axis=0), rankdata(output, axis=0)"),
}

_VALIDATE = '''\
def validate(y, splits, settings{argument}):
    """Return the scores (folds, targets), each fold fitted with its own setting."""
    pairs = [
        (y[test], fit(X[train], y[train], setting).{method}(X[test]))
        for (train, test), setting in zip(splits, settings)
    ]
{pooling}    return np.array([score(truth, output) for truth, output in pairs])'''

_POOLING = """\
    if pool:  # the folds are too small or too uniform to score alone
        pairs = [[np.concatenate(parts) for parts in zip(*pairs)]]
"""

_SEARCH = '''\
def search(y, splits{argument}):
    """Return the setting that {rule}."""
    scores = {sign}np.array([{over}(validate(y, splits, [each] * len(splits){passed}), axis=1) for each in GRID])
    mean = scores.mean(axis=1)
{choice}'''

_BEST = "    return GRID[np.isclose(mean, mean.max(), rtol=1e-12, atol=0).argmax()]"
_ONE_SE = """\
    folds = scores[mean.argmax()]
    error = folds.std(ddof=1) / np.sqrt(len(folds)) if len(folds) > 1 else 0
    good = np.flatnonzero(mean >= mean.max() - error - 1e-12 * abs(mean.max()))
"""
_FIRST_GOOD = "    return GRID[good[0]]"
_BEST_OF_STRONGEST = (
    "    return GRID[max((at for at in good if GRID[at][0] == GRID[good[0]][0]), key=lambda at: mean[at])]"
)


def pooled_inner_folds(view: View) -> list[int]:
    """The outer folds whose inner predictions are pooled."""
    inner = view.setup.plan.inner if view.result.job.nests else []
    return [fold for fold, splits in enumerate(inner) if view.setup.must_pool(splits)]


def validation_code(view: View) -> str:
    """Define `score` and `validate`."""
    metric, pools = view.setup.metric.name, view.setup.pooled or bool(pooled_inner_folds(view))
    validate = _VALIDATE.format(
        argument=f", pool={view.setup.pooled}" * pools,
        method="decision_function" if metric == "auc" else "predict",
        pooling=_POOLING * pools,
    )
    return f"def score(truth, output):\n{METRICS[metric]}\n\n\n{validate}"


def search_code(view: View) -> str:
    """Define `search`, which reads GRID."""
    validation, pools = view.setup.validation, view.setup.pooled or bool(pooled_inner_folds(view))
    rule, choice = "scores best. Ties go to the stronger penalty", _BEST
    if validation.choice == "one-se":
        rule = "has the strongest penalty within one standard error of the best"
        choice = _ONE_SE + (_BEST_OF_STRONGEST if len(view.grid.seconds) else _FIRST_GOOD)
    return _SEARCH.format(
        argument=f", pool={view.setup.pooled}" * pools,
        passed=", pool" * pools,
        rule=rule,
        sign="-" * view.setup.metric.lower_is_better,
        over=f"np.{validation.over_targets}",
        choice=choice,
    )
