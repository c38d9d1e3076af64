"""What goes on each slide of a deck."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from engine.data.wording import counted
from engine.errors import Refusal
from engine.export.atomic import replacing
from engine.export.methods import methods_text
from engine.export.powerpoint import Deck
from engine.export.views import target_words, views_of
from engine.figures.catalogue import shown_plots
from engine.figures.comparison import paired_scores, score_label, titled
from engine.figures.figure import Figure
from engine.figures.view import Plot, View
from engine.outcome import Outcome
from engine.solvers.stop import Stop
from engine.validation.comparison import compare

ROWS_PER_SLIDE = 9


def save_deck(
    outcome: Outcome,
    pinned: Sequence[Figure],
    path: Path,
    stop: Stop,
    report: Callable[[float], None] = lambda fraction: None,
    more: Sequence[Figure] = (),
) -> None:
    """Write the pinned figures or, without any, each model's plots and `more`. A title and the comparison lead."""
    deck, views = Deck(), views_of(outcome, stop)
    if not (views or pinned):
        raise Refusal("There is nothing to put on slides yet. Pick a target, or pin a plot.")
    if views:
        _add_opening(deck, outcome, views, with_scores=not pinned)
    steps: list[Callable[[], None]] = [partial(_add_figure, deck, figure) for figure in pinned]
    if not pinned:
        shown: set[tuple[str, str]] = set()
        steps += [
            partial(_add_plot, deck, plot, view, methods_text(outcome, [view]), shown)
            for view in views
            for plot in shown_plots(view, outcome.study.panes)
        ]
        steps += [partial(_add_figure, deck, figure) for figure in more]
    for done, step in enumerate(steps):
        stop.check()
        report(done / len(steps))
        step()
    with replacing(path) as file:
        deck.write(file)
        stop.check()


def _add_opening(deck: Deck, outcome: Outcome, views: list[View], with_scores: bool) -> None:
    setup, dataset, methods = views[0].setup, views[0].dataset, methods_text(outcome, views)
    size = f"{counted(len(dataset.x), 'row')}, {counted(len(dataset.features), 'feature')}"
    lines = [f"{outcome.source.name}: {size}", ", ".join(view.name for view in views)]
    deck.add_title(titled(f"Predicting {target_words(views[0])}", setup), lines, methods)
    comparison = compare(outcome.results, outcome.names)
    title = f"{score_label(setup)} of {counted(len(views), 'model') if len(views) > 1 else views[0].name}"
    footnote = f"Validation: {setup.plan.description}. {comparison.caveat}"
    for start in range(0, len(comparison.rows), ROWS_PER_SLIDE):
        rows = [comparison.headings, *comparison.rows[start : start + ROWS_PER_SLIDE]]
        deck.add_table(titled(title + ", continued" * bool(start), setup), rows, comparison.verdict, footnote, methods)
    if with_scores and views[0].result.score is not None:
        deck.add_figure(paired_scores(comparison), methods)


def _add_figure(deck: Deck, figure: Figure) -> None:
    deck.add_figure(figure, getattr(figure, "notes", ""))


def _add_plot(deck: Deck, plot: Plot, view: View, methods: str, shown: set[tuple[str, str]]) -> None:
    """A pane may hold the same plot as another, or one that is the same for every model."""
    figure = plot.figure(view)
    if (figure.title, figure.subtitle) not in shown:
        shown.add((figure.title, figure.subtitle))
        deck.add_figure(figure, methods)
