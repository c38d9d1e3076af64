"""What goes on each slide of a deck."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine.data.wording import counted
from engine.errors import Refusal
from engine.export.atomic import replacing
from engine.export.methods import methods_text
from engine.export.powerpoint import Deck
from engine.export.views import target_words, views_of
from engine.figures.catalogue import PLOTS, shown_plots
from engine.figures.comparison import paired_scores, score_label, titled
from engine.figures.figure import Figure
from engine.figures.null_histogram import null_histogram
from engine.figures.view import TARGET, View
from engine.outcome import Outcome
from engine.solvers.stop import Stop
from engine.validation.comparison import compare
from engine.validation.permutation import finished_tests

ROWS_PER_SLIDE = 9

MOST_TARGETS_SHOWN = 6  # with more, a slide for each would swamp the deck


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
        _add_opening(deck, outcome, views)
    slides = [(figure, figure.notes) for figure in pinned] or _of_analysis(outcome, views, more)
    for done, (figure, notes) in enumerate(slides):
        stop.check()
        report(done / len(slides))
        deck.add_figure(figure, notes)
    with replacing(path) as file:
        deck.write(file)
        stop.check()


def _add_opening(deck: Deck, outcome: Outcome, views: list[View]) -> None:
    setup, dataset, methods = views[0].setup, views[0].dataset, methods_text(outcome, views)
    size = f"{counted(len(dataset.x), 'row')}, {counted(len(dataset.features), 'feature')}"
    lines = [f"{outcome.source.name}: {size}", ", ".join(view.name for view in views)]
    deck.add_title(titled(f"Predicting {target_words(views[0])}", setup), lines, methods)
    comparison = compare(outcome.results, outcome.names)
    title = f"{score_label(setup)} of {counted(len(views), 'model') if len(views) > 1 else views[0].name}"
    footnote = f"Validation: {setup.plan.description}. {comparison.caveat}"
    # An audience has no use for the time, and without it the type can be larger.
    kept = [column for column, heading in enumerate(comparison.headings) if heading != "Time"]
    headings, *body = ([row[column] for column in kept] for row in (comparison.headings, *comparison.rows))
    for start in range(0, len(body), ROWS_PER_SLIDE):
        rows = [headings, *body[start : start + ROWS_PER_SLIDE]]
        deck.add_table(titled(title + ", continued" * bool(start), setup), rows, comparison.verdict, footnote, methods)


def _of_analysis(outcome: Outcome, views: list[View], more: Sequence[Figure]) -> list[tuple[Figure, str]]:
    """Return each figure with its speaker notes."""
    methods, tests, slides = methods_text(outcome, views), finished_tests(outcome), []
    if views[0].result.score is not None:
        slides.append((paired_scores(compare(outcome.results, outcome.names)), methods))
    for view in views:
        view.stop.check()
        figures = [plot.figure(view) for plot in shown_plots(view, outcome.study.panes)]
        if 1 < len(targets := view.dataset.targets) <= MOST_TARGETS_SHOWN:
            figures += [PLOTS["predicted"].figure(replace(view, choices={TARGET.name: name})) for name in targets]
        if (test := tests.get(view.result.job.spec.id)) is not None:
            figures.append(null_histogram(test, view.result, view.name))
        own = methods_text(outcome, [view])
        slides += [(figure, own) for figure in figures]
    # A pane may hold the same plot as another, or one that is the same for every model.
    unique: dict[tuple[str, str], tuple[Figure, str]] = {}
    for figure, notes in (*slides, *((figure, "") for figure in more)):
        unique.setdefault((figure.title, figure.subtitle), (figure, notes))
    return list(unique.values())
