"""Carrying out a study without a window."""

import argparse
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.cli.comparison import comparison_section
from engine.cli.linking import linking_section
from engine.cli.outputs import write_outputs
from engine.cli.progress import show_progress
from engine.cli.report import models_section
from engine.figures.figure import Figure
from engine.models.naming import model_names
from engine.outcome import Findings, Outcome
from engine.solvers.stop import Stop
from engine.study import Study
from engine.study_files import SUFFIX
from engine.validation.analysis import Progress, run_job, with_refit
from engine.validation.job import plan_job
from engine.validation.loading import Loaded
from engine.validation.result import ModelResult
from engine.validation.warm_up import warm_up_for


def add_saving_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("saving").add_argument
    add("--save", type=Path, metavar="STUDY", help=f"save the study with its results, as a {SUFFIX} file")
    add("--embed", action="store_true", help="put a copy of the data into the saved study, and beside a script")


def complete_and_report(
    arguments: argparse.Namespace,
    known: Outcome,
    loaded: Loaded,
    pinned: Mapping[str, Figure],
    outdated: Findings,
    note: str = "",
) -> None:
    """Find what `known` and `loaded` lack, write the files that are asked for, and print the result.

    `outdated` was found on earlier data. What the study still asks of it is found again.
    """
    with stopping() as stop:
        outcome = replace(known, results=fit_models(known.study, loaded, stop))
        later = [comparison_section(outcome, outdated, stop), linking_section(outcome, outdated, stop)]
        sections = [models_section(outcome), *later]
        if arguments.save is not None:
            from engine.study_files.saving import save_study

            path = arguments.save if arguments.save.suffix.lower() == SUFFIX else Path(f"{arguments.save}{SUFFIX}")
            save_study(path, outcome, pinned, arguments.embed)
        figures = {stem: figure for section in sections for stem, figure in section.figures.items()}
        write_outputs(arguments, outcome, figures, tuple(pinned[key] for key in outcome.study.pins), stop)
    if arguments.json:
        report = {key: value for section in sections for key, value in section.json.items()}
        print(json.dumps(report | {"notes": [*filter(None, [note]), *report["notes"]]}, allow_nan=False))
    else:
        print("\n\n".join(section.text for section in sections if section.text))


@contextmanager
def stopping() -> Iterator[Stop]:
    """After Ctrl+C, the pool's threads must be told to stop before the process can end."""
    stop = Stop()
    try:
        yield stop
    finally:
        stop.request()


def fit_models(study: Study, loaded: Loaded, stop: Stop) -> tuple[ModelResult, ...]:
    """Check every model before any is fitted, so that a refusal costs no time."""
    setup, names = loaded.setup, model_names(study.models)
    assert setup is not None
    for job in [plan_job(setup, spec) for spec in study.models if spec not in loaded.results]:
        warm_up_for(job, stop)
        loaded.results[job.spec] = run_job(job, stop, partial(_show, names[job.spec.id]))
    return tuple(with_refit(loaded.results[spec], stop) for spec in study.models)


def _show(name: str, progress: Progress) -> None:
    show_progress(f"{name}: {progress.stage}", progress.done, progress.total)
