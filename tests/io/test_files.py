"""Files that are refused, and files that we write."""

import gzip
import io
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.io import count_guarded, memory_needed, read, write
from softmax_lab.schema import as_numbers
from softmax_lab.tables import Column, Dialect, Table

SMALL = b"a,b\n" + b"1,x\n2,y\n" * 500


def zipped(**files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"%PDF-1.4\n1 0 obj\n", "not a table"),
        (b'[{"a": 1}, {"a": 2}]', "JSON"),
        (b"<!DOCTYPE html>\n<html>", "HTML"),
        (gzip.compress(SMALL)[:-12], "cut short"),
        (write(read(SMALL), "xlsx")[:900], "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook can't be opened"),
        (b"PAR1\x15" + bytes(50), "Parquet"),
        (zipped(one=SMALL, two=SMALL), "“one” and “two”"),
        (b"1," * 70_000 + b"1\n", "70,001 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_are_explained(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("dialect", "message"),
    [
        (Dialect(encoding="klingon"), "no encoding"),
        (Dialect(encoding="ascii"), "Line 2"),
        (Dialect(separator="ab"), "one plain character"),
        (Dialect(header=99), "Line 99"),
    ],
)
def test_wrong_choices_are_explained(dialect, message):
    with pytest.raises(InputError, match=message):
        read("a,b\né,1\n".encode(), "", dialect)


PACKED = {
    "gzip": gzip.compress(SMALL),
    "zip": zipped(one=SMALL),
    "xlsx": write(read(SMALL), "xlsx"),
    "parquet": pd.DataFrame({"a": np.arange(1000), "b": 1}).to_parquet(),
}


@pytest.mark.parametrize("form", PACKED)
@pytest.mark.parametrize("limit", ["FILE_BYTES", "UNPACKED_BYTES", "CELLS", "ROWS", "COLUMNS"])
def test_every_limit_holds_in_every_format(monkeypatch, form, limit):
    assert len(read(PACKED[form])) == 1000
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read(PACKED[form])


def test_parquet_in_delta_encoding_is_read_and_measured(monkeypatch):
    frame = pd.DataFrame({"a": ["x" * 10_000] * 200, "n": range(200)})
    data = frame.to_parquet(use_dictionary=False, column_encoding={"a": "DELTA_BYTE_ARRAY"})
    assert read(data)["a"].cells() == frame["a"].tolist()
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    with pytest.raises(InputError, match="Unpacked"):
        read(data)


def test_parquet_lists_are_skipped_with_a_notice():
    table = read(pd.DataFrame({"tags": [["a"], ["b", "c"]], "a.b": [1, 2], "where": [{"x": 1}, {"x": 2}]}).to_parquet())
    assert table["a.b"].cells() == ["1", "2"]
    assert "“tags” and “where”" in table.notices[0]


CELLS = ["=1+2", "+cmd|x", "-2+3", "@SUM(A1)", " =A1", "\tx", "-1.5", "-", "é;=1", "007", "12345678901234567890"]


def test_formulas_stay_text_in_csv():
    data = write(Table.of("", {"=name": CELLS, "n": range(len(CELLS))}), "csv")
    frame = pd.read_csv(io.BytesIO(data), dtype=str, encoding="utf-8-sig")
    assert data.startswith(b"\xef\xbb\xbf")
    assert frame["'=name"].tolist() == ["'" + cell for cell in CELLS[:6]] + CELLS[6:]
    assert read(data)["=name"].cells() == CELLS


@pytest.mark.parametrize("separator", [";", "\t", "|"])
def test_no_formula_is_found_by_splitting_on_commas(separator):
    table = read(f"a{separator}b\nx,=1+1{separator}=2\ny{separator}3\n".encode(), "", Dialect(separator=separator))
    assert write(table, "csv").decode().splitlines()[1] == f'"x,=1+1"{separator}\'=2'
    assert count_guarded(table) == 1


def test_formulas_and_codes_stay_text_in_xlsx():
    data = write(Table.of("", {"=name": CELLS, "p": np.linspace(0, 1, len(CELLS))}), "xlsx")
    text, numbers = openpyxl.load_workbook(io.BytesIO(data)).active.columns
    assert [(cell.value, cell.data_type) for cell in text] == [(cell, "s") for cell in ["=name", *CELLS]]
    assert [cell.value for cell in numbers[1:]] == pytest.approx(np.linspace(0, 1, len(CELLS)))
    assert read(data)["=name"].cells() == CELLS


def test_a_workbook_holds_any_text_in_its_place():
    texts = ["a & <b>", "&amp;", "", " padded ", "two\nlines", "bell\a", "nul\0l", "_x0041_", "日本", "]]>", "a\rb"]
    numbers = {f"n{place}": np.arange(len(texts)) * 10.0**-place for place in range(30)}
    data = write(Table.of("", {"text": texts, **numbers}), "xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True).active
    rows = list(sheet.iter_rows(min_row=2, values_only=True))
    assert sheet.calculate_dimension() == "A1:AE12"
    assert [(row[0] or "").replace("_x0007_", "\a") for row in rows[:6]] == texts[:6]
    assert read(data)["text"].cells() == texts
    assert np.array_equal([row[1:] for row in rows], np.transpose(list(numbers.values())))


def test_output_follows_the_input_dialect():
    table = read(b"x;k\n1,5;a\n-2,25;b\n")
    scored = replace(table, columns=(*table.columns, Column.of("p(a)", np.array([0.125, 1e-7]))))
    assert write(scored, "csv").decode("utf-8-sig") == "x;k;p(a)\r\n1,5;a;0,125\r\n-2,25;b;1e-7\r\n"
    assert as_numbers(read(write(scored, "xlsx"))["x"]).values.tolist() == [1.5, -2.25]


def test_digests_tell_tables_apart():
    digests = [read(data).digest for data in (b"a,b\n1,2\n", b"a,b\n1,2\n", b"a,b\n2,1\n", b"a,c\n1,2\n")]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


def test_reading_and_writing_do_not_import_pandas():
    code = (
        "import sys; from softmax_lab.io import *; from softmax_lab.schema import *; "
        "table = read(b'a,b\\n1/2/2020,x\\n,y\\n'); all_notices(table); "
        "write(read(write(table, 'xlsx')), 'csv'); print('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(one=data)])
def test_memory_is_estimated_from_the_unpacked_size(pack):
    data = SMALL * 2000
    assert 2 * len(data) < memory_needed(pack(data)) < 30 * len(data)
    assert memory_needed(pack(data)[:30]) < 100_000


@pytest.mark.parametrize("form", PACKED)
def test_progress_can_stop_a_read(form):
    def stop(fraction, message):
        if fraction > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read(PACKED[form], progress=stop)
