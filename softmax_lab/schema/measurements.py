"""A shortcut for wide tables: columns of plain fractions are summarised together, a few hundred at a time.

It gives what `kinds` would find for each alone. Any column about which there could be more to say is left to `kinds`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from softmax_lab.schema.formats import ColumnFormat, Extent, Kind
from softmax_lab.schema.missing import stated_codes
from softmax_lab.schema.numbers import LARGEST_SHARE, settled_decimal
from softmax_lab.tables import Column
from softmax_lab.tables.arrays import Floats, plain_numbers

MOST_ROWS = 5000  # with more, the work on each column's cells outweighs that of looking at it alone
_CELLS_AT_ONCE = 100_000


class Measurement(NamedTuple):
    """A column of numbers that need no rule to read, and give no cause for a notice."""

    name: str
    format: ColumnFormat
    low: float
    high: float
    missing: int  # rows without a value
    distinct: int


def measurements(columns: Sequence[Column], below: float) -> Iterator[Measurement]:
    """Yield the columns mostly filled with plain numbers, with some fractions and some values under `below`."""
    if not columns or not 0 < len(columns[0]) <= MOST_ROWS:
        return
    step = _CELLS_AT_ONCE // len(columns[0])
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        found = {column.name: values for column in some if (values := _rows(column)) is not None}
        if found:
            yield from _summarised(list(found), np.array(list(found.values())), below)


def _rows(column: Column) -> Floats | None:
    if column.declared.kind not in (None, "number") or stated_codes(column):
        return None
    plain = plain_numbers(column.values)
    is_native = column.native is not None and column.native.all()
    if plain is None or settled_decimal(column) not in ((".", None) if is_native else (".",)):
        return None
    return plain[column.codes]


def _summarised(names: Sequence[str], values: Floats, below: float) -> Iterator[Measurement]:
    """`values` are (columns, rows), with NaN for a blank."""
    ordered, each = np.sort(values), np.arange(len(values))  # with the blanks last
    filled = np.count_nonzero(ordered == ordered, axis=1)
    distinct = 1 + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
    sizes = np.sort(np.where(values == 0, np.nan, np.abs(values)))
    median_size = sizes[each, (np.count_nonzero(sizes == sizes, axis=1) - 1) // 2]
    lows, highs = ordered[:, 0], ordered[each, filled - 1]
    is_ordinary = (ordered > np.floor(ordered)).any(axis=1) & (distinct > 1) & (2 * filled > values.shape[1])
    facts = np.array([lows, highs, median_size, values.shape[1] - filled, distinct]).T.tolist()
    for place in np.flatnonzero(is_ordinary & (lows < below)).tolist():
        low, high, size, missing, count = facts[place]
        if not (_could_be_code(high) or _could_be_code(-low)):
            format = ColumnFormat(Kind.NUMBER, shares=max(-low, high) <= LARGEST_SHARE, extent=Extent(low, high, size))
            yield Measurement(names[place], format, low, high, int(missing), int(count))


def _could_be_code(extreme: float) -> bool:
    """Codes for "no answer" lie at a column's ends, and are whole numbers or like 999.9."""
    return extreme > 0 and (extreme.is_integer() or str(extreme).startswith("99"))
