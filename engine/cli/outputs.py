"""The files that a command writes. matplotlib and the like are slow to import, so each is imported when wanted."""

import argparse
from collections.abc import Callable
from pathlib import Path

from engine.export.atomic import replacing
from engine.export.destinations import check_destination
from engine.export.names import distinct, file_stem
from engine.export.page import FORMATS
from engine.export.views import views_of
from engine.figures.figure import Figure
from engine.figures.view import View
from engine.outcome import Outcome
from engine.solvers.stop import Stop
from engine.validation.comparison import best_result


def _ending_in(*suffixes: str) -> Callable[[str], Path]:
    """A wrong name is refused before anything is fitted."""

    def checked(name: str) -> Path:
        if Path(name).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"“{name}” must end in {' or '.join(suffixes)}")
        return Path(name)

    return checked


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--figures", type=Path, metavar="DIR", help="write each model's four plots, and pinned ones, into this folder")
    add("--format", choices=FORMATS, default="png", help="of the figures")
    add("--slides", type=_ending_in(".pptx"), metavar="DECK.pptx", help="write a PowerPoint deck")
    add(
        "--script",
        type=_ending_in(".py"),
        metavar="FILE.py",
        help="write a scikit-learn script for the best model, and with several models one more for each other",
    )
    add(
        "--tables",
        type=_ending_in(".xlsx", ".csv"),
        metavar="FILE",
        help="write the comparison, curves, fold scores, held-out predictions and weights: "
        "as the sheets of FILE.xlsx, or as FILE-curves.csv and so on",
    )
    add("--methods", type=_ending_in(".txt", ".md"), metavar="FILE.txt", help="write a methods paragraph")


def write_outputs(
    arguments: argparse.Namespace, outcome: Outcome, more: dict[str, Figure], pinned: tuple[Figure, ...], stop: Stop
) -> None:
    """`more` holds further figures by their file stems."""
    views = views_of(outcome, stop)
    if arguments.figures is not None:
        _write_figures(outcome, views, more, pinned, arguments.figures, arguments.format)
    if arguments.slides is not None:
        from engine.export.deck import save_deck

        hypotheses = [figure for stem, figure in more.items() if stem.startswith("hypothesis")]
        save_deck(outcome, pinned, arguments.slides, stop, more=hypotheses)
    if arguments.script is not None:
        _write_scripts(outcome, views, arguments.script, arguments.embed)
    if arguments.tables is not None:
        _write_tables(outcome, views, arguments.tables)
    if arguments.methods is not None:
        from engine.export.methods import methods_text

        check_destination(arguments.methods, outcome.study)
        with replacing(arguments.methods) as file:
            file.write(f"{methods_text(outcome, views)}\n".encode())


def _write_figures(
    outcome: Outcome, views: list[View], more: dict[str, Figure], pinned: tuple[Figure, ...], folder: Path, suffix: str
) -> None:
    from engine.export.images import save_figure
    from engine.figures.catalogue import shown_plots

    figures = {
        file_stem(view.name, plot.name): plot.figure(view)
        for view in views
        for plot in shown_plots(view, outcome.study.panes)
    }
    figures |= more | {file_stem(f"pinned {number}", each.title): each for number, each in enumerate(pinned, start=1)}
    for stem, figure in figures.items():
        save_figure(figure, folder / f"{stem}.{suffix}")


def _write_scripts(outcome: Outcome, views: list[View], path: Path, embed: bool) -> None:
    from engine.export.script.writing import save_script

    best = best_result(outcome.results)
    for view, stem in zip(views, distinct(file_stem(view.name) for view in views), strict=True):
        save_script(outcome, view, path if view.result is best else path.with_stem(f"{path.stem}-{stem}"), embed)


def _write_tables(outcome: Outcome, views: list[View], path: Path) -> None:
    from engine.export.spreadsheets import save_table, save_workbook, table_format
    from engine.export.tables import all_tables

    tables = all_tables(views)
    if table_format(path) == "xlsx":
        check_destination(path, outcome.study)
        save_workbook(list(tables.values()), path, views[0].stop)
        return
    for name, table in tables.items():
        own = path.with_stem(f"{path.stem}-{name}")
        check_destination(own, outcome.study)
        save_table(table, own, views[0].stop)
