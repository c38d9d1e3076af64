"""MAT files of version 7.3: HDF5, with the axes reversed. Big arrays stay in the file, however deep they lie."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from engine.data.readers.hdf5 import Hdf5File
from engine.data.readers.labels import tidy
from engine.data.readers.matlab.tree import Cells, Numbers, Opaque, Value, text

_SMALL_BYTES = 4096  # quicker to read now than to find again


def read_tree(path: Path) -> dict[str, Value]:
    stored = Hdf5File(path)
    with stored.listing() as file:
        return {name: _value(file[name], stored) for name in file if not name.startswith("#")}


def _value(item: Any, stored: Hdf5File) -> Value:
    attributes = item.attrs
    matlab_class = tidy(attributes.get("MATLAB_class", ""))
    if "MATLAB_object_decode" in attributes:
        return Opaque(matlab_class.removesuffix("_handle"))
    if isinstance(item, h5py.Group):
        return _sparse(item) if "MATLAB_sparse" in attributes else _struct(item, stored)
    if attributes.get("MATLAB_empty"):
        return None
    shape = item.shape[::-1]
    if h5py.check_ref_dtype(item.dtype):
        file = item.file
        return Cells(shape, [_value(file[reference], stored) for reference in item[()].T.ravel()])
    if matlab_class == "char":
        lines = np.moveaxis(item[()].T, 1, -1).reshape(-1, shape[1]).astype("<u2")
        return text([line.tobytes().decode("utf-16-le", "replace") for line in lines])
    dtype = np.dtype(complex if item.dtype.names else bool if matlab_class == "logical" else item.dtype)
    if item.nbytes <= _SMALL_BYTES and not item.dtype.names:
        return Numbers.of(item[()].T.astype(dtype))
    read = stored.reader(item.ref)
    return Numbers(shape, dtype, lambda progress: read(progress).T.astype(dtype, copy=False))


def _struct(group: h5py.Group, stored: Hdf5File) -> Value:
    declared = [b"".join(field).decode() for field in group.attrs.get("MATLAB_fields", ())]
    fields = {name: _value(group[name], stored) for name in dict.fromkeys([*declared, *group]) if name in group}
    # A struct array keeps each field as references that have no class of their own.
    columns = {
        n: cells for n, cells in fields.items() if isinstance(cells, Cells) and "MATLAB_class" not in group[n].attrs
    }
    if not columns:
        return fields
    rows = zip(*(cells.items for cells in columns.values()), strict=True)
    return Cells(next(iter(columns.values())).shape, [dict(zip(columns, row, strict=True)) for row in rows])


def _sparse(group: h5py.Group) -> Value:
    from scipy.sparse import csc_array

    shape = int(group.attrs["MATLAB_sparse"]), len(group["jc"]) - 1
    if "data" not in group:
        return Numbers.sparse(csc_array(shape))
    values = group["data"][()]
    if values.dtype.names:
        values = values["real"] + 1j * values["imag"]
    matrix = csc_array((values, group["ir"][()].astype(np.int64), group["jc"][()].astype(np.int64)), shape=shape)
    return Numbers.sparse(matrix)
