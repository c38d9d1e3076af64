"""From the files of a DataSpec to one set of variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.data.blocks import block_parts, block_variable, counting_notes
from engine.data.examples import load_example
from engine.data.joining import HeldOut, add_test_rows, add_variables
from engine.data.kinds import as_classes, as_numbers
from engine.data.names import expand
from engine.data.parts import Part
from engine.data.readers import read_source
from engine.data.source import Source
from engine.data.spec import EXAMPLE_PREFIX, DataFile, DataSpec


@dataclass(eq=False)
class OpenData(Source):
    """The variables of all the files, followed by the named blocks."""

    blocks: dict[str, list[Part]] = field(default_factory=dict)
    held_out: HeldOut | None = None
    files: Mapping[DataFile, Source] = field(default_factory=dict)  # each as it was read
    recipe: DataSpec | None = None  # the fields of the spec that made these variables

    @classmethod
    def of(cls, source: Source) -> "OpenData":
        if isinstance(source, OpenData):
            return source
        return cls(source.name, dict(source.variables), source.notes, source.decided, source.sheets)


def open_data(spec: DataSpec, previous: Source | None = None) -> OpenData:
    """Read the files, join them, change kinds and name blocks. Nothing that `previous` has read is read again."""
    recipe = DataSpec(spec.file, kinds=spec.kinds, blocks=spec.blocks, added=spec.added)
    if isinstance(previous, OpenData) and previous.recipe == recipe:
        return previous
    known = previous.files if isinstance(previous, OpenData) else {}
    files = {file: known.get(file) or read_file(file) for file in (spec.file, *(added.file for added in spec.added))}
    data = OpenData.of(files[spec.file])
    data.files, data.recipe = files, recipe
    data.counts_from = max(source.counts_from for source in files.values())
    for added in spec.added:
        other = files[added.file]
        data.notes += tuple(f"{other.name}: {note}" for note in other.notes)
        if len(other.sheets) > 1 and added.file.options.sheet is None:
            data.notes += (f"{other.name}: of its {len(other.sheets)} sheets, {other.decided.sheet} was read.",)
        if not added.test:
            data.notes += tuple(add_variables(data.variables, other, added.key))
    if test_files := [files[added.file] for added in spec.added if added.test]:
        data.held_out = add_test_rows(data.variables, test_files)
    for pattern, kind in spec.kinds:
        for name in expand(data.variables, pattern):
            if fault := data.variables[name].fault:  # it is settled now
                data.notes = tuple(note for note in data.notes if not note.endswith(fault))
            data.variables[name] = (as_classes if kind == "classes" else as_numbers)(data.variables[name])
    for block in spec.blocks:
        data.blocks[block.name] = block_parts(data.variables, data.blocks, block, data.counts_from)
        data.notes += tuple(counting_notes(data.variables, block, data.blocks[block.name][0], data.counts_from))
        data.variables[block.name] = block_variable(block.name, data.blocks[block.name])
    return data


def read_file(file: DataFile) -> Source:
    if file.path.startswith(EXAMPLE_PREFIX):
        source = load_example(file.path.removeprefix(EXAMPLE_PREFIX))
    else:
        source = read_source(file.path, file.options)
    for variable in source.variables.values():
        variable.counts_from = source.counts_from
    return source
