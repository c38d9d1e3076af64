"""Typed cells as numbers, booleans, dates or text."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.readers.labels import tidy, tidy_all
from engine.data.readers.tables import cells
from engine.data.readers.tables.decimal_mark import votes
from engine.data.readers.tables.grid import Grid
from engine.data.readers.variables import ready
from engine.data.source import Variable

_EXACT_INTEGERS = 2.0**53
_AFFIX = rf"{cells.CURRENCY}|\s?%$|\s({cells.UNIT})$"


def read_columns(grid: Grid, rows: np.ndarray, names: dict[int, str], decimal: str) -> Iterator[Variable]:
    """A variable per named column. Blocks of plain numbers, the bulk of most files, are converted at once."""
    for _, columns in groupby(names, key=lambda column: column // grid.block_width):
        block = list(columns)
        typed = grid.pick(rows, block)
        numbers, plain = _plain_numbers(typed, decimal, rows.size)
        for i, column in enumerate(block):
            if plain[i]:
                yield ready(names[column], numbers[i], "numeric")
            else:
                yield _untidy_column(names[column], typed.slice(i * rows.size, rows.size), rows, decimal)


def _plain_numbers(typed: pa.Array, decimal: str, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns × rows of numbers, and for each column whether they say all that its cells do."""
    if decimal == ",":
        # A point is then a thousands mark or a slip, so it must not pass as plain.
        typed = pc.replace_substring(pc.replace_substring(typed, ".", "?."), ",", ".")
    odd = np.zeros(len(typed), dtype=bool)
    try:
        numbers = typed.cast(pa.float64())
    except pa.ArrowInvalid:
        is_number = cells.matches(typed, r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
        odd = ~is_number & ~cells.among(typed, cells.MISSING)
        numbers = pc.if_else(is_number, typed, None).cast(pa.float64())
    values = numbers.to_numpy(zero_copy_only=False, writable=True).reshape(-1, n_rows)
    plain = ~odd.reshape(-1, n_rows).any(axis=1)
    whole = plain & ~(np.trunc(values[:, :20]) < values[:, :20]).any(axis=1)
    if whole.any():  # identifiers such as 007, or of 17 digits, lose something as numbers
        padded = pc.and_(pc.starts_with(typed, "0"), pc.greater(pc.binary_length(typed), 1))
        lossy = padded.to_numpy(zero_copy_only=False).reshape(-1, n_rows) & (values >= 1) | (values >= _EXACT_INTEGERS)
        plain &= ~(whole & lossy.any(axis=1))
    return values, plain


def _untidy_column(name: str, typed: pa.Array, rows: np.ndarray, decimal: str) -> Variable:
    # Each distinct cell is looked at once.
    encoded = typed.dictionary_encode()
    codes = encoded.indices.to_numpy()
    labels = tidy_all(encoded.dictionary.to_numpy(zero_copy_only=False))
    spellings = pa.array(labels, pa.string()).fill_null("")
    labels[cells.among(spellings, cells.MISSING)] = None
    present = ~cells.missing_among_numbers(spellings)

    def as_text() -> np.ndarray:
        return labels[codes]

    lower = pc.ascii_lower(spellings)
    true, false = cells.among(lower, cells.TRUE), cells.among(lower, cells.FALSE)
    if present.any() and (true | false)[present].all() and (true.any() or not cells.among(lower, ["f"]).any()):
        return ready(name, np.where(present, true, np.nan)[codes], "boolean", as_text=as_text)
    if present.any() and cells.matches(spellings, cells.DATE)[present].all():
        return ready(name, np.where(present, labels, None)[codes], "date")  # type: ignore[call-overload]

    tally = np.bincount(codes)
    quantity = cells.matches(spellings, cells.QUANTITY)
    word = present & ~quantity
    signs_only = not present.any() and sum(label is not None for label in labels) > 1
    mostly_words = tally[word].sum() > tally[quantity].sum() and word.sum() >= quantity.sum()
    long_identifiers = not word.any() and cells.matches(spellings, r"\d{16,}").any()
    if mostly_words or signs_only or (long_identifiers and cells.matches(spellings, r"\d+")[present].all()):
        return ready(name, as_text(), "text")

    numbers = _numbers(spellings, quantity, tally, decimal)
    if np.isnan(numbers[quantity]).sum() > 1:  # the column may have been pasted in with a mark of its own
        points, commas, _ = votes(spellings)
        if min(points, commas) == 0 and max(points, commas) > 1:
            numbers = _numbers(spellings, quantity, tally, "." if points else ",")
    strays = np.flatnonzero((present & np.isnan(numbers))[codes])
    fault = None
    if strays.size:
        code = codes[strays[0]]
        problem = "is not written like the other numbers" if quantity[code] else "is not a number"
        others = f" ({strays.size:,} such cells in all)" if strays.size > 1 else ""
        fault = (
            f"Row {rows[strays[0]] + 1}, column “{tidy(name)}”: “{labels[code][:40]}” {problem}{others}. "
            "Correct or clear it in the file, or treat the column as classes."
        )
    return ready(name, numbers[codes], "numeric", fault=fault, as_text=as_text)


def _numbers(spellings: pa.Array, quantity: np.ndarray, tally: np.ndarray, decimal: str) -> np.ndarray:
    """NaN for a word, for the wrong decimal mark, and for a unit or currency other than the column's own."""
    found = pc.extract_regex(spellings, f"(?P<affix>{_AFFIX.replace('(', '(?:')})").field("affix")
    affixes = pc.utf8_trim_whitespace(found).to_numpy(zero_copy_only=False)
    counts: Counter[str] = Counter()
    for affix, count in zip(affixes[quantity], tally[quantity], strict=True):
        counts[affix] += count
    usual = max(counts, key=counts.__getitem__, default="")

    bare = pc.replace_substring_regex(spellings, rf" ?({_AFFIX}) ?", "")
    bare = pc.replace_substring_regex(bare, r"^\((.*)\)$", r"-\1")  # as accountants write a negative
    valid = quantity & (affixes == usual) & cells.matches(bare, cells.number(decimal))
    thousands = "," if decimal == "." else r"\."
    for old, new in [(f"{thousands}|{cells.GROUPING}", ""), (",", "."), ("[−–]", "-"), ("[dD]", "e"), ("∞", "inf")]:
        bare = pc.replace_substring_regex(bare, old, new)
    return pc.if_else(valid, bare, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
