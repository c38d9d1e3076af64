"""Load a model's compiled code, or compile it the first time, before the model is needed."""

import numpy as np

from engine.data.dataset import Dataset
from engine.models.catalogue import MODELS
from engine.solvers.stop import Stop
from engine.study import ModelSpec, Preprocessing, Validation
from engine.validation.analysis import refit
from engine.validation.job import plan_job
from engine.validation.setup import prepare


def warm_up(spec: ModelSpec, wide: bool, stop: Stop) -> None:
    """Fit a tiny problem. Solvers take other routes where features outnumber rows."""
    x = np.random.default_rng(0).normal(size=(12, 30 if wide else 3))
    features = ("x",) * x.shape[1]
    if "numbers" in MODELS[spec.model].tasks:
        dataset = Dataset(x, x[:, :1] + x[::-1, :1], features, ("y",))
    else:
        dataset = Dataset(x, np.arange(12) % 2, features, ("y",), ("a", "b"))
    setup = prepare(dataset, Preprocessing(), Validation(folds=2))
    refit(plan_job(setup, ModelSpec(spec.model, options=spec.options)), stop)
