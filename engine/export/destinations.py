"""Where an export may not go."""

from pathlib import Path

from engine.errors import Refusal
from engine.study import Study


def check_destination(path: Path, study: Study, *other_inputs: Path) -> None:
    """A table saved over the file that it came from would destroy the data."""
    files = [study.data.file, *(added.file for added in study.data.added)]
    for data in (*(Path(file.path) for file in files), *other_inputs):
        if path.exists() and data.exists() and path.samefile(data):
            raise Refusal(f"“{path.name}” is the data itself. Save under another name.")
