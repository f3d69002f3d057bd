"""From a table to a file that a spreadsheet opens as it was meant, and runs nothing from."""

import codecs
import io
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.errors import InputError
from softmax_lab.tables.arrays import matching, scalar, strings, to_arrow, to_numpy
from softmax_lab.tables.kinds import Kind, profile
from softmax_lab.tables.numbers import distinct_numbers
from softmax_lab.tables.table import Column, Dialect, Table

SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_576, 16_384, 32_767
FORMULA = r"\s*[=+\-@].*|[\t\r].*"
_HARMLESS = r"\s*(?:[-+]+|[-+]?\p{Sc}? ?[\d.,][\d.,' \x{a0}\x{202f}]*(?:e[-+]?\d+)? ?[%\p{Sc}]?|[-+]inf)?\s*"
_BATCH_CELLS = 2_000_000


def write(table: Table, format: Literal["csv", "xlsx"]) -> bytes:
    return _workbook(table) if format == "xlsx" else _text(table)


def _text(table: Table) -> bytes:
    dialect = table.dialect or Dialect()
    separator = dialect.separator if dialect.separator in (";", "\t", "|") else ","
    mark = "," if dialect.decimal == "," and separator != "," else "."
    alone = len(table.columns) == 1
    fields = [_escaped(_with_mark(column, mark), separator, alone) for column in table.columns]
    header = separator.join(_escaped(strings(table.names), separator, alone).to_pylist())
    out = io.BytesIO()
    out.write(codecs.BOM_UTF8 + header.encode() + b"\r\n")  # Excel needs the mark to read UTF-8
    step = max(_BATCH_CELLS // len(fields), 1)
    for start in range(0, len(table), step):
        codes = (to_arrow(column.codes[start : start + step]) for column in table.columns)
        rows = pc.binary_join_element_wise(*map(pc.take, fields, codes), scalar(separator))
        whole = pa.ListArray.from_arrays(to_arrow(np.array([0, len(rows)], np.int32)), rows)
        out.write(pc.binary_join(whole, scalar("\r\n"))[0].as_buffer())
        out.write(b"\r\n")
    return out.getvalue()


def _with_mark(column: Column, mark: str) -> pa.Array:
    if column.native is None or mark == ".":
        return column.values
    return pc.if_else(to_arrow(column.native), pc.replace_substring(column.values, ".", mark), column.values)


def _escaped(values: pa.Array, separator: str, alone: bool) -> pa.Array:
    """With an apostrophe before a formula, and quotes around anything that a spreadsheet might split."""
    if (risky := matching(values, FORMULA)).any():
        marked = pc.binary_join_element_wise(scalar("'"), values, scalar(""))
        values = pc.if_else(to_arrow(risky & ~matching(values, _HARMLESS)), marked, values)
    special = pc.match_substring_regex(values, f'["\r\n\t;{separator}]' + ("|^$" if alone else ""))
    if not to_numpy(special).any():
        return values
    quote = scalar('"')
    inside = pc.replace_substring(values, '"', '""')
    return pc.if_else(special, pc.binary_join_element_wise(quote, inside, quote, scalar("")), values)


def check_sheet(table: Table) -> None:
    """Refuse a table that Excel could not hold."""
    longest = max(pc.max(pc.utf8_length(column.values)).as_py() or 0 for column in table.columns)
    if len(table) >= SHEET_ROWS or len(table.columns) > SHEET_COLUMNS or longest > SHEET_CHARACTERS:
        raise InputError(
            f"An Excel sheet holds {SHEET_ROWS:,} rows, {SHEET_COLUMNS:,} columns and {SHEET_CHARACTERS:,} "
            "characters in a cell, and this table has more. Save it as CSV instead."
        )


def _workbook(table: Table) -> bytes:
    import xlsxwriter

    check_sheet(table)
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(table.columns):
            sheet.write_string(0, place, column.name, bold)
            sheet.set_column(place, place, min(max(len(column.name) + 2, 10), 40))
            cells = _sheet_cells(column, profile(table)[column.name].kind)
            for row, code in enumerate(column.codes.tolist(), 1):
                if isinstance(cell := cells[code], float):
                    sheet.write_number(row, place, cell)
                elif cell:
                    sheet.write_string(row, place, cell)
    return out.getvalue()


def _sheet_cells(column: Column, kind: Kind) -> list[str | float]:
    """Plain numbers as numbers, and all else as typed: codes, signs and anything past Excel's 15 digits."""
    numbers = distinct_numbers(column).values
    plain = matching(column.values, r"\s*-?(?:0|[1-9]\d*)(?:[.,]\d+)*(?:e[-+]?\d+)?\s*")
    plain = plain & (kind == Kind.NUMBER or (kind != Kind.CATEGORY and plain[column.counts > 0].all()))
    if column.native is not None:
        plain |= column.native
    plain &= np.isfinite(numbers) & ~matching(column.values, r"\s*-?\d{16,}\s*")
    cells = zip(column.values.to_pylist(), numbers.tolist(), plain, strict=True)
    return [number if is_plain else text for text, number, is_plain in cells]
