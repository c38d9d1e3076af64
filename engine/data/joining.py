"""Adding files: more variables for the same rows, or more rows as the test set."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from pathlib import PurePath
from types import EllipsisType

import numpy as np

from engine.data.kinds import as_classes
from engine.data.labels import labels_of
from engine.data.source import Source, Variable
from engine.data.wording import counted, shape_text, suggestion
from engine.errors import Refusal


def usual_length(variables: Iterable[Variable]) -> int:
    """The number of rows that most variables have; among equals, that of the largest."""
    votes: Counter[int] = Counter()
    cells: Counter[int] = Counter()
    for shape, count in Counter(each.shape for each in variables if each.shape and each.kind != "other").items():
        votes[shape[0]] += count
        cells[shape[0]] += count * prod(shape)
    return max(votes, key=lambda length: (length > 1, votes[length], cells[length]), default=0)


def add_variables(variables: dict[str, Variable], other: Source, key: str | None) -> list[str]:
    """Add the variables of another file in place, and return notes on how that went."""
    added, notes = (_by_order(variables, other), []) if key is None else _by_key(variables, other, key)
    for variable in added:
        name = variable.name
        while name in variables:
            name = f"{PurePath(other.name).stem}/{name}"
        variables[name] = variable if name == variable.name else _renamed(variable, name)
    return notes


def _renamed(variable: Variable, name: str) -> Variable:
    return replace(variable, name=name, load=variable.read, load_in_steps=variable.read)


def _by_order(variables: Mapping[str, Variable], other: Source) -> list[Variable]:
    ours = {length for variable in variables.values() for length in variable.shape}
    if ours.isdisjoint(length for variable in other.variables.values() for length in variable.shape):
        raise Refusal(
            f"{other.name} has {counted(usual_length(other.variables.values()), 'row')} and the data has "
            f"{usual_length(variables.values()):,}, so they cannot be joined by row order. "
            "Join them by a key, or add the file as the test set."
        )
    repeated = {
        name for name in shared_columns(variables, other) if _same_values(variables[name], other.variables[name])
    }
    for name in shared_columns(variables, other):
        if name not in repeated and _are_shuffled_names(variables[name], other.variables[name]):
            raise Refusal(f"{other.name} has its rows in another order, to judge by {name}. Join by that key instead.")
    return [variable for name, variable in other.variables.items() if name not in repeated]


def shared_columns(variables: Mapping[str, Variable], other: Source) -> list[str]:
    """The columns that both hold: those that could be a key."""
    return [
        name
        for name, theirs in other.variables.items()
        if name in variables
        and all(len(each.shape) == 1 and each.kind != "other" for each in (variables[name], theirs))
    ]


def _are_shuffled_names(ours: Variable, theirs: Variable) -> bool:
    return are_names(ours) and set(labels_of(ours).levels) == set(labels_of(theirs).levels)


def are_names(column: Variable) -> bool:
    """Whether each row has a label or whole number of its own."""
    values = column.values
    if values.dtype != object and not np.all(values == np.round(values)):
        return False
    return len(set(values.tolist())) == len(values)


def _by_key(variables: Mapping[str, Variable], other: Source, key: str) -> tuple[list[Variable], list[str]]:
    for holder, names in (("The data", variables), (other.name, other.variables)):
        if key not in names:
            raise Refusal(f"{holder} has no variable {key} to join by. {suggestion(key, names)}")
        if len(names[key].shape) != 1 or (names[key].kind == "other" and not names[key].as_text):
            raise Refusal(f"The key {key} must hold one label or number a row.")
    ours, theirs = (labels_of(as_classes(names[key])) for names in (variables, other.variables))
    row_of: dict[str, int] = {}
    for row, code in enumerate(theirs.codes.tolist()):
        if code >= 0 and row_of.setdefault(theirs.levels[code], row) != row:
            raise Refusal(f"{other.name} has more than one row where {key} is {theirs.levels[code]}.")
    rows = np.array([*(row_of.get(level, -1) for level in ours.levels), -1])[ours.codes]
    unmatched = int(np.sum(rows < 0))
    if unmatched == len(rows):
        raise Refusal(f"No value of {key} is the same in {other.name} and in the data.")
    added = {name: _reordered(each, len(theirs.codes), rows) for name, each in other.variables.items() if name != key}
    for name in set(shared_columns(variables, other)) - {key}:
        if _same_values(variables[name], added[name], rows >= 0):
            del added[name]
    return list(added.values()), [f"{other.name} has no match for {counted(unmatched, 'row')}."] if unmatched else []


def _reordered(variable: Variable, length: int, rows: np.ndarray) -> Variable:
    """Along its first axis of that length, if it has one. Row -1 is missing."""
    if length not in variable.shape:
        return variable
    along = variable.shape.index(length)

    def take(values: np.ndarray) -> np.ndarray:
        values = np.moveaxis(values, along, 0)
        padded = np.concatenate([values, _missing(values, 1)]) if rows.min() < 0 else values
        return np.moveaxis(padded[rows], 0, along)

    typed = variable.as_text
    return replace(
        variable,
        shape=(*variable.shape[:along], len(rows), *variable.shape[along + 1 :]),
        load=lambda: take(variable.values),
        load_in_steps=None,
        axis_labels={axis: labels for axis, labels in variable.axis_labels.items() if axis != along},
        as_text=(lambda: take(typed())) if typed else None,
    )


def _missing(like: np.ndarray, rows: int) -> np.ndarray:
    return np.full((rows, *like.shape[1:]), None if like.dtype == object else np.nan)


@dataclass(frozen=True)
class HeldOut:
    """The rows that test files added at the end."""

    files: str
    first_row: int
    rows: int
    lacks: frozenset[str]  # variables that no test file holds


def add_test_rows(variables: dict[str, Variable], files: Sequence[Source]) -> HeldOut:
    """Lengthen the variables in place with the rows of the test files, matched by name."""
    matched: dict[str, tuple[Source, Variable]] = {}
    for file in files:
        for name, variable in _counterparts(variables, file).items():
            if name in matched and not _same_values(variable, matched[name][1]):
                raise Refusal(f"The test files {matched[name][0].name} and {file.name} both hold {name}. Keep one.")
            matched[name] = file, variable
    first_row = usual_length(variables[name] for name in matched)
    matched = {name: match for name, match in matched.items() if variables[name].shape[:1] == (first_row,)}
    rows = usual_length(variable for _, variable in matched.values())
    for name, (file, variable) in matched.items():
        if variable.shape != (expected := (rows, *variables[name].shape[1:])):
            raise Refusal(
                f"In {file.name}, {variable.name} is {shape_text(variable.shape)}, "
                f"but the test set needs {shape_text(expected)}."
            )
    lengthened = [name for name, variable in variables.items() if variable.shape[:1] == (first_row,)]
    for name in lengthened:
        variables[name] = _stacked(variables[name], rows, *matched.get(name, (None, None)))
    return HeldOut(", ".join(file.name for file in files), first_row, rows, frozenset(lengthened).difference(matched))


def _same_values(one: Variable, other: Variable, rows: np.ndarray | EllipsisType = ...) -> bool:
    """Files that lie side by side may each carry the same column, such as the identifiers or the target."""
    numbers = object not in (one.values.dtype, other.values.dtype)
    return one.shape == other.shape and np.array_equal(one.values[rows], other.values[rows], equal_nan=numbers)


def _counterparts(variables: Mapping[str, Variable], file: Source) -> dict[str, Variable]:
    shared = {name: variable for name, variable in file.variables.items() if name in variables}
    if not shared and len(file.variables) == 1:
        # A lone array is named after its file, as in x_train.npy and x_test.npy.
        (only,) = file.variables.values()
        alike = [name for name, variable in variables.items() if variable.shape[1:] == only.shape[1:]]
        if len(alike) == 1:
            shared = {alike[0]: only}
    if not shared:
        raise Refusal(f"{file.name} cannot be the test set: none of its variables has the name of one in the data.")
    return shared


def _stacked(ours: Variable, rows: int, file: Source | None, theirs: Variable | None) -> Variable:
    fault = ours.fault
    if file and theirs:
        if ours.kind in ("text", "date") and (theirs.kind != "other" or theirs.as_text):
            theirs = as_classes(theirs)
        elif theirs.fault or theirs.kind not in ("numeric", "boolean"):
            fault = fault or f"In {file.name}: {theirs.fault or f'{ours.name} holds text, not numbers.'}"
            theirs = theirs if theirs.kind == "numeric" else None

    def load() -> np.ndarray:
        return np.concatenate([ours.values, theirs.values if theirs else _missing(ours.values, rows)])

    def as_text() -> np.ndarray:
        top = as_classes(ours).values
        return np.concatenate([top, as_classes(theirs).values if theirs else _missing(top, rows)])

    return replace(
        ours,
        shape=(ours.shape[0] + rows, *ours.shape[1:]),
        load=load,
        load_in_steps=None,
        axis_labels={axis: labels for axis, labels in ours.axis_labels.items() if axis},
        fault=fault,
        as_text=as_text if ours.as_text or (theirs and theirs.as_text) else None,
    )
