"""The frozen description of an analysis. The window and the command line both build one."""

from dataclasses import dataclass, field

from engine.data.spec import DataSpec


@dataclass(frozen=True)
class Preprocessing:
    """Steps on the features, in the order they run. All that is learned comes from training rows."""

    snv: bool = False
    savgol_window: int = 0  # 0: no Savitzky-Golay filter
    savgol_derivative: int = 0
    standardize: bool = True
    pca: int = 0  # 0: keep the features


@dataclass(frozen=True)
class Validation:
    folds: int = 5
    seed: int = 0
    metric: str | None = None  # None: the task's default
    nested: bool = True


@dataclass(frozen=True)
class ModelSpec:
    model: str
    id: int = 0  # tells copies apart, and picks the colour
    grid: tuple[float, ...] = ()  # empty: from the data
    second: tuple[float, ...] = ()  # gamma or the L1 ratio; empty: the model's default
    options: tuple[tuple[str, str], ...] = ()
    per_target: bool = False


@dataclass(frozen=True)
class Study:
    data: DataSpec
    models: tuple[ModelSpec, ...] = ()
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    validation: Validation = field(default_factory=Validation)
