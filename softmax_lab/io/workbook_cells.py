"""A workbook's cells, each a value with a number format, as text."""

import datetime
import functools
import re
from collections.abc import Sequence

import numpy as np
from python_calamine import CellError

from softmax_lab.tables import Column, NumberFormat, Original, spell
from softmax_lab.tables.arrays import Ints, strings

_EPOCH = datetime.datetime(1899, 12, 30)  # day 0, for the days from March 1900 on
_LAST_DAY = 2_958_466  # the first that is past the year 9999
DAYS_TO_1904 = 1462
_BUILT_IN_DATES = {*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)}
_BUILT_IN_DURATION = 46
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general', re.IGNORECASE)


@functools.lru_cache(maxsize=1024)
def shows(number_format: NumberFormat) -> str:
    """Return how a format shows a number: as a 'date' (or time), a 'duration', with 'zeros' in front, or 'number'."""
    if isinstance(number_format, int):
        return (
            "date"
            if number_format in _BUILT_IN_DATES
            else "duration"
            if number_format == _BUILT_IN_DURATION
            else "number"
        )
    code = _LITERALS.sub("", number_format).split(";")[0].lower()
    if re.search(r"\[[hms]+\]", code):
        return "duration"
    return "date" if re.search("[dmyhs]", code) else "zeros" if re.fullmatch("00+", number_format) else "number"


def cell_text(value: object, number_format: NumberFormat = 0) -> tuple[str, bool]:
    """Return a cell as text, and whether that is a plain number. A day number that is no date stays a number."""
    if type(value) is str:
        return value, False
    if isinstance(value, CellError):
        return value.value, False
    if type(value) is not float:
        return spell(value), False
    shown = shows(number_format) if number_format else "number"
    if shown == "date" and 0 <= value < _LAST_DAY - 1e-8:
        # Excel counts a 29 February 1900 that never was.
        moment = _EPOCH + datetime.timedelta(days=value < 60, milliseconds=round(value * 86_400_000))
        return spell(moment.time() if value < 1 else moment), False
    if shown == "duration" and abs(value) < _LAST_DAY:
        return str(datetime.timedelta(milliseconds=round(value * 86_400_000))), False
    if shown == "zeros" and value >= 0 and value.is_integer():
        return spell(value).zfill(len(str(number_format))), True
    return spell(value), True


def sheet_column(cells: Sequence[object], styles: Ints, formats: Sequence[NumberFormat]) -> Column:
    """Return a column of a sheet as text, with its original values and formats. `styles` index `formats`."""
    keys: Sequence[object] = cells
    types = set(map(type, cells))
    if int in types:
        keys = cells = [float(cell) if type(cell) is int else cell for cell in cells]
    if bool in types or CellError in types:  # True must not be taken for 1
        keys = [
            (cell.value,) if isinstance(cell, CellError) else (cell,) if type(cell) is bool else cell for cell in cells
        ]
    index = {key: code for code, key in enumerate(dict.fromkeys(keys))}
    pairs = np.fromiter(map(index.__getitem__, keys), np.int64, len(keys)) * len(formats) + styles
    _, firsts, codes = np.unique(pairs, return_index=True, return_inverse=True)
    values = [cells[row] for row in firsts.tolist()]
    number_formats = [formats[style] for style in styles[firsts].tolist()]
    plain = {code for code in set(number_formats) if shows(code) == "number"}
    texts = [
        (repr(value).removesuffix(".0"), True) if type(value) is float and code in plain else cell_text(value, code)
        for value, code in zip(values, number_formats, strict=True)
    ]
    native, codes = np.array([is_number for _, is_number in texts], bool), codes.astype(np.int32)
    original = Original(values, codes, number_formats)
    return Column(
        "", strings([text for text, _ in texts]), codes, native if native.any() else None, original=original
    ).compact()
