"""A rectangle of cells as typed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.readers import limits


class Grid:
    """Trimmed cells, "" where empty, column after column in one Arrow array.

    One array keeps 20,000 columns as quick as 20, and Arrow works on it without holding the GIL.
    """

    def __init__(self, cells: pa.Array, n_rows: int, fields: np.ndarray | None = None) -> None:
        self.cells = cells
        self.n_rows = n_rows
        self.n_columns = len(cells) // n_rows if n_rows else 0
        self.fields = fields  # in delimited text, how many fields each row has

    @classmethod
    def from_table(cls, table: pa.Table, fields: np.ndarray | None = None) -> "Grid":
        limits.check_table_shape(*table.shape)
        chunks = [chunk for column in table.itercolumns() for chunk in column.chunks]
        cells = pa.chunked_array(chunks, pa.large_string()).combine_chunks()
        return cls(pc.utf8_trim_whitespace(pc.fill_null(cells, "")), table.num_rows, fields)

    @cached_property
    def filled(self) -> np.ndarray:
        """Rows × columns: whether a cell holds anything."""
        filled = pc.not_equal(self.cells, "").to_numpy(zero_copy_only=False)
        return filled.reshape(self.n_columns, self.n_rows).T

    def pick(self, rows: Sequence[int] | np.ndarray, columns: Sequence[int] | np.ndarray) -> pa.Array:
        """The cells of these rows, column after column."""
        places = np.asarray(columns, dtype=np.int64)[:, None] * self.n_rows + np.asarray(rows, dtype=np.int64)
        return self.cells.take(places.ravel())

    def row(self, row: int) -> list[str]:
        return self.pick([row], np.arange(self.n_columns)).to_pylist()
