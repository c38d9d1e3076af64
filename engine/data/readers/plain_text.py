"""The text of a file, whichever of the usual encodings it has."""

from pathlib import Path

from charset_normalizer import from_bytes

from engine.data.readers import limits
from engine.errors import Refusal


def read_utf8(path: Path) -> bytes:
    limits.check_file_size(path, limits.TEXT_BYTES, "text")
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise Refusal("It is not text in UTF-8, UTF-16 or Windows-1252. If it is a table, save it as CSV in UTF-8.")
    return bytes(match.raw) if match.encoding == "utf_8" else str(match).encode()
