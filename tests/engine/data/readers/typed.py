from pathlib import Path
from tempfile import TemporaryDirectory

from engine.data.import_options import ImportOptions
from engine.data.readers import read_source


def read_text(text, options=None):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "table.txt")).write_bytes(text.encode())
        return read_source(path, options or ImportOptions())
