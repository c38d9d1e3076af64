"""R's RData and rds files. Only their data is looked at: functions and environments are never unpacked."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from rdata.conversion import convert_char
from rdata.parser import RObject, RObjectType, parse_data

from engine.data.import_options import ImportOptions
from engine.data.readers import limits
from engine.data.readers.formats import open_unpacked
from engine.data.readers.labels import tidy, tidy_all
from engine.data.readers.variables import StoredArrays, from_array, ready, source_of, unusable
from engine.data.source import Source, Variable

_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.CPLX, RObjectType.STR)
_SECONDS = {"Date": 86_400, "POSIXct": 1}
_MOST_UNNAMED_ITEMS = 500


def read(path: Path, options: ImportOptions) -> Source:
    data = _unpacked(path)
    is_workspace = data.startswith(b"RD")
    parsed = parse_data(data, extension=".rda" if is_workspace else ".rds")  # type: ignore[arg-type]
    reader = _Reader(parsed.extra.encoding or "utf-8", StoredArrays(path))
    objects = reader.pairs(parsed.object) if is_workspace else {path.stem: parsed.object}
    objects.pop(".Random.seed", None)
    frames = [name for name, item in objects.items() if "data.frame" in reader.classes(item)]
    # The columns of a file's only table go by their own names.
    bare = frames[0] if len(frames) == 1 else None if is_workspace else path.stem
    variables = [
        variable
        for name, item in objects.items()
        for variable in reader.variables("" if name == bare and item.info.type is RObjectType.VEC else name, item)
    ]
    return source_of(path.name, variables)


def _unpacked(path: Path) -> bytearray:
    """Unpacked here, so that an oversized file is stopped early."""
    limits.check_file_size(path, limits.WHOLE_FILE_BYTES, "an R data file")
    data = bytearray()
    with open_unpacked(path) as stream:
        while slab := stream.read(limits.SLAB_BYTES):
            data += slab
            limits.check_size(len(data), limits.WHOLE_FILE_BYTES, "an unpacked R data file")
    return data


class _Reader:
    def __init__(self, encoding: str, arrays: StoredArrays) -> None:
        self._arrays = arrays
        self._encoding = encoding

    def variables(self, name: str, item: RObject) -> Iterator[Variable]:
        if item.info.type is RObjectType.VEC:
            yield from self._list(name, item)
        elif item.info.type in _VECTORS:
            yield self._vector(name, item)
        elif {"i", "p", "x", "Dim"} <= self.pairs(item.attributes).keys():
            yield self._sparse(name, self.pairs(item.attributes))
        elif item.info.type is not RObjectType.NILVALUE:
            yield unusable(name, (), "is an R object that is neither a table nor an array")

    def pairs(self, pairlist: RObject | None) -> dict[str, RObject]:
        found = {}
        while pairlist is not None and pairlist.info.type is RObjectType.LIST and pairlist.tag is not None:
            symbol = pairlist.tag.referenced_object or pairlist.tag
            found[tidy(self._string(symbol.value) or "")], pairlist = pairlist.value
        return found

    def classes(self, item: RObject) -> tuple[str, ...]:
        return self._names(self.pairs(item.attributes).get("class"))

    def _string(self, item: RObject) -> str | bytes | None:
        return convert_char(item, default_encoding=self._encoding)

    def _strings(self, item: RObject) -> np.ndarray:
        return tidy_all(np.array([self._string(cell) for cell in item.value], dtype=object))

    def _names(self, item: RObject | None) -> tuple[str, ...]:
        if item is None or item.info.type is not RObjectType.STR:
            return ()
        return tuple(name or "" for name in self._strings(item))

    def _list(self, name: str, item: RObject) -> Iterator[Variable]:
        attributes = self.pairs(item.attributes)
        prefix = f"{name}/" if name else ""
        names = self._names(attributes.get("names"))
        if not names and len(item.value) > _MOST_UNNAMED_ITEMS:
            yield unusable(name or "list", (len(item.value),), "is a long list; turn it into a matrix or a data frame")
            return
        row_names = self._names(attributes.get("row.names"))
        if row_names and not all(map(str.isdigit, row_names)):
            yield from_array(f"{prefix}index", np.array(row_names, dtype=object), is_index=True)
        for i, inner in enumerate(item.value):
            yield from self.variables(prefix + ((names and names[i]) or str(i + 1)), inner)

    def _axis_labels(self, dimnames: RObject | None) -> dict[int, tuple[str, ...]]:
        axes = dimnames.value if dimnames and dimnames.info.type is RObjectType.VEC else ()
        return {axis: labels for axis, item in enumerate(axes) if (labels := self._names(item))}

    def _vector(self, name: str, item: RObject) -> Variable:
        attributes = self.pairs(item.attributes)
        classes = self.classes(item)
        values = self._strings(item) if item.info.type is RObjectType.STR else item.value
        if "integer64" in classes:  # 64-bit integers, kept in the bytes of doubles
            values = np.ma.masked_equal(values.view(np.int64), np.iinfo(np.int64).min)
        if np.ma.is_masked(values):
            values = np.ma.filled(values.astype(float), np.nan)
        shape = tuple(attributes["dim"].value.tolist()) if "dim" in attributes else (-1,)
        values = np.asarray(values).reshape(shape, order="F")
        axis_labels = self._axis_labels(attributes.get("dimnames"))
        if "factor" in classes:
            levels = self._names(attributes["levels"])
            labels = np.array([None, *levels], dtype=object)[np.nan_to_num(values).astype(int)]
            return from_array(name, labels, levels=tuple(filter(None, dict.fromkeys(levels))))
        if unit := next((_SECONDS[known] for known in classes if known in _SECONDS), None):
            return from_array(name, np.where(np.isfinite(values), values * float(unit), np.nan).astype("datetime64[s]"))
        if item.info.type is RObjectType.LGL and values.size:
            return ready(name, values.astype(np.float32), "boolean", axis_labels=axis_labels)
        if values.dtype.kind == "f":
            values = np.where(np.isnan(values), np.nan, values)  # R's NA is a signalling NaN, which NumPy warns of
        variable = from_array(name, values, axis_labels=axis_labels)
        codes = attributes.get("labels")  # haven keeps SPSS's and Stata's value labels here
        if codes and codes.info.type in (RObjectType.INT, RObjectType.REAL):
            names = self._names(self.pairs(codes.attributes).get("names"))
            return replace(variable, value_labels=dict(zip(map(float, codes.value), names, strict=False)))
        return variable

    def _sparse(self, name: str, slots: dict[str, RObject]) -> Variable:
        from scipy.sparse import csc_array

        if "uplo" in slots:
            return unusable(name, (), "is a symmetric or triangular sparse matrix; save it using as.matrix")
        matrix = csc_array((slots["x"].value, slots["i"].value, slots["p"].value), shape=tuple(slots["Dim"].value))
        return replace(self._arrays.sparse(name, matrix), axis_labels=self._axis_labels(slots.get("Dimnames")))
