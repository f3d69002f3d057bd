"""From a table to an Excel workbook.

XlsxWriter makes the workbook and its header. Arrow spells the rows, each distinct cell once, since a call per cell
is slow.
"""

import io
import re
import zipfile
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.errors import InputError
from softmax_lab.schema.kinds import Kind, profile
from softmax_lab.schema.numbers import distinct_numbers
from softmax_lab.tables.arrays import holds, joined, lengths, matching, spelled, strings, to_arrow
from softmax_lab.tables.table import Column, Table

SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_576, 16_384, 32_767
_SHEET = "xl/worksheets/sheet1.xml"
_BATCH_BYTES = 1 << 24
_ADDRESS_BYTES = 40  # more than a cell's address takes, even with the tags of its row
_UNWRITABLE = "[\0-\b\v-\x1f\ufffe\uffff]"  # in XML, so Excel spells them as _x001F_


def check_sheet(table: Table) -> None:
    """Refuse a table that Excel could not hold."""
    longest = max(pc.max(pc.utf8_length(column.values)).as_py() or 0 for column in table.columns)
    if len(table) >= SHEET_ROWS or len(table.columns) > SHEET_COLUMNS or longest > SHEET_CHARACTERS:
        raise InputError(
            f"An Excel sheet holds {SHEET_ROWS:,} rows, {SHEET_COLUMNS:,} columns and {SHEET_CHARACTERS:,} "
            "characters in a cell, and this table has more. Save it as CSV instead."
        )


def workbook(table: Table) -> bytes:
    import xlsxwriter

    check_sheet(table)
    frame, out = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(frame, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(table.names):
            sheet.write_string(0, place, name, bold)
            sheet.set_column(place, place, min(max(len(name) + 2, 10), 40))
    letters = [xlsxwriter.utility.xl_col_to_name(place) for place in range(len(table.names))]
    endings = [_endings(column, profile(table)[column.name].kind) for column in table.columns]
    sizes = [lengths(ending).astype(np.int64) + _ADDRESS_BYTES for ending in endings]
    total = sum(int(size @ column.counts) for size, column in zip(sizes, table.columns, strict=True))
    step = max(_BATCH_BYTES // sum(int(size.max(initial=1)) for size in sizes), 1)
    with zipfile.ZipFile(frame) as parts, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in parts.namelist():
            if path != _SHEET:
                archive.writestr(path, parts.read(path))
        extent = f'<dimension ref="A1:{letters[-1]}{len(table) + 1}"'.encode()
        above, end, below = re.sub(b'<dimension ref=".*?"', extent, parts.read(_SHEET)).partition(b"</sheetData>")
        with archive.open(_SHEET, "w", force_zip64=total > zipfile.ZIP64_LIMIT) as xml:
            xml.write(above)
            xml.writelines(_rows(table, letters, endings, step))
            xml.write(end + below)
    return out.getvalue()


def _rows(table: Table, letters: list[str], endings: list[pa.Array], step: int) -> Iterator[pa.Buffer]:
    for start in range(0, len(table), step):
        rows = np.arange(start, min(start + step, len(table)))
        number = to_arrow(rows + 2).cast(pa.string())
        cells: list[str | pa.Array] = []
        for letter, column, ending in zip(letters, table.columns, endings, strict=True):
            cells += [f'<c r="{letter}', number, ending.take(to_arrow(column.codes[rows]))]
        yield joined(spelled('<row r="', number, '">', *cells, "</row>"), "")


def _endings(column: Column, kind: Kind) -> pa.Array:
    """What follows a cell's address, for each distinct cell.

    Plain numbers are numbers, and all else is as typed: codes, signs and anything past Excel's 15 digits.
    """
    text = spelled('" t="inlineStr"><is><t xml:space="preserve">', _escaped(column.values), "</t></is></c>")
    text = pc.if_else(pc.binary_length(column.values).cast(pa.bool_()), text, spelled('"/>'))
    plain = matching(column.values, r"\s*-?(?:0|[1-9]\d*)(?:[.,]\d+)*(?:e[-+]?\d+)?\s*")
    plain = plain & (kind == Kind.NUMBER or (kind != Kind.CATEGORY and plain[column.counts > 0].all()))
    if column.native is not None:
        plain |= column.native
    if not plain.any():
        return text
    numbers = distinct_numbers(column).values
    plain &= np.isfinite(numbers) & ~matching(column.values, r"\s*-?\d{16,}\s*")
    return pc.if_else(to_arrow(plain), spelled('"><v>', to_arrow(numbers).cast(pa.string()), "</v></c>"), text)


def _escaped(values: pa.Array) -> pa.Array:
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        if holds(values, character):
            values = pc.replace_substring(values, character, entity)
    if not pc.any(pc.match_substring_regex(values, f"{_UNWRITABLE}|_x[0-9a-fA-F]{{4}}_")).as_py():
        return values
    special = re.compile(f"{_UNWRITABLE}|_(?=x[0-9a-fA-F]{{4}}_)")
    return strings([special.sub(lambda found: f"_x{ord(found[0]):04X}_", text) for text in values.to_pylist()])
