"""From a table to an Excel workbook, through XlsxWriter. No cell is reinterpreted on the way."""

import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from softmax_lab.errors import InputError
from softmax_lab.tables import Column, NumberFormat, Original, Table
from softmax_lab.tables.arrays import to_arrow

SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_576, 16_384, 32_767
_EXCEL_DIGITS = 15
_GENERAL_WIDTH = 11  # characters that Excel shows of a number without a format
_CODE_LEVELS = 12  # a column with no more distinct values may hold codes
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#GETTING_DATA")  # that XlsxWriter takes
_TEMPORAL_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_FIRST_DATE = datetime.date(1900, 3, 1)  # before it, spreadsheets disagree
_FIGURES = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(?:[eE][-+]?\d+)?")
_MONTH_AND_YEAR = re.compile(r"(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d|(?:19|20)\d\d\.(?:0[1-9]|1[0-2])")

StoredCell = tuple[object, NumberFormat]


class _Exact(float):
    """XlsxWriter rounds a number to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).removesuffix(".0")


def check_sheet(table: Table, rows_before: int = 0) -> None:
    """Refuse a table that Excel could not hold."""
    longest = max(pc.max(pc.utf8_length(column.values)).as_py() or 0 for column in table.columns)
    if rows_before + len(table) >= SHEET_ROWS or len(table.columns) > SHEET_COLUMNS or longest > SHEET_CHARACTERS:
        raise InputError(
            f"An Excel sheet holds {SHEET_ROWS:,} rows, {SHEET_COLUMNS:,} columns and {SHEET_CHARACTERS:,} "
            "characters in a cell, and this table has more. Save it as CSV instead."
        )


def write_workbook(blocks: Iterable[Table], file: BinaryIO, *, in_memory: bool) -> None:
    """Write tables with the same columns, one under another, as one sheet.

    Unless it is made `in_memory`, the rows wait in a temporary file, and memory does not grow with them.
    """
    import xlsxwriter  # slow to import, and seldom needed

    options = {"in_memory": True} if in_memory else {"constant_memory": True, "use_zip64": True}
    with xlsxwriter.Workbook(file, options) as book:
        sheet, written = book.add_worksheet(), 0
        style = cache(lambda number_format: book.add_format({"num_format": number_format}) if number_format else None)
        for table in blocks:
            check_sheet(table, written)
            mark = (table.dialect and table.dialect.decimal) or "."
            stored = [stored_cells(column, mark) for column in table.columns]
            if not written:
                _write_header(book, sheet, table)
            calls = [[(*_writer_for(sheet, value), style(code)) for value, code in cells] for cells, _ in stored]
            for row, codes in enumerate(zip(*(codes.tolist() for _, codes in stored), strict=True), written + 1):
                for place, code in enumerate(codes):
                    method, value, cell_style = calls[place][code]
                    method(row, place, value, cell_style)
            written += len(table)


def _write_header(book: Any, sheet: Any, table: Table) -> None:
    bold = book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for place, column in enumerate(table.columns):
        sheet.write_string(0, place, column.name, bold)
        widest = max(map(len, [column.name, *column.cells(slice(50))]))  # a date too wide for its column shows as ####
        sheet.set_column(place, place, min(max(widest + 3, 10), 40))


def _writer_for(sheet: Any, value: Any) -> tuple[Callable[..., object], object]:
    """Return the sheet's method for a value of this type, and the value as that method takes it."""
    if isinstance(value, str):
        return (sheet.write_string if value else sheet.write_blank), value
    if isinstance(value, bool):
        return sheet.write_boolean, value
    if isinstance(value, float):
        return sheet.write_number, _Exact(value)
    if isinstance(value, CellError):
        return (sheet.write_error if value.value in _ERRORS else sheet.write_string), value.value
    return sheet.write_datetime, value


def stored_cells(column: Column, mark: str) -> tuple[list[StoredCell], np.ndarray]:
    """Return the column's distinct cells as a workbook should hold them, and each row's index into them.

    `mark` is the decimal mark of the file that the column's text came from.
    """
    original = column.original
    if original is not None and isinstance(original.values, pa.Array):
        if original.field is None:
            return [(cell, 0) for cell in original.values.to_pylist()], original.codes
        if column.native is None:
            return _from_parquet(column, original), column.codes
    elif original is not None:
        formats = original.formats or [0] * len(original.values)
        pairs = zip(original.values, formats, strict=True)
        return [(value, code or _TEMPORAL_FORMATS.get(type(value), 0)) for value, code in pairs], original.codes
    column = column if len(column.values) <= len(column) else column.compact()
    texts = column.values.to_pylist()
    if column.native is not None:
        numbers = [_number(text) if native else None for text, native in zip(texts, column.native, strict=True)]
    else:
        numbers = _typed_numbers(texts, column.counts > 0, mark)
    return [number or (text, 0) for number, text in zip(numbers, texts, strict=True)], column.codes


def _from_parquet(column: Column, original: Original) -> list[StoredCell]:
    """Return a Parquet column's distinct cells as a workbook should hold them.

    Truth values and dates keep their types. Dates that are too early or in a time zone, and all else, are text.
    """
    texts = column.values.to_pylist()
    if not (original.field and (pa.types.is_boolean(original.field.type) or pa.types.is_temporal(original.field.type))):
        return [(text, 0) for text in texts]
    places = np.zeros(len(texts), np.int64)  # of a row that holds each text
    places[column.codes] = original.codes
    values = pc.take(original.values, to_arrow(places))

    def stored(index: int) -> StoredCell:
        try:
            value = values[index].as_py()
        except (OverflowError, ValueError):
            return texts[index], 0
        if value is None or isinstance(value, str | bool):
            return "" if value is None else value, 0
        is_early = isinstance(value, datetime.date) and value.toordinal() < _FIRST_DATE.toordinal()
        if is_early or getattr(value, "tzinfo", None):
            return texts[index], 0
        return value, next(code for kind, code in _TEMPORAL_FORMATS.items() if isinstance(value, kind))

    return list(map(stored, range(len(values))))


def _number(text: str) -> StoredCell | None:
    """Return text with a decimal point as a number that shows the same, or None if no number does."""
    if not (found := re.fullmatch(r"-?(0|[1-9][0-9]*)(?:\.([0-9]+))?(e[-+]?[0-9]+)?", text)) or text == "-0":
        return None
    whole, fraction, exponent = found.groups("")
    number = float(text)
    if exponent:  # as programs write tiny numbers. 12e3 is more likely a code
        return (number, 0) if len(whole) == 1 and 1e-300 < abs(number) < 1e300 and exponent[1] in "-+" else None
    if len((whole + fraction).lstrip("0")) > _EXCEL_DIGITS:
        return (number, 0) if fraction and Decimal(repr(number)) == Decimal(text) else None
    if fraction.endswith("0") or (len(text) > _GENERAL_WIDTH and not fraction):
        return number, f"0.{'0' * len(fraction)}".rstrip(".")
    return number, 0


def _typed_numbers(texts: Sequence[str], in_use: np.ndarray, mark: str) -> list[StoredCell | None]:
    """Return each text as a number, or None where it stays text. If one figure has to stay text, all do.

    Zeros at the end are kept by a number format where they are mere padding, as in prices. In versions such as 3.1
    and 3.10, or months such as 10.2020, they tell values apart, so those stay text.
    """
    swap = str.maketrans(",.", ".,") if mark == "," else {}
    plain = [text.strip(" ").translate(swap) for text in texts]
    figures = {
        text: _number(text) for text, used in zip(plain, in_use, strict=True) if used and _FIGURES.fullmatch(text)
    }
    fractions = [text.partition(".")[2] for text in figures]
    is_padded = any(len(fraction) > 1 and fraction.endswith("0") for fraction in fractions)
    is_uneven = len({len(fraction) for fraction in fractions if fraction}) > 1
    if None in figures.values() or all(map(_MONTH_AND_YEAR.fullmatch, figures)):
        return [None] * len(texts)
    if is_padded and (is_uneven or len(figures) <= _CODE_LEVELS):
        return [None] * len(texts)
    return [figures.get(text) for text in plain]
