"""Short texts for many rows at once, as Arrow arrays: the pieces of the scored file's reasons and notes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.schema import TypedRows
from softmax_lab.tables import trimmed
from softmax_lab.tables.arrays import Ints, lengths, scalar, spelled, to_arrow

CELL_WIDTH = 40  # characters


def cells_as_typed(rows: TypedRows, name: str) -> pa.Array:
    """Return each row's cell without padding, and cut short if it is long."""
    cells = trimmed(rows.column(name).values).take(to_arrow(rows.cell_codes(name)))
    if lengths(cells).max(initial=0) <= CELL_WIDTH:
        return cells
    start = pc.utf8_slice_codeunits(cells, 0, CELL_WIDTH)
    return pc.if_else(pc.equal(start, cells), cells, spelled(start, "…"))


def filled_or(cells: pa.Array, filled: pa.Array, empty: str) -> pa.Array:
    """Return `filled`, with the text `empty` in the rows whose cell is empty."""
    blank = lengths(cells) == 0
    return pc.if_else(to_arrow(blank), scalar(empty), filled) if blank.any() else filled


def repeated(text: str, count: int) -> pa.Array:
    """Return the same text for `count` rows."""
    return pa.repeat(scalar(text), count)


def joined_by_row(pieces: Sequence[tuple[Ints, pa.Array]], count: int, separator: str) -> pa.Array:
    """Return one string for each of `count` rows: its texts from all the pieces in order, joined by `separator`.

    Each piece is an array of row indices, and an array with a text for each of them.
    """
    if not pieces:
        return repeated("", count)
    rows = np.concatenate([rows for rows, _ in pieces])
    texts = pa.concat_arrays([texts for _, texts in pieces]).take(to_arrow(np.argsort(rows, kind="stable")))
    starts = np.append(0, np.cumsum(np.bincount(rows, minlength=count))).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(to_arrow(starts), texts), scalar(separator))
