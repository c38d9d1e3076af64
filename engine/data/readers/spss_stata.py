"""SPSS and Stata files, with their value labels and declared missing values."""

from collections.abc import Callable, Mapping
from datetime import date, time
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from engine.data.import_options import ImportOptions
from engine.data.readers import limits
from engine.data.readers.labels import tidy
from engine.data.readers.variables import from_array, ready, source_of, unusable
from engine.data.source import Source, Variable


def read_spss(path: Path, options: ImportOptions) -> Source:
    return _read(path, pyreadstat.read_sav)


def read_stata(path: Path, options: ImportOptions) -> Source:
    return _read(path, pyreadstat.read_dta)


def _read(path: Path, read_file: Callable[..., Any]) -> Source:
    limits.check_file_size(path, limits.WHOLE_FILE_BYTES, "an SPSS or Stata file")
    # Given a stream, the library calls back into Python for each read, which lets other threads run.
    with path.open("rb") as stream:
        _, about = read_file(stream, metadataonly=True, output_format="dict")
        limits.check_table_shape(about.number_rows or 0, about.number_columns)
        stream.seek(0)
        columns, about = read_file(stream, output_format="dict")
    labels = about.variable_value_labels
    return source_of(path.name, [_variable(name, columns.pop(name), labels.get(name, {})) for name in list(columns)])


def _variable(name: str, cells: Any, labels: Mapping[Any, str]) -> Variable:
    if not len(cells):
        return unusable(name, (0,), "is empty")
    example = next((cell for cell in cells if cell is not None and cell == cell), None)
    if isinstance(example, str):
        return from_array(name, np.array([labels.get(cell, cell) for cell in cells], dtype=object))
    if isinstance(example, date | time):
        dates = [str(cell) if isinstance(cell, date | time) else None for cell in cells]
        return ready(name, np.array(dates, dtype=object), "date")
    codes = {float(code): tidy(label) for code, label in labels.items() if not isinstance(code, str)}
    return ready(name, np.array(cells, dtype=float), "numeric", value_labels=codes)
