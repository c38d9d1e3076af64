"""The data half of a study: which files, and what part each variable plays. Plain, frozen and quick to import."""

from dataclasses import dataclass, field
from typing import Literal

from engine.data.import_options import ImportOptions

Task = Literal["classes", "numbers"]


@dataclass(frozen=True)
class DataFile:
    path: str  # a file, or "example:NAME"
    options: ImportOptions = field(default_factory=ImportOptions)


@dataclass(frozen=True)
class DataSpec:
    file: DataFile
    features: tuple[str, ...] = ()  # names or globs; empty: the default features
    targets: tuple[str, ...] = ()
    task: Task | None = None  # None: decided from the target
    groups: str | None = None
    fold_column: str | None = None
