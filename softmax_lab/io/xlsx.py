"""What calamine does not tell of an .xlsx file: number formats, hidden rows, and a sheet's size before it is loaded."""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from xml.etree import ElementTree

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.io.sizes import check_unpacked
from softmax_lab.tables import NumberFormat
from softmax_lab.tables.arrays import Ints

# A cell that is not empty: its column, its row and its other attributes.
_CELL = re.compile(rb'<c r="([A-Z]{1,9})(\d{1,18})"([^>]*+)(?<!/)>')
_ODD_CELL = re.compile(rb'<c(?! r="[A-Z]+\d+")[\s/>]')
_ROW = re.compile(rb"<row\b([^>]*)>")
_STYLE = re.compile(rb'\bs=["\'](\d{1,9})')
_SHARED_CELL = re.compile(rb't=["\']s["\'][^>]{0,99}>\s*<(?:\w+:)?v>(\d{1,18})')
_BLOCK = 1 << 22  # bytes searched at a time


@dataclass(frozen=True, eq=False)
class SheetScan:
    """Where a sheet's filled cells are, found without laying the sheet out."""

    rows: Ints  # (cells,) counted from 0
    columns: Ints  # (cells,) counted from 0
    styles: Ints  # (cells,) indices into Package.number_formats
    hidden_lines: Ints  # counted from 1

    @property
    def filled(self) -> int:
        """How many cells are not empty."""
        return len(self.rows)

    @property
    def height(self) -> int:
        """The rows from the top of the sheet to its last filled cell."""
        return int(self.rows.max(initial=-1)) + 1

    @property
    def width(self) -> int:
        """The columns from the left of the sheet to its last filled cell."""
        return int(self.columns.max(initial=-1)) + 1


class Package:
    """The parts of an .xlsx file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unpacked: dict[str, bytes] = {}
        self._paths = {path.lower().replace("\\", "/"): path for path in archive.namelist()}
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        books = [path for path in self._paths if path.endswith("/workbook.xml")]
        if not books:
            raise InputError(_not_a_workbook(self._paths))
        self._book_path = min(books, key=len)
        self._book = self._parse(self._book_path)

    def _read(self, path: str) -> bytes:
        """Return the bytes of a part of the archive, or b"" if it is absent."""
        if path not in self._unpacked:
            self._unpacked[path] = self._archive.read(self._paths[path]) if path in self._paths else b""
        return self._unpacked[path]

    def _parse(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(path) or b"<none/>")

    def _beside_book(self, path: str) -> str:
        """Resolve a path that is relative to the folder of workbook.xml."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(self._book_path), path.lower())).lstrip("/")

    @cached_property
    def _sheet_paths(self) -> dict[str, str]:
        links = self._parse(self._beside_book("_rels/workbook.xml.rels"))
        targets = {link.get("Id"): self._beside_book(link.get("Target", "")) for link in links}
        sheets = self._book.iterfind(".//{*}sheet")
        return {
            sheet.get("name", ""): targets.get(link, "")
            for sheet in sheets
            for key, link in sheet.items()
            if key.endswith("}id")
        }

    @property
    def counts_from_1904(self) -> bool:
        """Whether day 0 is 1 January 1904, as in old workbooks from a Mac."""
        return any(about.get("date1904") in ("1", "true") for about in self._book.iterfind("{*}workbookPr"))

    @cached_property
    def number_formats(self) -> list[NumberFormat]:
        """The number format of each cell style."""
        styles = self._parse(self._beside_book("styles.xml"))
        codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
        numbers = [style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf")]
        formats = [codes.get(number, int(number) if number.isdecimal() else 0) for number in numbers]
        return [0 if code in ("General", "GENERAL", "") else code for code in formats] or [0]

    def scan(self, sheet: str) -> SheetScan:
        """Find the filled cells of a sheet. Raises InputError if its texts would be too large once loaded."""
        xml = self._read(self._sheet_paths.get(sheet, ""))
        if _ODD_CELL.search(xml) or b":c " in xml or b":c>" in xml:
            xml = _normalised(xml)
        blocks, start = [_addresses([])], 0
        while start < len(xml):
            end = xml.find(b"row>", start + _BLOCK) + 1 or len(xml)
            blocks.append(_addresses(_CELL.findall(xml, start, end)))
            start = end
        rows, columns, styles = np.concatenate(blocks, axis=1)
        self._check_texts(xml, len(rows))
        hidden = [row for row in _ROW.findall(xml) if re.search(rb'hidden=["\'][1t]', row)] if b"hidden=" in xml else []
        lines = np.array([number for row in hidden for number in _row_number(row)], int)
        styles = np.where(styles < len(self.number_formats), styles, 0)
        return SheetScan(rows, columns, styles, lines)

    @cached_property
    def _text_lengths(self) -> Ints:
        shared = b"".join(self._read(path) for path in self._paths if path.endswith("sharedstrings.xml"))
        return np.fromiter(map(len, re.split(rb"<(?:\w+:)?si\b", shared)[1:] or [b""]), np.int64)

    def _check_texts(self, xml: bytes, cells: int) -> None:
        """Refuse a sheet whose texts would be too large once loaded.

        calamine copies a shared text into each cell that uses it.
        """
        if self._text_lengths.max() * cells > len(xml) * 20:
            check_unpacked(self._text_lengths.take(list(map(int, _SHARED_CELL.findall(xml))), mode="clip").sum())

    def without_styles(self, sheet: str | None = None) -> io.BytesIO:
        """Return a workbook with the cells of this sheet alone, and no styles.

        calamine then gives dates as the day numbers that they are. Its own conversion loses negative ones, and panics
        on huge ones.
        """
        wanted = {self._book_path, self._beside_book("_rels/workbook.xml.rels"), "_rels/.rels", "[content_types].xml"}
        if sheet is not None:
            wanted |= {self._sheet_paths.get(sheet, ""), *(p for p in self._paths if p.endswith("sharedstrings.xml"))}
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            for path in wanted & self._paths.keys():
                archive.writestr(self._paths[path], self._read(path))
        out.seek(0)
        return out


def _not_a_workbook(paths: dict[str, str]) -> str:
    """Return the message for an office document that has these parts and no workbook."""
    for folder, what in (("word/", "a Word document"), ("ppt/", "a PowerPoint presentation")):
        if any(path.startswith(folder) for path in paths):
            return f"This file is {what}, not a table. Copy its table into a spreadsheet, or paste the rows."
    return "This kind of document is not read. Save the table as .xlsx or CSV."


def _row_number(attributes: bytes) -> list[int]:
    """Return the number in a row tag's attributes, as a list of one or none."""
    return [int(number) for number in re.findall(rb'\br=["\'](\d{1,18})', attributes)]


def _normalised(xml: bytes) -> bytes:
    """Return the sheet with the tags of rows and cells as Excel writes them: the address first, and no prefix.

    A row or a cell may leave out its address, and then follows the one before it.
    """
    from xlsxwriter.utility import xl_col_to_name

    row, column = 0, -1

    def addressed(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        given = re.search(rb'\sr=["\']([A-Z]{0,9})(\d{1,18})', tag[2])
        if tag[1] == b"row":
            row, column = int(given[2]) if given else row + 1, -1
            address = str(row)
        else:
            column = _column_index(given[1]) if given else column + 1
            address = f"{xl_col_to_name(column)}{row}"
        return b'<%b r="%b"%b' % (tag[1], address.encode(), tag[2])

    return re.sub(rb"<(?:\w+:)?(row|c)((?:[\s/][^>]*)?>)", addressed, xml)


def _addresses(cells: list[tuple[bytes, bytes, bytes]]) -> Ints:
    """Return (3, cells): the row, the column and the style of each match of _CELL."""
    if not cells:
        return np.zeros((3, 0), np.int64)
    letters, rows, attributes = (list(map(itemgetter(part), cells)) for part in range(3))
    places = {name: _column_index(name) for name in set(letters)}
    styles = {text: int(found[1]) if (found := _STYLE.search(text)) else 0 for text in set(attributes)}

    def looked_up(table: dict[bytes, int], keys: list[bytes]) -> Ints:
        return np.fromiter(map(table.__getitem__, keys), np.int64, len(keys))

    row_indices = looked_up({row: int(row) - 1 for row in set(rows)}, rows)
    return np.array([row_indices, looked_up(places, letters), looked_up(styles, attributes)])


def _column_index(letters: bytes) -> int:
    """Return the index of a column from its letters: 0 for A, and 26 for AA."""
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters))) - 1
