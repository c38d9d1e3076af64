"""Telling whether data is still the same."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np

from engine.data.source import Stamp, stamp_of
from engine.validation.setup import Setup


def file_hash(path: Path) -> str:
    return _file_hash(path, stamp_of(path))


@lru_cache(maxsize=64)
def _file_hash(path: Path, stamp: Stamp) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def setup_digest(setup: Setup) -> str:
    """This also notices a later version that reads the same file, or deals its folds, in another way."""
    digest, dataset = hashlib.sha256(), setup.dataset
    for values in (dataset.x, dataset.y, dataset.training_rows, *(split.test for split in setup.plan.outer)):
        digest.update(np.ascontiguousarray(values, dtype="<f8").data)
    return digest.hexdigest()
