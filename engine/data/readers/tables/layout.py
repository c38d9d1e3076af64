"""Finding the table among titles, units, notes and empty rows."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from engine.data.readers.tables import cells
from engine.data.readers.tables.grid import Grid
from engine.data.readers.variables import first_few
from engine.errors import Refusal

_END_ROWS = 60  # rows looked at, at each end of the table and from its middle
_COLUMNS = 100  # columns looked at
_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|summe|gesamt|mean|average|avg|mittelwert|median|sd|sem|std|st\.? ?dev\.?|min|max):?", re.I
)


@dataclass(frozen=True)
class Layout:
    """Rows are counted from 0."""

    header: int | None
    rows: np.ndarray
    notes: list[str]


def find_layout(grid: Grid, header_row: int | None) -> Layout:
    """`header_row` is the user's choice, as in ImportOptions."""
    counts = grid.filled.sum(axis=1)
    used = np.flatnonzero(counts)
    if not used.size:
        raise Refusal("It is empty.")
    if header_row and not (0 < header_row <= grid.n_rows and counts[header_row - 1]):
        raise Refusal(f"Row {header_row} cannot be the header, since it is empty. Choose another header row.")
    sample = _Sample(grid, used[used >= header_row - 1] if header_row else used, counts)
    header = sample.find_header() if header_row is None else header_row - 1 if header_row else None
    rows = used[used > header] if header is not None else used[used >= sample.first_row()]
    units = sample.units_rows(rows) if header is not None else []
    rows = rows[len(units) :]
    footer = sample.footer_rows(rows)
    rows = rows[: rows.size - len(footer)]
    asides = _asides(grid, header, rows, counts, sample.width)
    rows = np.setdiff1d(rows, asides)
    if not rows.size:
        raise Refusal("It has a header or a line of text, but no rows of data.")

    above = used[used < (rows[0] if header is None else header)].tolist()
    skipped = [(above, "above the table"), (units, "units or descriptions"), (footer, "notes or totals at the end")]
    notes = [
        _skip_note(grid, which, why) for which, why in [*skipped, (asides, "comments or repeated headers")] if which
    ]
    if header is None and header_row is None:
        notes.append("The first row looks like data, so the columns are numbered.")
    if sample.width == 1 and 0 < rows[-1] - rows[0] + 1 - rows.size < rows.size - 1:
        # Dropping a gap in a lone column would pair its later values with the wrong samples.
        rows = np.arange(rows[0], rows[-1] + 1)
        notes.append("The empty rows in this single column are read as missing values.")
    return Layout(header, rows, notes)


def _skip_note(grid: Grid, rows: list[int], why: str) -> str:
    start = next(filter(None, grid.row(rows[0])))[:40]
    numbers = first_few([str(row + 1) for row in rows])
    return f"Skipped row{'s' if len(rows) > 1 else ''} {numbers} ({why}), starting “{start}”."


def _asides(grid: Grid, header: int | None, rows: np.ndarray, counts: np.ndarray, width: int) -> list[int]:
    """Comment lines inside the table, and the header again where files were joined."""
    if width == 1:
        return []
    comment = cells.matches(grid.pick(rows, [0]), r"(#|//)\s.*")
    asides = rows[comment & (counts[rows] <= width / 2)].tolist() if not comment.all() else []
    if header is not None:
        names = grid.row(header)
        same = rows[counts[rows] == counts[header]]
        for column in np.flatnonzero(grid.filled[header]):
            if not same.size:
                break
            same = same[cells.among(grid.pick(same, [column]), [names[column]])]
        if not cells.matches(grid.pick([header], range(grid.n_columns)), f"|{cells.QUANTITY}").all():
            asides += same.tolist()
    return sorted(asides)


class _Sample:
    """Some cells from the top, middle and bottom of a grid, each known as a value, a word or missing."""

    def __init__(self, grid: Grid, used: np.ndarray, counts: np.ndarray) -> None:
        # The width is that of the row which holds the median cell, so that many short notes do not sway it.
        self.width = int(np.quantile(counts[used], 0.5, weights=counts[used], method="inverted_cdf"))
        self.counts = counts
        self.wide = counts > self.width / 2
        first_wide = int(self.wide[used].argmax())
        ends = [used[:_END_ROWS], used[first_wide:][:_END_ROWS], _spread(used, _END_ROWS), used[-_END_ROWS:]]
        self.rows: list[int] = np.unique(np.concatenate(ends)).tolist()
        columns = np.flatnonzero(grid.filled[used[self.wide[used]]].any(axis=0))
        columns = np.unique(np.concatenate([columns[:10], _spread(columns, _COLUMNS), columns[-10:]]))
        typed = grid.pick(self.rows, columns)

        def by_row(flat: np.ndarray) -> dict[int, np.ndarray]:
            return dict(zip(self.rows, flat.reshape(columns.size, -1).T, strict=True))

        value = cells.matches(typed, f"{cells.QUANTITY}|{cells.DATE}|(?i:true|false)")
        self.text = by_row(typed.to_numpy(zero_copy_only=False))
        self.value = by_row(value)
        self.word = by_row(~value & ~cells.missing_among_numbers(typed))
        plain = pc.if_else(cells.matches(typed, r"-?\d+([.,]\d+)?"), pc.replace_substring(typed, ",", "."), None)
        self.number = by_row(plain.cast("float64").to_numpy(zero_copy_only=False))

        body = [row for row in self.rows if self.wide[row]]
        self.body = body[1:] or body
        values = np.sum([self.value[row] for row in self.body], axis=0)
        words = np.sum([self.word[row] for row in self.body], axis=0)
        self.typed = (values > 0) & (values >= words)  # columns of numbers, dates or booleans
        self.tallies = [Counter(self.text[row][i] for row in self.rows) for i in range(columns.size)]

    def first_row(self) -> int:
        """Where a table without a header starts."""
        return next(row for row in self.rows if self.wide[row] or (self._values(row) and not self.word[row].any()))

    def find_header(self) -> int | None:
        wide = [row for row in self.rows if self.wide[row]]
        if not self.typed.any():
            fullest = max(self.counts[row] for row in wide[:10])
            first = next(row for row in wide if self.counts[row] >= fullest - (not self.text[row][0]))
            return None if self._recurring(first).sum() == self.word[first].sum() > 0 else first
        start = next((row for row in wide if self._values(row) > self._words(row)), wide[-1])
        above = [row for row in self.rows if row < start and self._may_be_names(row)]
        if self._has_numbers_as_names(start, has_rival=bool(above)):
            return start
        if not above:
            return None
        return min(above, key=lambda row: self._rank_as_names(row, follows_rival=row - 1 in above))

    def _rank_as_names(self, row: int, follows_rival: bool) -> tuple[int, ...]:
        """Of several rows of words, the names are the most varied and the tersest, and then the last."""
        typed = self.text[row]
        return (
            self._is_units(row) and follows_rival,
            follows_rival and self._recurring(row).sum() > self.word[row][~self.typed].sum() / 2,
            -len({*typed[1:]} - {""}),
            typed[0].startswith("#"),
            len(" ".join(typed).split()) > 2 * typed.size or any("{" in cell for cell in typed),
            follows_rival and (any(map(cells.is_unit, typed[self.typed])) or self._may_be_data_with_a_stray(row)),
            -row,
        )

    def _may_be_data_with_a_stray(self, row: int) -> bool:
        if self._words(row) > 1:
            return False
        for column in np.flatnonzero(~self.typed):
            forms = [_form(self.text[other][column]) for other in self.body if other > row]
            if len(set(forms)) < len(forms) and _form(self.text[row][column]) not in forms:
                return False
        return True

    def units_rows(self, rows: np.ndarray) -> list[int]:
        """The rows of units or descriptions that follow the header."""
        found = []
        for row in rows[: min(2, rows.size - 1)].tolist():
            if row in self.text and self.width > 1 and not "".join(self.text[row]).strip("-–—=:"):
                found.append(row)  # dashes, for "no unit" or as a rule
                continue
            if row not in self.text or not self._words(row):
                break
            words = self.text[row][self.word[row] & self.typed]
            lone = self.width > 1 and not self.word[row][~self.typed].any() and not self.typed.all()
            varied = len(set(words)) > 1 and words.size > self.typed.sum() / 2 and not self._recurring(row).any()
            if not (self._is_units(row) or ((lone or varied) and not self._values(row))):
                break
            found.append(row)
        return found

    def footer_rows(self, rows: np.ndarray) -> list[int]:
        """The notes and totals that follow the data."""
        tail: list[int] = []
        for row in reversed(rows[1:].tolist()):
            if row not in self.text or not (self._is_summary(row) or self._may_be_note(row)):
                break
            tail.insert(0, row)
        while tail and self._is_bare_sample(tail[0]):
            tail.pop(0)
        return tail if any(self._is_summary(row) or self._reads_as_note(row) for row in tail) else []

    def _values(self, row: int) -> int:
        return int(self.value[row][self.typed].sum())

    def _words(self, row: int) -> int:
        return int(self.word[row][self.typed].sum())

    def _recurring(self, row: int) -> np.ndarray:
        """The row's words that come again in a column of labels, as data do and names do not."""
        again = np.array([tally[cell] > 1 for tally, cell in zip(self.tallies, self.text[row], strict=True)])
        return again & self.word[row] & ~self.typed

    def _may_be_names(self, row: int) -> bool:
        under_blank_corner = not self.text[row][0] and self.counts[row] + 1 >= self.width
        return bool((self.wide[row] or under_blank_corner) and self.word[row].any())

    def _is_units(self, row: int) -> bool:
        filled = [cell for cell in self.text[row][self.typed & (self.word[row] | self.value[row])] if cell != "1"]
        plain_numbers = np.isin(self.text[row][self.typed & self.value[row]], ["1"], invert=True).any()
        return not plain_numbers and sum(map(cells.is_unit, filled)) >= max(1, len(filled) / 2)

    def _has_numbers_as_names(self, row: int, has_rival: bool) -> bool:
        """Whether a row of mostly numbers names the columns, as wavelengths, years or 0, 1, 2 do."""
        below = [other for other in self.body if other > row]
        if not below:
            return False
        if not has_rival:
            clean = ~np.any([self.word[other] for other in below[2:] or below], axis=0)
            if (self.word[row] & self.typed & clean).any():
                return True
        if has_rival and self.counts[row] <= max(self.counts[other] for other in self.rows if other < row):
            return False
        numeric = self.typed & ~np.isnan(self.number[row])
        if not has_rival and self.text[row][self.value[row]].size > 2 and not numeric.any():
            return self._are_labelled_numbers(row, below)
        names, data = self.number[row][numeric], np.array([self.number[other][numeric] for other in below])
        steps = np.diff(names)
        if names.size < 2 or not ((steps > 0).all() or (steps < 0).all()):
            return False
        low, high = np.fmin.reduce(data), np.fmax.reduce(data)
        outside = np.mean((names < low - (high - low)) | (names > high + (high - low))) > 0.5 and len(below) > 2
        data_are_ordered = np.mean((np.diff(data) * steps[0] > 0).all(axis=1)) > 0.2
        counting = (steps == steps[0]).all() and (names % 1 == 0).all()
        unlike = not self.text[row][0] or (np.nan_to_num(data) % 1 != 0).any(axis=0).all()
        labelled = (self.word[row] & ~self._recurring(row)).any() and names.size > 2
        return bool(
            outside or (counting and unlike) or (not data_are_ordered and (names.size > 7 or (counting and labelled)))
        )

    def _are_labelled_numbers(self, row: int, below: list[int]) -> bool:
        """Whether the row holds the likes of "900 nm" or dates over plain numbers."""
        plain = np.any([~np.isnan(self.number[other]) for other in below], axis=0)
        labelled = np.array([bool(re.search(r"[^\d.,eE+\-−]|\d-\d", cell)) for cell in self.text[row]])
        return bool((plain & labelled)[self.value[row]].all())

    def _is_summary(self, row: int) -> bool:
        column, label = next(((i, cell) for i, cell in enumerate(self.text[row]) if cell), (0, ""))
        if not _SUMMARY.fullmatch(label) or self.tallies[column][label] > 1:
            return False
        # Max may be a participant.
        return label.lower() not in ("max", "min") or any(
            map(_SUMMARY.fullmatch, self.tallies[column].keys() - {label})
        )

    def _may_be_note(self, row: int) -> bool:
        if self.wide[row]:
            return not self._values(row) and self.typed.any() and self._reads_as_note(row, sentences_only=True)
        return not self._values(row) or bool(self.word[row][0] and (self.typed[0] or self._follows_gap(row)))

    def _follows_gap(self, row: int) -> bool:
        last_wide = max((other for other in self.rows if other < row and self.wide[other]), default=row)
        return bool((self.counts[last_wide:row] == 0).any())

    def _reads_as_note(self, row: int, sentences_only: bool = False) -> bool:
        for column in np.flatnonzero(self.word[row]):
            cell = self.text[row][column]
            usual = max(len(self.text[other][column].split()) for other in self.body[: len(self.body) // 2 + 1])
            if len(cell.split()) > usual + sentences_only or cell[0] in "#*`" or ": " in cell:
                return True
        apart = self._follows_gap(row) and self.width > 1
        return apart or (not sentences_only and (self._words(row) > 0 or not self.text[row].any()))

    def _is_bare_sample(self, row: int) -> bool:
        """Whether a row has no values but a label like those above it: s40 after s39."""
        if self._words(row) or self._values(row) or not self.text[row].any():
            return False
        return all(
            any(_form(self.text[other][column]) == _form(self.text[row][column]) for other in self.body if other != row)
            for column in np.flatnonzero(self.word[row])
        )


def _form(label: str) -> str:
    return re.sub(r"\d+", "0", label)


def _spread(items: np.ndarray, count: int) -> np.ndarray:
    return items[:: max(1, items.size // count)]
