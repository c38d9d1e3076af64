"""`shrinklab fit`: cross-validate models on a file."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path

from engine.cli import study_options
from engine.cli.data_options import add_data_options, data_spec
from engine.cli.report import as_json, as_text
from engine.data.opening import open_data
from engine.data.shaping import build_dataset
from engine.errors import Refusal
from engine.models.catalogue import FIRST_MODEL, MODELS
from engine.models.naming import model_names
from engine.solvers.stop import Stop
from engine.study import ModelSpec
from engine.validation.analysis import Progress, run_job
from engine.validation.job import plan_job
from engine.validation.result import ModelResult
from engine.validation.setup import Setup, prepare
from engine.validation.warm_up import warm_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    study_options.add_study_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--figures", type=Path, metavar="DIR", help="write each model's four plots into this folder")
    add("--format", choices=["png", "svg", "pdf"], default="png", help="of the figures")


def run(arguments: argparse.Namespace) -> None:
    data = data_spec(arguments)
    if not data.targets:
        raise Refusal("Name the target with --y. `shrinklab inspect` lists the variables of a file.")
    tasks = [MODELS[name].tasks for name in arguments.model]
    only_regresses = ("numbers",) in tasks and ("classes",) not in tasks
    dataset = build_dataset(open_data(data), data, prefer_numbers=only_regresses)
    specs = study_options.model_specs(arguments, arguments.model or [FIRST_MODEL[dataset.task]])
    setup = prepare(dataset, study_options.preprocessing(arguments), study_options.validation(arguments))
    results = fit_all(setup, specs)
    if arguments.figures is not None:
        from engine.export.folder import save_default_figures  # matplotlib is slow to import

        save_default_figures(results, arguments.figures, arguments.format)
    print(json.dumps(as_json(results), allow_nan=False) if arguments.json else as_text(results))


def fit_all(setup: Setup, specs: tuple[ModelSpec, ...]) -> list[ModelResult]:
    """Check every model before any is fitted, so that a refusal costs no time."""
    stop, names, results = Stop(), model_names(specs), []
    try:
        for job in [plan_job(setup, spec) for spec in specs]:
            warm_up(job.spec, len(setup.dataset.features) > len(setup.plan.outer[0].train), stop)
            results.append(run_job(job, stop, partial(_show, names[job.spec.id])))
    finally:
        stop.request()  # after Ctrl+C, so that the pool's threads let the process end
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)
    return results


def _show(name: str, progress: Progress) -> None:
    text = f"{name}: {progress.stage} {progress.done} of {progress.total}"
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
    elif progress.done == progress.total:
        print(text, file=sys.stderr)
