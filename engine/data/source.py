"""What every file becomes: named variables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from engine.data.import_options import ImportOptions

Kind = Literal["numeric", "boolean", "text", "date", "other"]


@dataclass(eq=False)
class Variable:
    """A column or an array.

    Numeric and boolean values have a real dtype, with NaN where missing. Text and dates are object arrays of `str`,
    with None where missing. "other" cannot be analysed, and `fault` says why.
    """

    name: str  # nested names are joined with "/"
    shape: tuple[int, ...]
    kind: Kind
    load: Callable[[], np.ndarray]
    deferred: bool = False  # too big to read before it is used
    axis_labels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    value_labels: Mapping[float, str] = field(default_factory=dict)  # names of numeric codes
    levels: tuple[str, ...] = ()  # the order of a factor's values, where the file declares one
    fault: str | None = None  # why it cannot be used as its kind, such as a stray word with its row
    as_text: Callable[[], np.ndarray] | None = None  # the cells as typed, where reading numbers lost some

    @cached_property
    def values(self) -> np.ndarray:
        return self.load()


@dataclass(eq=False)
class Source:
    name: str
    variables: dict[str, Variable]
    notes: tuple[str, ...] = ()
    decided: ImportOptions = field(default_factory=ImportOptions)  # None where a choice does not apply
    sheets: tuple[str, ...] = ()
