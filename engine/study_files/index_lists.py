"""Where an index list starts, if it fits counted from either 0 or 1 and the user has not said.

In a study file it then counts from 1 if any of the joined files is from MATLAB or R. Everywhere else it follows its own
file. Where the two differ, the start is stated on the way in or out, so that every version picks the same columns.
"""

from dataclasses import replace

from engine.data.blocks import first_index, guesses_start, list_start
from engine.data.names import find
from engine.data.opening import OpenData, open_data
from engine.data.source import Source
from engine.data.spec import AxisRule, Block, DataSpec
from engine.errors import Refusal


class ListStarts:
    def __init__(self, source: Source | None = None) -> None:
        self._source = source  # so that no file is read twice

    def for_file(self, spec: DataSpec) -> DataSpec:
        return self._stated(spec, 0)

    def from_file(self, spec: DataSpec) -> DataSpec:
        return self._stated(spec, 1)

    def _stated(self, spec: DataSpec, first: int) -> DataSpec:
        if not spec.added or not any(guesses_start(rule) for block in spec.blocks for rule in block.axes):
            return spec
        try:
            self._source = data = open_data(spec, self._source)
        except Refusal:  # missing or changed data gets its message when the study is loaded
            return spec

        def stated(block: Block, rule: AxisRule) -> AxisRule:
            return replace(rule, first_index=first) if _is_disputed(data, block, rule) else rule

        blocks = (replace(block, axes=tuple(stated(block, rule) for rule in block.axes)) for block in spec.blocks)
        return replace(spec, blocks=tuple(blocks))


def _is_disputed(data: OpenData, block: Block, rule: AxisRule) -> bool:
    if rule.variable is None or not guesses_start(rule):
        return False
    index, length = find(data.variables, rule.variable), data.blocks[block.name][0].variable.shape[rule.axis]
    return list_start(index, length, data.counts_from) != first_index(index.values, length, data.counts_from)
