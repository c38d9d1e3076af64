"""Each model's default plots, written into a folder."""

import re
from pathlib import Path

from engine.export.images import save_figure
from engine.figures.catalogue import default_plots
from engine.figures.view import View
from engine.models.naming import model_names
from engine.validation.result import ModelResult


def file_stem(*words: str) -> str:
    """Return a name that every file system accepts."""
    return re.sub(r"\W+", "-", " ".join(words).lower()).strip("-")[:120]


def save_default_figures(results: list[ModelResult], folder: Path, image_format: str) -> None:
    names = model_names([result.job.spec for result in results])
    for result in results:
        view = View(result, results=tuple(results), names=names)
        for plot in default_plots(view):
            save_figure(plot.figure(view), folder / f"{file_stem(view.name, plot.name)}.{image_format}")
