"""Cells that pass through a workbook keep their value, type and format."""

import datetime
import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from softmax_lab.errors import InputError
from softmax_lab.io import read, write

TYPED = [
    ("1.10", "General", "1.10"),
    (1.1, "0.00", "1.1"),
    (0.1 + 0.7, "General", "0.7999999999999999"),
    (2131, "00000", "02131"),
    (0.01, "0%", "0.01"),
    (1200.5, '#,##0.00 "days"', "1200.5"),
    (True, "General", "True"),
    (1, "General", "1"),
    ("#N/A", "General", "#N/A"),
    (datetime.datetime(2024, 1, 31), "dd.mm.yyyy", "2024-01-31"),
    (datetime.datetime(2024, 1, 31, 9, 30), "m/d/yy h:mm", "2024-01-31 09:30:00"),
    (datetime.datetime(1900, 1, 5), "mm-dd-yy", "1900-01-05"),
    (datetime.time(9, 30), "h:mm", "09:30:00"),
    (datetime.timedelta(hours=26), "[h]:mm:ss", "1 day, 2:00:00"),
    ("<r>x</r>", "@", "<r>x</r>"),
]


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def book_of(cells):
    book = openpyxl.Workbook()
    book.active.append(["n", "cell"])
    for row, (value, number_format, *_) in enumerate(cells, 2):
        book.active.append([row, value])
        book.active.cell(row, 2).number_format = number_format
    return book


def column_of(data, letter):
    cells = openpyxl.load_workbook(io.BytesIO(data)).active[letter][1:]
    return [(cell.value, cell.data_type, cell.number_format) for cell in cells]


def rewritten(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for path in old.namelist():
            new.writestr(path, change(old.read(path)) if "worksheets/" in path else old.read(path))
    return out.getvalue()


@pytest.mark.parametrize("epoch", [openpyxl.utils.datetime.WINDOWS_EPOCH, openpyxl.utils.datetime.MAC_EPOCH])
def test_a_workbooks_cells_come_back_as_they_were(epoch):
    cells = [cell for cell in TYPED if epoch.year < 1900 or "1900" not in cell[2]]
    book = book_of(cells)
    book.epoch = epoch
    table = read(data := saved(book))
    assert table["cell"].cells() == [text for *_, text in cells]
    assert column_of(write(table, "xlsx"), "B") == column_of(data, "B")
    assert column_of(write(table.take([3, 0]), "xlsx"), "B") == [column_of(data, "B")[row] for row in (3, 0)]


@pytest.mark.parametrize("number_format", ["yyyy-mm-dd", "[h]:mm"])
def test_a_number_that_is_no_date_in_a_date_cell_stays_a_number(number_format):
    table = read(saved(book_of([(-1e15, number_format), (1e300, number_format)])))
    assert table["cell"].cells() == ["-1000000000000000", "1e+300"]


@pytest.mark.parametrize(
    "cells",
    [
        ["192.168.100.101", "10.0.0.1"],
        ["3.10", "3.1"],
        ["1.10", "1.20"],
        ["10.2020", "11.2021"],
        ["007", "12"],
        ["+49", "12"],
        ["12E3", "15"],
        ["1234567890123456", "1"],
        ["1,234", "5"],
    ],
)
def test_text_that_a_number_would_change_stays_text(cells):
    table = read(
        ("n\tcell\n" + "".join(f"{n}\t{cell}\n" for n, cell in zip(("0.5", "1.5"), cells, strict=True))).encode()
    )
    assert column_of(write(table, "xlsx"), "B") == [(cell, "s", "General") for cell in cells]


def test_plain_numbers_become_numbers_that_show_as_they_were_typed():
    table = read(b"a,b\n57.0,0.30000000000000004\n-37.9,123456789012\nNA,1e-07\n")
    assert column_of(write(table, "xlsx"), "A") == [(57, "n", "0.0"), (-37.9, "n", "General"), ("NA", "s", "General")]
    assert [cell[::2] for cell in column_of(write(table, "xlsx"), "B")] == [
        (0.1 + 0.2, "General"),
        (123456789012, "0"),
        (1e-7, "General"),
    ]


def test_parquets_types_reach_the_workbook():
    frame = pd.DataFrame({"code": ["12", "7"], "ok": [True, None], "day": pd.to_datetime(["2024-01-31", "1800-01-01"])})
    sheet = openpyxl.load_workbook(io.BytesIO(write(read(frame.to_parquet()), "xlsx"))).active
    assert list(sheet.values)[1:] == [("12", True, datetime.datetime(2024, 1, 31)), ("7", None, "1800-01-01")]


def test_hidden_rows_are_read_with_a_notice():
    book = book_of([(n, "General") for n in range(5)])
    book.active.row_dimensions[3].hidden = True
    table = read(saved(book))
    assert len(table) == 5
    assert "1 row that the sheet hides or filters out, like any other (line 3)" in table.notices[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb'<c r="(\w+)"([^>]*)>', rb'<c\2 r="\1">', xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
    ],
    ids=["address last", "prefixed"],
)
def test_other_programs_ways_of_writing_a_sheet(change):
    assert read(rewritten(saved(book_of(TYPED)), change))["cell"].cells() == [text for *_, text in TYPED]


def test_cells_without_addresses_keep_their_formats():
    data = rewritten(saved(book_of(TYPED)), lambda xml: re.sub(rb' r="\w+"', b"", xml))
    assert read(data)["cell"].cells() == [text for *_, text in TYPED]


def test_a_word_document_is_named_as_such():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("word/document.xml", "")
    with pytest.raises(InputError, match="Word document"):
        read(out.getvalue())
