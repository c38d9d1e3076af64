"""Opening a study for a command."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.errors import Refusal
from engine.solvers.stop import Stop
from engine.study_files.opening import DataNeeded, Opened, open_study


def add_study_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .shrinklab file")
    tip = "a data file of the study, where it has moved or should be replaced; repeatable"
    parser.add_argument("--data", type=Path, action="append", default=[], metavar="FILE", help=tip)


@contextmanager
def opened_study(arguments: argparse.Namespace) -> Iterator[Opened]:
    """Embedded data lasts until the block ends."""
    if absent := [path for path in arguments.data if not path.is_file()]:
        raise Refusal(f"{absent[0]}: The file does not exist.")
    with TemporaryDirectory(prefix="shrinklab-", ignore_cleanup_errors=True) as folder:
        try:
            opened = open_study(arguments.study, Path(folder), arguments.data, Stop(), lambda share: None)
        except DataNeeded as refusal:
            raise Refusal(f"{refusal} Name the right file with --data.") from None
        if opened.loaded.setup is None or not opened.study.models:
            raise Refusal(f"{arguments.study.name} has no target or no model yet. Open it in the window and add them.")
        if opened.note:
            print(opened.note, file=sys.stderr)
        yield opened
