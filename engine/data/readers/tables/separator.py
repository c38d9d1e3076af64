"""Which character parts the cells of delimited text."""

import csv
import re
from collections import Counter

from engine.data.readers.tables.cells import ANY_NUMBER, DATE

_CANDIDATES = "\t;|, "  # ties go to the first
_NUMBER = re.compile(ANY_NUMBER)
_DATE = re.compile(DATE)
_UNSPLIT = re.compile(r"[\t;|,]|^[-+\d.]+ +[-+\d.]+$")
_LINE_CHARACTERS = 100_000  # below the csv module's limit for one field


def find_separator(lines: list[str]) -> str | None:
    """The separator that gives even rows of plain cells; None for a single column."""
    if declared := re.fullmatch(r'"?sep=(.)"?', lines[0]):
        return declared[1]
    lines = [line for line in lines if line.strip() and not line.startswith("#")] or lines
    if len(lines) > 1 and not _NUMBER.fullmatch(lines[0]) and "," not in lines[0]:
        unspaced = (line.strip() for line in lines[1:] if " " not in line.strip())
        if sum(bool(_NUMBER.fullmatch(line)) for line in unspaced) > 0.8 * (len(lines) - 1):
            return None  # one name over numbers, whose commas are not separators
    scores = {separator: _score(lines, separator) for separator in _CANDIDATES}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else None


def _score(lines: list[str], separator: str) -> float:
    if not any(separator in line for line in lines):
        return 0
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    rows = [
        next(csv.reader([line[:_LINE_CHARACTERS]], delimiter=separator, skipinitialspace=True), []) for line in lines
    ]
    # Rows cut short above all count as equally long.
    widths = [min(len(row), 1000) for row in rows]
    width, count = max(Counter(widths).items(), key=lambda item: (item[1] * min(item[0], 3), item[0]))
    split = sum(other > 1 for other in widths)
    if width < 2 or split < len(rows) / 4:
        return 0
    sample = [cell.strip() for row, n in zip(rows, widths, strict=True) if n == width for cell in row[:40]]
    numbers = [bool(_NUMBER.fullmatch(cell)) for cell in sample]
    plain = sum(number or not _UNSPLIT.search(cell) for cell, number in zip(sample, numbers, strict=True)) / len(sample)
    evenness = (count + split) / (2 * len(rows))
    if separator != " ":
        return evenness * (0.5 + plain / 2)
    # Spaces also part the words of a single column of labels.
    has_columns = widths[0] > 1 or width > 2 or all(numbers[-width:]) or lines[0].startswith('"')
    is_table = any(numbers) and has_columns and count > 0.6 * len(rows) and not _DATE.fullmatch(lines[-1])
    return 0.9 * evenness * plain if is_table else 0
