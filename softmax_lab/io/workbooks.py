"""Excel workbooks, read by calamine once their size is known to be safe."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from softmax_lab.errors import InputError
from softmax_lab.io.grid import Grid, to_table
from softmax_lab.io.headers import find_layout
from softmax_lab.io.records import Record
from softmax_lab.io.sizes import check_shape, check_unpacked
from softmax_lab.tables.table import Column, Dialect, Table, folded, spell
from softmax_lab.wording import quoted, some

Corner = tuple[int, int]

_FILLED_CELL = rb'<(?:\w+:)?c [^>]{0,99}?\br="%b"[^>]{0,99}(?<!/)>'
_CELL_PARTS = rb"([A-Z]{1,9})\d+", rb"[A-Z]+(\d{1,18})"
_SHARED_CELL = re.compile(rb't="s"[^>]{0,99}><(?:\w+:)?v>(\d{1,18})')
_BLOCK = 1 << 22
_REAL_TABLE = 500  # cells: more than a cover or a list of the columns has


def check_workbook(archive: zipfile.ZipFile) -> None:
    """A sheet is laid out in full in memory, so one far-off cell, or one long text used often, can cost gigabytes."""
    check_unpacked(sum(member.file_size for member in archive.infolist()))
    members = archive.namelist()
    if "mimetype" in members or any(member.endswith("workbook.bin") for member in members):
        raise InputError("This kind of workbook is not read. Save it as .xlsx or CSV.")
    shared = b"".join(archive.read(member) for member in members if member.lower().endswith("sharedstrings.xml"))
    lengths = np.fromiter(map(len, re.split(rb"<(?:\w+:)?si\b", shared)[1:] or [b""]), int)
    text = 0
    for member in members:
        rows = columns = 0
        with archive.open(member) as stream:
            block = b""
            while more := stream.read(_BLOCK):
                block = block[-200:] + more  # so that no cell's tag is cut in two
                letters, numbers = (set(re.findall(_FILLED_CELL % part, block)) for part in _CELL_PARTS)
                rows, columns = max([rows, *map(int, numbers)]), max([columns, *map(_column_number, letters)])
                text += lengths.take(list(map(int, _SHARED_CELL.findall(block))), mode="clip").sum()
                check_shape(rows, columns)
                check_unpacked(text)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("@"), letters, 0)


def read_workbook(data: bytes, name: str, dialect: Dialect, expect: Sequence[str]) -> Table:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = tuple(sheet.name for sheet in listed)
        visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        candidates = (visible or sheets) if dialect.sheet is None else [_named(sheets, dialect.sheet)]
        sheet = _main_sheet(
            [book.get_sheet_by_name(candidate, load_merged_cells=True) for candidate in candidates], expect
        )
        check_shape(sheet.height, sheet.width)
        rows = sheet.to_python()
    except CalamineError as error:
        raise InputError(f"The workbook can't be opened. It may be damaged or have a password ({error}).") from None
    if sheet.start is None:
        raise InputError(f"The sheet {quoted(sheet.name)} is empty.")

    _fill_merged(rows, sheet.merged_cell_ranges, *sheet.start)
    top = sheet.start[0] + 1
    head = rows[: min(400, max(30, 40_000 // sheet.width)) + (dialect.header or 0)]
    sample = [Record(line, list(map(spell, row))) for line, row in enumerate(head, top)]
    layout = find_layout(sample, dialect.header, expect)
    body = rows[layout.start - top :]
    columns = [Column.of("", [row[place] for row in body]) for place in range(sheet.width)]
    lines = np.arange(len(body)) + layout.start
    others = [other for other in sheets if other != sheet.name and dialect.sheet is None]
    notices = (f"Read the sheet {quoted(sheet.name)}. The workbook also has {some(others)}.",) if others else ()
    grid = Grid(columns, lines, np.full(len(body), sheet.width), {}, np.zeros(len(body), bool), notices)
    table = to_table(name, grid, layout, expect)
    return replace(table, dialect=Dialect(header=layout.header, sheet=sheet.name), sheets=sheets)


def _fill_merged(rows: list[list[Any]], merged: Sequence[tuple[Corner, Corner]], top: int, left: int) -> None:
    """A cell merged down over several rows is that value in each of them."""
    for (first, column), (last, right) in merged:
        if column == right and 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]


def _named(sheets: Sequence[str], wanted: str) -> str:
    if found := [sheet for sheet in sheets if folded(sheet) == folded(wanted)]:
        return found[0]
    raise InputError(f"There is no sheet called {quoted(wanted)}. The sheets are {some(sheets, 20)}.")


def _main_sheet(sheets: Sequence[CalamineSheet], expect: Sequence[str]) -> CalamineSheet:
    """The first sheet with the expected names, or else the first that is not a mere cover beside the largest."""
    if not sheets:
        raise InputError("The workbook has no sheet of cells.")
    largest, wanted = max(sheet.height * sheet.width for sheet in sheets), set(map(folded, expect))

    def merit(sheet: CalamineSheet) -> tuple[int, bool]:
        top = {folded(spell(cell)) for row in sheet.to_python(nrows=20) for cell in row} if wanted else set()
        return len(wanted & top), sheet.height * sheet.width >= min(largest / 5, _REAL_TABLE)

    return max(sheets, key=merit)
