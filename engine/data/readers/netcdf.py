"""NetCDF, classic and version 4. Coordinates become the labels of axes."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from engine.data.import_options import ImportOptions
from engine.data.readers.variables import StoredArrays, read_in_slabs, source_of
from engine.data.source import Progress, Source, Variable
from engine.errors import Refusal

_UNNAMED = "__xarray_dataarray_variable__"
_NEVER_WRITTEN = 9.969209968386869e36  # NetCDF's default fill value, which xarray leaves in
_AS_STORED: dict[str, Any] = {"decode_times": False, "decode_timedelta": False, "cache": False}


def read(path: Path, options: ImportOptions) -> Source:
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"CDF\x05":
        raise Refusal("It is in NetCDF's CDF-5 format. Save it as NetCDF-4.")
    arrays = StoredArrays(path)
    variables: list[Variable] = []
    with ExitStack() as stack:
        groups = (
            {"/": xr.open_dataset(path, engine="scipy", **_AS_STORED)}
            if start.startswith(b"CDF")
            else xr.open_groups(path, engine="h5netcdf", phony_dims="access", **_AS_STORED)
        )
        for dataset in groups.values():
            stack.enter_context(dataset)
        for group, dataset in groups.items():
            variables += _variables(group, dataset, arrays)
    return source_of(path.name, variables)


def _variables(group: str, dataset: xr.Dataset, arrays: StoredArrays) -> Iterator[Variable]:
    found = {}
    for key in [*dataset.data_vars, *dataset.coords]:
        stored = dataset.variables[key]
        with suppress(ValueError, OverflowError):  # times in an unusual calendar stay numbers
            stored = xr.coders.CFDatetimeCoder(use_cftime=False).decode(stored)
        name = f"{group}/{'data' if key == _UNNAMED else key}".lstrip("/")
        found[key] = arrays.variable(name, stored.shape, stored.dtype, partial(_read, dataset, stored))
    labels = {}
    for dimension in dataset.dims:
        # The axis's own coordinate comes first, then text; any must tell the positions apart.
        along = [key for key in dataset.coords if dataset[key].dims == (dimension,) and found[key].kind != "other"]
        along.sort(key=lambda key: (key != dimension, found[key].kind != "text"))
        candidates = (_labels(found[key]) for key in along if found[key].at_hand)
        labels[dimension] = next((names for names in candidates if len(set(names)) == len(names)), ())
    for key, variable in found.items():
        if key in dataset.data_vars:
            variable.axis_labels = {i: labels[axis] for i, axis in enumerate(dataset[key].dims) if labels[axis]}
        variable.is_index = key in dataset.dims
        yield variable


def _labels(coordinate: Variable) -> tuple[str, ...]:
    return tuple(str(value).removesuffix(".0" if coordinate.kind == "numeric" else "") for value in coordinate.values)


def _read(dataset: xr.Dataset, stored: xr.Variable, progress: Progress) -> np.ndarray:
    # xarray opens the file again by itself, and leaves it open unless told.
    try:
        chunks = stored.encoding.get("chunksizes")
        values = read_in_slabs(stored, progress, chunks if chunks and len(chunks) == stored.ndim else None)
    finally:
        dataset.close()
    if values.dtype.kind == "f" and values.dtype.itemsize >= 4:
        values = np.where(values == _NEVER_WRITTEN, np.nan, values)
    return values
