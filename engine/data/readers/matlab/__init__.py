"""MAT files. Each version is read into the same tree of values, which is then flattened into variables."""

from pathlib import Path

from engine.data.import_options import ImportOptions
from engine.data.readers.matlab.tree import flatten
from engine.data.readers.variables import StoredArrays, source_of
from engine.data.source import Source


def read(path: Path, options: ImportOptions) -> Source:
    with path.open("rb") as stream:
        is_hdf5 = stream.read(516)[512:] == b"\x89HDF"
    if is_hdf5:
        from engine.data.readers.matlab.version73 import read_tree
    else:
        from engine.data.readers.matlab.version5 import read_tree
    return source_of(path.name, flatten("", read_tree(path), StoredArrays(path)))
