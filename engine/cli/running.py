"""Carrying out a study without a window."""

import argparse
import json
from functools import partial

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
from engine.validation.analysis import Progress, run_job
from engine.validation.job import plan_job
from engine.validation.loading import Loaded
from engine.validation.result import ModelResult
from engine.validation.warm_up import warm_up


def complete_and_report(
    arguments: argparse.Namespace, study: Study, loaded: Loaded, findings: Findings, pinned: tuple[Figure, ...] = ()
) -> Outcome:
    stop = Stop()
    try:
        outcome = Outcome(study, loaded.source, fit_models(study, loaded, stop), findings)
        later = [comparison_section(outcome, stop), linking_section(outcome, stop)]
    finally:
        stop.request()  # after Ctrl+C, so that the pool's threads let the process end
    sections = [models_section(outcome), *later]
    figures = {stem: figure for section in sections for stem, figure in section.figures.items()}
    write_outputs(arguments, outcome, figures, pinned)
    if arguments.json:
        print(json.dumps({key: value for each in sections for key, value in each.json.items()}, allow_nan=False))
    else:
        print("\n\n".join(section.text for section in sections if section.text))
    return outcome


def fit_models(study: Study, loaded: Loaded, stop: Stop) -> tuple[ModelResult, ...]:
    """Check every model before any is fitted, so that a refusal costs no time."""
    setup, names = loaded.setup, model_names(study.models)
    assert setup is not None
    for job in [plan_job(setup, spec) for spec in study.models if spec not in loaded.results]:
        warm_up(job.spec, len(setup.dataset.features) > len(setup.plan.outer[0].train), stop)
        loaded.results[job.spec] = run_job(job, stop, partial(_show, names[job.spec.id]))
    return tuple(loaded.results[spec] for spec in study.models)


def _show(name: str, progress: Progress) -> None:
    show_progress(f"{name}: {progress.stage}", progress.done, progress.total)
