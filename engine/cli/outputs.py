"""The files that a command writes."""

import argparse
from pathlib import Path

from engine.figures.figure import Figure
from engine.outcome import Outcome


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--figures", type=Path, metavar="DIR", help="write each model's four plots into this folder")
    add("--format", choices=["png", "svg", "pdf"], default="png", help="of the figures")


def write_outputs(
    arguments: argparse.Namespace, outcome: Outcome, more: dict[str, Figure], pinned: tuple[Figure, ...] = ()
) -> None:
    if arguments.figures is not None:
        from engine.export.folder import save_default_figures  # matplotlib is slow to import
        from engine.export.images import save_figure

        save_default_figures(list(outcome.results), arguments.figures, arguments.format)
        for stem, figure in more.items():
            save_figure(figure, arguments.figures / f"{stem}.{arguments.format}")
