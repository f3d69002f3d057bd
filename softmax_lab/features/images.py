"""Tables whose rows are square grey pictures, a pixel to a column."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from softmax_lab.schema import as_numbers
from softmax_lab.tables import RowIndex, Table

MIN_SIDE = 8
_SAMPLE = 300  # rows
_LIKENESS = 0.15  # of correlation: how much more a pixel must resemble its neighbours than a pixel half a row away


def find_pixels(table: Table, target: str | None = None) -> tuple[str, ...]:
    """Return the names of the columns that form a square image, in row-major order, or () if there are none."""
    if len(table.columns) < MIN_SIDE**2 or len(table) < 2:
        return ()
    rows = np.linspace(0, len(table) - 1, min(len(table), _SAMPLE)).astype(int)
    samples = {}
    for column in table.columns:
        numbers = as_numbers(column.take(rows))
        if column.name != target and numbers.unreadable.mean() < 0.5:
            samples[column.name] = np.nan_to_num(numbers.values).clip(-1e30, 1e30)
    for names in (_numbered_alike(list(samples)), list(samples)):
        side = math.isqrt(len(names))
        if side >= MIN_SIDE:
            values = np.array([samples[name] for name in names])  # (columns, rows)
            square = _trim_to_square(values, side)
            if _is_picture(values[square], side):
                return tuple(names[square])
    return ()


def pictures(table: Table, names: Sequence[str], rows: RowIndex | None = None) -> NDArray[np.float32]:
    """Return the images in these pixel columns, unscaled and with 0 for a missing pixel: (rows, side, side)."""
    side = math.isqrt(len(names))
    columns = [table[name] if rows is None else table[name].take(rows) for name in names]
    pixels = np.empty((len(names), len(columns[0])), np.float32)
    for line, column in zip(pixels, columns, strict=True):
        line[:] = as_numbers(column).values.clip(-1e30, 1e30)  # within float32
    pixels[np.isnan(pixels)] = 0
    return np.ascontiguousarray(pixels.T).reshape(-1, side, side)


def _numbered_alike(names: Sequence[str]) -> list[str]:
    """Return the largest family of names that differ only in their numbers, such as pixel0, pixel1 or 1x1, 1x2."""
    families = defaultdict(list)
    for name in names:
        families[re.sub(r"\d+", "0", name)].append(name)
    return max(families.values(), key=len, default=[])


def _trim_to_square(values: NDArray[np.float64], side: int) -> slice:
    """Return a slice of side² consecutive columns of `values` (columns, rows), which are the likeliest pixels.

    Surplus columns are dropped one at a time, from whichever end differs more from its neighbouring pixels.
    """
    first, last = 0, len(values) - 1
    while last - first >= side * side:
        front = np.abs(values[first] - values[[first + 1, first + side]]).mean()
        back = np.abs(values[last] - values[[last - 1, last - side]]).mean()
        first, last = (first + 1, last) if front > back else (first, last - 1)
    return slice(first, last + 1)


def _is_picture(values: NDArray[np.float64], side: int) -> bool:
    """Whether columns (side², rows) correlate like pixels: more at lags 1 and `side` than at lag `side // 2`.

    Columns that share a common cause, or that trace one smooth curve, fail the comparison.
    """
    centred = values - values.mean(1, keepdims=True)
    varies = np.ptp(values, axis=1) > 0
    normalised = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-30)

    def correlation(lag: int) -> float:
        pairs = varies[lag:] & varies[:-lag]
        return (normalised[lag:] * normalised[:-lag])[pairs].sum() / max(pairs.sum(), len(values) / 8)

    return min(correlation(1), correlation(side)) > max(correlation(side // 2), 0) + _LIKENESS
