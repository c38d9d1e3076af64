"""Two text formats of machine learning, each read by one library call."""

import io
from pathlib import Path

import numpy as np

from engine.data.import_options import ImportOptions
from engine.data.readers.labels import tidy
from engine.data.readers.plain_text import read_utf8
from engine.data.readers.variables import StoredArrays, from_array, source_of
from engine.data.source import Source
from engine.errors import Refusal


def read_arff(path: Path, options: ImportOptions) -> Source:
    from scipy.io.arff import loadarff

    data = read_utf8(path)
    if b"\n{" in data or b"\n@end" in data:
        raise Refusal("ARFF with sparse rows or relational attributes is not read. Save it as CSV.")
    try:
        records, about = loadarff(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig"))
    except (NotImplementedError, UnicodeEncodeError) as error:
        raise Refusal(
            "ARFF with string attributes, or with labels outside ASCII, is not read. Save it as CSV."
        ) from error
    variables = []
    for name in about.names():
        kind, levels = about[name]
        if kind == "nominal":
            labels = np.where(records[name] == b"?", b"", np.char.strip(records[name], b"'\""))
            variables.append(from_array(name, labels, levels=tuple(tidy(level.strip("'\"")) for level in levels)))
        else:
            variables.append(from_array(name, records[name].copy()))
    return source_of(path.name, variables)


class _Lines(io.BytesIO):
    """The library's loop holds the GIL, but other threads get a turn whenever it calls this."""

    def __next__(self) -> bytes:
        return super().__next__()


def read_svmlight(path: Path, options: ImportOptions) -> Source:
    from sklearn.datasets import load_svmlight_file

    features, labels = load_svmlight_file(_Lines(read_utf8(path)))
    return source_of(path.name, [StoredArrays(path).sparse("X", features), from_array("y", labels)])
