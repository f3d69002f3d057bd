"""Excel workbooks, read by calamine once the size of the sheet is known to be safe."""

import io
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.io.archives import UNPACKING_ERRORS, ZIP
from softmax_lab.io.grid import Grid, to_table
from softmax_lab.io.headers import find_layout
from softmax_lab.io.records import Record
from softmax_lab.io.sizes import check_shape
from softmax_lab.io.workbook_cells import DAYS_TO_1904, cell_text, sheet_column, shows
from softmax_lab.io.xlsx import Package, SheetScan
from softmax_lab.progress import Progress
from softmax_lab.tables import Dialect, NumberFormat, Table, folded
from softmax_lab.tables.arrays import Ints
from softmax_lab.wording import counted, on_lines, quoted, some

XLS = b"\xd0\xcf\x11\xe0"  # the bytes that the older format starts with
_REAL_TABLE = 500  # cells: more than a cover or a list of the columns has
_BYTES_PER_CELL = 32  # calamine's, for each cell that a sheet spans, filled or not
_FREE_SPAN = 5_000_000  # cells that a sheet may span however few are filled


@dataclass(frozen=True, eq=False)
class _Sheet:
    """The rectangle of a sheet that holds its cells."""

    rows: list[list[Any]]
    first_line: int
    styles: Ints  # (rows, columns) indices into formats
    formats: Sequence[NumberFormat] = (0,)
    hidden_lines: Ints = field(default_factory=lambda: np.zeros(0, int))

    def records(self, count: int) -> list[Record]:
        """Return the first rows as text."""
        rows = zip(self.rows[:count], self.styles[:count].tolist(), strict=True)
        texts = ([cell_text(cell, self.formats[style])[0] for cell, style in zip(*row, strict=True)] for row in rows)
        return [Record(line, cells) for line, cells in enumerate(texts, self.first_line)]


def read_workbook(data: bytes, name: str, chosen: Dialect, expect: Sequence[str], progress: Progress) -> Table:
    """Read one sheet of an .xlsx or .xls file. The arguments are those of `softmax_lab.io.read`."""
    try:
        sheets, sheet_name, sheet = _open(data, chosen.sheet, expect, progress)
    except (CalamineError, ParseError, OverflowError, *UNPACKING_ERRORS) as error:
        raise _damaged(error) from None
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # how calamine fails on an absurd date. It can't be imported
            raise
        raise _damaged(error) from None
    if not sheet.rows:
        raise InputError(f"The sheet {quoted(sheet_name)} is empty.")

    width = len(sheet.rows[0])
    layout = find_layout(sheet.records(min(400, max(30, 40_000 // width)) + (chosen.header or 0)), chosen, expect)
    below = np.arange(layout.start, sheet.first_line + len(sheet.rows))
    lines = np.concatenate([np.array([record.line for record in layout.taken_back], int), below])
    body = [sheet.rows[row] for row in (lines - sheet.first_line).tolist()]
    columns, styles = [], sheet.styles[lines - sheet.first_line]
    for place in range(width):
        progress(0.6 + 0.4 * place / width, "Reading the cells")
        columns.append(sheet_column([row[place] for row in body], styles[:, place], sheet.formats))
    table = to_table(name, Grid(columns, lines, np.full(len(lines), width)), layout, chosen.keep, expect)

    notices = list(table.notices)
    if chosen.sheet is None and (others := [other for other in sheets if other != sheet_name]):
        notices.append(f"Read the sheet {quoted(sheet_name)}. The workbook also has {some(others)}.")
    if len(hidden := np.intersect1d(sheet.hidden_lines, table.lines)):
        notices.append(
            f"Read {counted(len(hidden), 'row')} that the sheet hides or filters out, like any other "
            f"({on_lines(hidden)}). To leave rows out, delete them or copy the visible ones to a new sheet."
        )
    dialect = Dialect(header=layout.header, sheet=sheet_name)
    return replace(table, notices=tuple(notices), dialect=dialect, sheets=sheets)


def _damaged(error: BaseException) -> InputError:
    return InputError(f"The workbook can't be opened. It may be damaged or have a password ({error}).")


def _open(
    data: bytes, wanted: str | None, expect: Sequence[str], progress: Progress
) -> tuple[tuple[str, ...], str, _Sheet]:
    """Return the names of all sheets, and the name and cells of the one to read."""
    package = Package(zipfile.ZipFile(io.BytesIO(data))) if data.startswith(ZIP) else None
    book = CalamineWorkbook.from_filelike(package.without_styles() if package else io.BytesIO(data))
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in listed)
    visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
    if not names:
        raise InputError("The workbook has no sheet of cells.")

    @cache
    def scan(name: str) -> SheetScan | None:
        progress(0.1, "Opening the sheet")
        return package.scan(name) if package else None

    @cache
    def load(name: str) -> _Sheet:
        if package and (found := scan(name)):
            return _load_xlsx(package, name, found, progress)
        return _to_sheet(book.get_sheet_by_name(name, load_merged_cells=True))

    def size(name: str) -> int:
        found = scan(name)
        return found.filled if found else load(name).styles.size

    def names_found(name: str) -> int:
        """Count the expected column names in the sheet's first 20 rows."""
        if (found := scan(name)) and _is_mostly_void(found):
            return 0
        top = {folded(cell) for record in load(name).records(20) for cell in record.cells}
        return len(top.intersection(map(folded, expect)))

    name = (
        _main_sheet(visible or names, size, names_found, len(expect)) if wanted is None else _find_sheet(names, wanted)
    )
    return names, name, load(name)


def _main_sheet(names: Sequence[str], size: Callable[[str], int], found: Callable[[str], int], expected: int) -> str:
    """Return the first sheet with the most expected names, or else the first that is not a mere cover."""
    if len(names) == 1:
        return names[0]
    for name in names:  # the usual case, which opens no more sheets than it must
        if not expected or found(name) == expected:
            if size(name) >= _REAL_TABLE:
                return name
            break
    least = min(max(map(size, names)) / 5, _REAL_TABLE)
    return max(names, key=lambda name: (found(name) if expected else 0, size(name) >= least))


def _find_sheet(sheets: Sequence[str], wanted: str) -> str:
    """Return the sheet with the wanted name, whatever its case. Raises InputError if there is none."""
    if found := [sheet for sheet in sheets if folded(sheet) == folded(wanted)]:
        return found[0]
    raise InputError(f"There is no sheet called {quoted(wanted)}. The sheets are {some(sheets, 20)}.")


def _is_mostly_void(scan: SheetScan) -> bool:
    """Whether the sheet spans so many more cells than it fills that loading it would waste too much memory."""
    span = scan.height * scan.width
    return span > max(_FREE_SPAN, 4 * scan.filled) and (
        span > 50 * scan.filled or span * _BYTES_PER_CELL > limits.UNPACKED_BYTES
    )


def _load_xlsx(package: Package, name: str, scan: SheetScan, progress: Progress) -> _Sheet:
    """Load one sheet with its number formats, after refusing one that would take too much memory."""
    if _is_mostly_void(scan):
        raise InputError(
            f"The sheet {quoted(name)} spans {scan.height:,} rows and {scan.width:,} columns, but has only "
            f"{counted(scan.filled, 'filled cell')}. Delete the stray cells far from the table: Ctrl+End goes to them."
        )
    check_shape(scan.height, scan.width)
    progress(0.3, "Reading the sheet")
    cells = CalamineWorkbook.from_filelike(package.without_styles(name)).get_sheet_by_name(name, load_merged_cells=True)
    progress(0.5, "Reading the sheet")
    styles = np.zeros((max(scan.height, cells.total_height + 1), max(scan.width, cells.total_width + 1)), np.int32)
    styles[scan.rows, scan.columns] = scan.styles
    sheet = replace(_to_sheet(cells, styles), formats=package.number_formats, hidden_lines=scan.hidden_lines)
    if package.counts_from_1904:
        is_date = np.array([shows(number_format) == "date" for number_format in sheet.formats])
        for row, column in np.argwhere(is_date[sheet.styles]).tolist():
            if type(day := sheet.rows[row][column]) in (int, float) and day >= 1:
                sheet.rows[row][column] = day + DAYS_TO_1904
    return sheet


def _to_sheet(cells: CalamineSheet, styles: Ints | None = None) -> _Sheet:
    """Return calamine's sheet as rows of values with their styles.

    `styles` cover the whole sheet from A1. A cell merged down over several rows is that value in each of them.
    """
    check_shape(cells.height, cells.width)
    rows: list[list[Any]] = cells.to_python(preserve_errors=True)
    top, left = cells.start or (0, 0)
    shape = cells.height, cells.width
    styles = np.zeros(shape, np.int32) if styles is None else styles[top : top + shape[0], left : left + shape[1]]
    for (first, column), (last, right) in cells.merged_cell_ranges:
        if column == right and 0 <= first - top < shape[0] and 0 <= column - left < shape[1]:
            styles[first - top : last - top + 1, column - left] = styles[first - top, column - left]
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return _Sheet(rows, top + 1, styles)
