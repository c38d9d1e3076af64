"""Blocks against a target whose trials repeat, beside that target's reliability."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.data.rows import upright
from engine.data.spec import DataSpec
from engine.errors import Refusal
from engine.linking.answer import Answer, Cell, Reliability
from engine.linking.hypothesis import Hypothesis
from engine.linking.reliability import FEWEST_ROWS, LEAST_RELIABILITY, Correction, correct, split_half_reliability
from engine.linking.trials import find_trials
from engine.linking.workbench import Agenda, Outline, Step, Workbench, scored
from engine.settings.linking import Divisor
from engine.solvers.stop import Stop

SECONDS_PER_VALUE = 2e-6  # of the target, to find and split its repeats


def plan_ceiling(bench: Workbench) -> Agenda:
    target = bench.hypothesis.settings.repeated
    if target is None:
        raise Refusal("Choose a target of numbers that is the mean of repeated trials.")
    spec = replace(bench.hypothesis.data, targets=target.patterns)
    outline = bench.outline(spec)
    if outline.task == "classes":
        raise Refusal(f"A noise ceiling needs numbers that were recorded more than once, but {target.name} is classes.")
    blocks = bench.blocks_besides(spec.targets)
    specs = [replace(spec, features=block.patterns) for block in blocks.values()]
    steps = [Step(SECONDS_PER_VALUE * len(outline.rows) * outline.outputs, partial(_measure, bench, specs[0], outline))]
    steps += [
        Step(bench.forecast(outline, bench.width(block, outline.length)), partial(_predict, bench, own, row))
        for row, (block, own) in enumerate(zip(blocks.values(), specs, strict=True))
    ]
    blank = bench.blank({at: block.name for at, block in blocks.items()}, [target.name], spec, outline)
    return Agenda(replace(blank, target=target.name), steps)


def _measure(bench: Workbench, spec: DataSpec, outline: Outline, answer: Answer, stop: Stop) -> Answer:
    dataset, hypothesis = bench.set_up(spec, stop).dataset, bench.hypothesis
    parts = [upright(part) for part in bench.parts(spec.targets)]
    trials = find_trials(bench.data, parts, dataset, outline.rows, hypothesis.settings, stop)
    # The ceiling is that of the rows that are scored.
    values = trials.values if dataset.test is None else trials.values[dataset.test]
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    if np.count_nonzero(counts.max(axis=1) >= 2) < FEWEST_ROWS:
        raise Refusal(f"Reliability needs at least {FEWEST_ROWS} rows with two repeats, and {trials.source} has fewer.")
    repeats = " to ".join(dict.fromkeys((str(counts.min()), str(counts.max()))))
    reliability = split_half_reliability(values, hypothesis.validation.seed, stop)
    return replace(answer, reliability=Reliability(dataset.targets, reliability, f"{repeats} repeats, {trials.source}"))


def _predict(bench: Workbench, spec: DataSpec, row: int, answer: Answer, stop: Stop) -> Answer:
    assert answer.reliability is not None
    cell = Cell(row, 0, "numbers")
    try:
        setup = bench.set_up(spec, stop)
        if setup.dataset.targets != answer.reliability.targets:
            raise Refusal("Dropping this block's incomplete rows leaves other targets. Impute them instead.")
        return answer.with_cells(scored(cell, bench.analyse(setup, stop), spec))
    except Refusal as refusal:
        return answer.with_cells(replace(cell, problem=str(refusal)))


def corrected(hypothesis: Hypothesis, reliability: Reliability, cell: Cell, divisor: Divisor) -> Correction:
    summary = hypothesis.validation.over_targets
    return correct(cell.by_target, reliability.values, hypothesis.for_numbers.metric, divisor, summary)


def left_out(reliability: Reliability) -> int:
    return int(np.count_nonzero(~(reliability.values >= LEAST_RELIABILITY)))
