"""From a hypothesis to its answer, a step at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.data.opening import open_data
from engine.data.source import Source
from engine.linking.answer import Answer
from engine.linking.blocks import plan_blocks
from engine.linking.ceiling import plan_ceiling
from engine.linking.conditions import plan_conditions
from engine.linking.hypothesis import Hypothesis
from engine.linking.subsets import plan_features, plan_rows
from engine.linking.time_bins import plan_time
from engine.linking.workbench import Agenda, Workbench
from engine.settings.linking import Question
from engine.solvers.stop import Stop

_PLANNERS: dict[Question, Callable[[Workbench], Agenda]] = {
    "blocks": plan_blocks,
    "conditions": plan_conditions,
    "features": plan_features,
    "rows": plan_rows,
    "time": plan_time,
    "ceiling": plan_ceiling,
}


@dataclass(frozen=True)
class Progress:
    answer: Answer  # so far
    fraction: float


def plan(hypothesis: Hypothesis, source: Source) -> Agenda:
    return _PLANNERS[hypothesis.question](Workbench(hypothesis, open_data(hypothesis.data, source)))


def carry_out(
    agenda: Agenda, stop: Stop, report: Callable[[Progress], None] = lambda _: None, earlier: Answer | None = None
) -> Answer:
    """`earlier` is an answer that was stopped, to go on from."""
    answer = earlier or agenda.blank
    for step in agenda.steps[answer.steps_done :]:
        report(Progress(answer, 1 - agenda.seconds(answer) / agenda.seconds()))
        answer = replace(step.run(answer, stop), steps_done=answer.steps_done + 1)
    return replace(answer, finished=True)
