"""A fast path for wide tables: columns of plain decimal numbers are summarised together, a few hundred at a time.

It gives what `kinds` would find for each alone. Columns that may need a rule or a notice are left to `kinds`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from softmax_lab.schema.formats import ColumnFormat, Extent, Kind
from softmax_lab.schema.missing import stated_codes
from softmax_lab.schema.numbers import LARGEST_SHARE, settled_decimal
from softmax_lab.tables import Column
from softmax_lab.tables.arrays import Floats, plain_numbers

MOST_ROWS = 5000  # in a longer table, the call overhead for each column no longer matters
_CELLS_AT_ONCE = 100_000


class Measurement(NamedTuple):
    """The summary of a column of plain numbers, which needs no parsing rule and no notice."""

    name: str
    format: ColumnFormat
    low: float
    high: float
    missing: int  # rows without a value
    distinct: int


def measurements(columns: Sequence[Column], below: float) -> Iterator[Measurement]:
    """Yield a summary of each column that is mostly plain numbers, not all whole, with a minimum under `below`."""
    if not columns or not 0 < len(columns[0]) <= MOST_ROWS:
        return
    step = _CELLS_AT_ONCE // len(columns[0])
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        found = {column.name: values for column in some if (values := _plain_row_values(column)) is not None}
        if found:
            yield from _summarise(list(found), np.array(list(found.values())), below)


def _plain_row_values(column: Column) -> Floats | None:
    """Return a column's numbers (rows,), or None if parsing them could need a rule, such as a missing code."""
    if column.declared.kind not in (None, "number") or stated_codes(column):
        return None
    plain = plain_numbers(column.values)
    is_native = column.native is not None and column.native.all()
    if plain is None or settled_decimal(column) not in ((".", None) if is_native else (".",)):
        return None
    return plain[column.codes]


def _summarise(names: Sequence[str], values: Floats, below: float) -> Iterator[Measurement]:
    """Yield a summary of each named column that qualifies for `measurements`. `values` is (columns, rows), with NaN."""
    ordered, each = np.sort(values), np.arange(len(values))  # with the blanks last
    filled = np.count_nonzero(ordered == ordered, axis=1)
    distinct = 1 + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
    sizes = np.sort(np.where(values == 0, np.nan, np.abs(values)))
    median_size = sizes[each, (np.count_nonzero(sizes == sizes, axis=1) - 1) // 2]
    lows, highs = ordered[:, 0], ordered[each, filled - 1]
    is_ordinary = (ordered > np.floor(ordered)).any(axis=1) & (distinct > 1) & (2 * filled > values.shape[1])
    facts = np.array([lows, highs, median_size, values.shape[1] - filled, distinct]).T.tolist()
    for index in np.flatnonzero(is_ordinary & (lows < below)).tolist():
        low, high, size, missing, count = facts[index]
        if not (_could_be_code(high) or _could_be_code(-low)):
            format = ColumnFormat(Kind.NUMBER, shares=max(-low, high) <= LARGEST_SHARE, extent=Extent(low, high, size))
            yield Measurement(names[index], format, low, high, int(missing), int(count))


def _could_be_code(extreme: float) -> bool:
    """Whether a column's maximum, or its negated minimum, could be a missing code: a whole number, or like 999.9."""
    return extreme > 0 and (extreme.is_integer() or str(extreme).startswith("99"))
