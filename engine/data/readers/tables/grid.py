"""A rectangle of cells as typed."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLOCK_CELLS = 100_000


class Grid:
    """Trimmed cells, "" where empty, in Arrow arrays that each hold some columns end to end.

    Working on such blocks keeps 20,000 columns as quick as 20, and Arrow does it without holding the GIL.
    """

    def __init__(self, columns: list[pa.ChunkedArray], fields: np.ndarray | None = None) -> None:
        """`columns` is emptied on the way, so that the cells are never in memory twice."""
        self.n_rows, self.n_columns = len(columns[0]), len(columns)
        self.fields = fields  # in delimited text, how many fields each row has
        self.block_width = max(1, BLOCK_CELLS // self.n_rows)
        self.has_line_break = False
        self._blocks: list[pa.Array] = []
        filled = []
        while columns:
            block = pa.concat_arrays([chunk for column in columns[: self.block_width] for chunk in column.chunks])
            del columns[: self.block_width]
            self._blocks.append(self._trimmed(block.fill_null("") if block.null_count else block))
            filled.append(pc.binary_length(self._blocks[-1]).to_numpy() > 0)
        self.filled = np.concatenate(filled).reshape(self.n_columns, self.n_rows).T  # rows × columns

    def _trimmed(self, block: pa.Array) -> pa.Array:
        characters = np.frombuffer(block.buffers()[2] or b"", np.int8)  # signed, so that all beyond ASCII is low
        if characters.min(initial=127) > ord(" "):
            return block
        self.has_line_break |= any((characters == end).any() for end in b"\n\r")
        return pc.utf8_trim_whitespace(block)

    def pick(self, rows: Sequence[int] | np.ndarray, columns: Sequence[int] | np.ndarray) -> pa.Array:
        """The cells of these rows, column after column. The columns must be in order."""
        blocks, places = np.divmod(np.asarray(columns), self.block_width)
        wanted = np.asarray(rows, dtype=np.int64)
        parts = [
            self._blocks[block].take((places[blocks == block, None] * self.n_rows + wanted).ravel())
            for block in np.unique(blocks)
        ]
        return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)

    def row(self, row: int) -> list[str]:
        return self.pick([row], np.arange(self.n_columns)).to_pylist()
