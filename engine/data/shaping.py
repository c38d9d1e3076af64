"""From variables and their roles to the arrays of one analysis."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from engine.data.blocks import parts_of
from engine.data.dataset import Dataset, Labels, Topic
from engine.data.default_features import default_features
from engine.data.examples import is_simulated
from engine.data.features import Columns, check_size, check_usable, drop_empty, encode, incomplete_rows, without
from engine.data.labels import are_few_integers, is_categorical, labels_of, on_rows
from engine.data.opening import OpenData
from engine.data.parts import Part
from engine.data.rows import check_finite, column_part, filters_text, passing, upright
from engine.data.source import Progress, Source, Variable
from engine.data.spec import DataSpec
from engine.data.targets import read_target
from engine.data.wording import counted, listed, shape_text
from engine.errors import Refusal
from engine.solvers.stop import Stop

FEWEST_ROWS = 3
Notes = dict[str, Topic]


def build_dataset(
    source: Source,
    spec: DataSpec,
    prefer_numbers: bool = False,
    progress: Progress | None = None,
    stop: Stop | None = None,
) -> Dataset:
    """`prefer_numbers` says that the model only regresses, so that a target of a few integers is not classes.

    `progress` and `stop` serve the reading of big arrays.
    """
    data = OpenData.of(source)
    notes: Notes = dict.fromkeys(data.notes, "file")
    targets = _target_parts(data, spec)
    length = targets[0].rows
    roles = {name: column_part(data, name, length) for name in (spec.groups, spec.fold_column, spec.row_names) if name}
    rows = np.flatnonzero(passing(data, spec.where, length))
    if not len(rows):
        raise Refusal(f"There are no rows where {filters_text(spec.where)}." if spec.where else "There are no rows.")
    is_test = _test_rows(data, spec, length)
    features = _feature_columns(data, spec, targets, list(roles.values()), rows, notes)
    used = [*targets, *(columns.part for columns in features)]
    _check_test_files(data, used)
    check_size(length, sum(part.width for part in targets), "targets")
    check_size(len(rows), sum(columns.width for columns in features), "features")
    for part in used:
        part.variable.read(progress, stop)
    target = read_target(without(targets, []), spec, rows, prefer_numbers)

    rows = _keep(rows, target.present(rows), f"no {listed([part.name for part in targets], 2)}", "target", notes)
    splits = {name: labels_of(roles[name].as_column()) for name in (spec.groups, spec.fold_column) if name}
    for name, labels in splits.items():
        if any(roles[name].shares_cells(part).any() for part in targets):
            raise Refusal(f"{name} is the target, so it cannot also split the rows into folds.")
        rows = _keep(rows, (labels.codes[rows] >= 0) | is_test[rows], f"no {name}", "groups", notes)
    if spec.drop_incomplete:
        rows = _keep(rows, ~incomplete_rows(features)[rows], "a missing feature", "rows", notes)
    test = is_test[rows]
    _check_row_counts(spec, data, test)

    finished = target.finish(rows, test)
    encoded = encode(features, rows, rows[~test])
    check_finite(encoded.x, encoded.names, rows)
    encoded = drop_empty(encoded, test)
    notes |= dict.fromkeys(finished.notes, "target")
    notes |= dict.fromkeys(encoded.notes, "features")
    return Dataset(
        x=encoded.x,
        y=finished.y,
        features=tuple(encoded.names),
        targets=finished.names,
        classes=finished.classes,
        groups=on_rows(splits[spec.groups], rows) if spec.groups else None,
        folds=on_rows(splits[spec.fold_column], rows) if spec.fold_column else None,
        test=test if test.any() else None,
        row_names=_row_names(roles[spec.row_names], rows) if spec.row_names else None,
        source_rows=rows,
        covariates=_covariates(data, length, rows),
        simulated=is_simulated(spec.file),
        notes=tuple(notes),
        topics=notes,
        feature_variables=tuple(dict.fromkeys(columns.part.name for columns in features)),
    )


def _target_parts(data: OpenData, spec: DataSpec) -> list[Part]:
    if not spec.targets:
        raise Refusal("Pick a target: the variable to predict.")
    parts = [upright(part) for pattern in spec.targets for part in parts_of(data.variables, data.blocks, pattern)]
    for part in parts:
        _check_table(part)
        if part.rows != parts[0].rows:
            raise Refusal(f"{parts[0].name} has {counted(parts[0].rows, 'row')}, but {part.name} has {part.rows:,}.")
    return parts


def _check_table(part: Part) -> None:
    check_usable(part)
    if len(part.variable.shape) > 2 and part.name == part.variable.name:
        raise Refusal(
            f"{part.name} is {shape_text(part.variable.shape)}. Make a block of it, "
            "to say which axis is the samples and whether to average, slice or flatten the others."
        )


def _feature_columns(
    data: OpenData, spec: DataSpec, targets: list[Part], roles: list[Part], rows: np.ndarray, notes: Notes
) -> list[Columns]:
    length = targets[0].rows
    roles = roles + [column_part(data, rule.variable, length) for rule in spec.test_where]
    left_out: list[str] = []
    if spec.features:
        parts, roles = _named_features(data, spec.features, roles, length)
    else:
        filtered = [column_part(data, rule.variable, length) for rule in spec.where]
        roles += [part for part in filtered if len(on_rows(labels_of(part.as_column()), rows).levels) == 1]
        parts, left_out = default_features(data, length, {*targets, *roles})
    features = without(parts, targets + roles)
    if not features:
        raise _no_features(data, spec, length, left_out)
    for columns in features:
        part = columns.part
        _check_table(part)
        if part.rows != length:
            raise Refusal(f"{part.name} has {counted(part.rows, 'row')}, but the target has {length:,}.")
        if part.sample_axis and part.name not in data.blocks and part.width > 1:
            notes[f"{part.name} is transposed: its {length:,} columns match the target's rows."] = "features"
    if left_out:
        notes[f"Left out unless picked: {listed(left_out, 3)}."] = "features"
    target_variables = {part.variable for part in targets}
    if spec.features and (near := [part for part in parts if part.variable in target_variables]):
        shared = sum(each.width for each in without(near, [])) - sum(each.width for each in without(near, targets))
        if shared:
            notes[f"Left out of the features for holding the target: {counted(shared, 'column')}."] = "features"
    return features


def _named_features(
    data: OpenData, patterns: Sequence[str], roles: list[Part], length: int
) -> tuple[list[Part], list[Part]]:
    """The parts that the patterns stand for, and the roles that still bar a column: one named outright is wanted."""
    parts, outright = [], set()
    for pattern in patterns:
        matches = parts_of(data.variables, data.blocks, pattern)
        if len(matches) == 1 and matches[0].width == 1:
            outright.add(matches[0].name)
        for part in matches:
            turned = part.rows != length and part.variable.shape[1:] == (length,) and part.name not in data.blocks
            parts.append(Part(part.name, part.variable, sample_axis=1) if turned and not part.picks else part)
    return parts, [part for part in roles if part.name not in outright]


def _no_features(data: OpenData, spec: DataSpec, length: int, left_out: list[str]) -> Refusal:
    if spec.features:
        return Refusal("No features are left: those picked are the target or play another role. Pick other features.")
    if left_out:
        return Refusal(f"There are only row numbers or identifiers to predict from: {listed(left_out)}. Pick features.")
    arrays = [f"{name} is {shape_text(each.shape)}" for name, each in data.variables.items() if len(each.shape) > 1]
    advice = f"Make a block of an array ({listed(arrays, 3)})" if arrays else "Add the file that holds the features"
    return Refusal(f"There is nothing else with the target's {counted(length, 'row')} to predict from. {advice}.")


def _test_rows(data: OpenData, spec: DataSpec, length: int) -> np.ndarray:
    is_test = passing(data, spec.test_where, length) if spec.test_where else np.zeros(length, dtype=bool)
    if held_out := data.held_out:
        if length != held_out.first_row + held_out.rows:
            raise Refusal(f"The test set ({held_out.files}) does not hold the target.")
        is_test[held_out.first_row :] = True
    return is_test


def _check_test_files(data: OpenData, used: Sequence[Part]) -> None:
    held_out = data.held_out
    if held_out and (lacking := [part.variable.name for part in used if part.variable.name in held_out.lacks]):
        raise Refusal(f"The test set ({held_out.files}) lacks {listed(lacking)}. Add a test file that holds it.")


def _keep(rows: np.ndarray, kept: np.ndarray, reason: str, topic: Topic, notes: Notes) -> np.ndarray:
    if not kept.any():
        raise Refusal(f"Every row has {reason}.")
    if dropped := int(np.sum(~kept)):
        notes[f"Dropped {counted(dropped, 'row')} with {reason}."] = topic
    return rows[kept]


def _check_row_counts(spec: DataSpec, data: OpenData, test: np.ndarray) -> None:
    if (spec.test_where or data.held_out) and not test.any():
        condition = f" where {filters_text(spec.test_where)}" if spec.test_where else ""
        raise Refusal(f"The test set is empty: none of its rows{condition} is among the rows kept.")
    if test.all():
        raise Refusal("Every row is in the test set, which leaves none to train on.")
    if (training := int(np.sum(~test))) < FEWEST_ROWS:
        raise Refusal(f"That leaves {counted(training, 'row')} to train on. An analysis needs at least {FEWEST_ROWS}.")


def _row_names(part: Part, rows: np.ndarray) -> tuple[str, ...]:
    return tuple(cell or "" for cell in labels_of(part.as_column()).cells[rows])


def _covariates(data: OpenData, length: int, rows: np.ndarray) -> dict[str, Callable[[], Labels | np.ndarray]]:
    return {
        name: partial(_covariate, variable, rows)
        for name, variable in data.variables.items()
        if variable.shape in ((length,), (length, 1), (1, length)) and variable.kind != "other"
    }


def _covariate(variable: Variable, rows: np.ndarray) -> Labels | np.ndarray:
    values = variable.values.ravel()[rows]
    if is_categorical(variable) or are_few_integers(values):
        return on_rows(labels_of(variable), rows)
    return values.astype(np.float64)
