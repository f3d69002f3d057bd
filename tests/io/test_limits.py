"""Files past the real limits are refused by a process that has far too little memory and time to read them."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from softmax_lab.io import write
from softmax_lab.tables import Table

MB = 1 << 20
CAPPED = """
import io, json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from softmax_lab.cli import main
for path in sys.argv[1:]:
    sys.stdout = sys.stderr = said = io.StringIO()
    status = main(["inspect", path, "--target", "y"])
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    print(json.dumps([status, said.getvalue()]))
"""


def gzipped(unit, megabytes):
    return gzip.compress(unit * (MB // len(unit))) * megabytes


def parquet(columns, **options):
    pq.write_table(
        pa.table(columns),
        out := io.BytesIO(),
        compression="zstd",
        store_schema=False,
        write_statistics=False,
        **options,
    )
    return out.getvalue()


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [text])


def with_sheet(cells, megabytes):
    """A workbook whose sheet repeats these cells. One compressed megabyte is written over and over."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(cells * (MB // len(cells))) + packer.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(out := io.BytesIO(write(Table.of("", {"y": ["a"]}), "xlsx")), "a") as archive:
        archive.writestr(member := zipfile.ZipInfo("xl/worksheets/sheet2.xml"), block * megabytes + packer.flush())
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, megabytes * MB
    return out.getvalue()


def far_cell(address="XFD1000000", table_first=False):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[address] = "x"
    if table_first:
        sheet = book.create_sheet("table", 0)
        for row in [["x", "y"], *[[1, "a"], [2, "b"]] * 5]:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def one_long_text():
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:  # which holds a repeated text once
        book.add_worksheet().write_column(0, 0, ["x" * 10] * 1000)
    with zipfile.ZipFile(data) as small, zipfile.ZipFile(out := io.BytesIO(), "w") as large:
        for name in small.namelist():
            large.writestr(name, small.read(name).replace(b"x" * 10, b"x" * 4 * MB))
    return out.getvalue()


FILES = {
    "gzip of 5 GB": (
        lambda: gzipped(b"x" * 1000 + b",a\n", 5000),
        "Unpacked, the file is larger than the limit of 600",
    ),
    "gzip of endless rows": (lambda: gzipped(b"1,a\n", 590), "more lines than the limit of 10,000,000"),
    "gzip of one endless line": (lambda: gzipped(b"1,", 590), "Line 1 is longer than the limit of 8 MB"),
    "xlsx of 2 GB": (lambda: with_sheet(b"<c><v>1</v></c>", 2000), "Unpacked"),
    "xlsx with one far cell": (far_cell, "1,000,000 rows and 16,384 columns"),
    "xlsx with a stray cell": (lambda: far_cell("CQ1048576"), "Delete the stray cells"),
    "xlsx with one long text in every row": (one_long_text, "Unpacked"),
    "parquet of endless rows": (lambda: parquet({"y": pa.nulls(11_000_000, pa.int8())}), "11,000,000 rows"),
    "columns": (lambda: (b"1," * 60_000 + b"1\n") * 40, "60,001 columns, and the limit is 60,000"),
    "columns between spaces": (lambda: (b"1 " * 60_000 + b"1\n") * 5, "60,001 columns, and the limit is 60,000"),
    "cells": (lambda: (b"1," * 999 + b"1\n") * 400 + b"1\n" * 200_000, "the limit is 150,000,000 cells"),
    "classes": (lambda: b"x,y\n" + b"".join(b"1,k%d\n" % (i % 501) for i in range(5010)), "501 classes, and the limit"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """Each file's message and exit status, from one process, so that it starts only once."""
    if sys.platform != "linux":
        pytest.skip("Only Linux can cap a process's memory.")
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in FILES.items():
        (folder / name).write_bytes(make())
    with (folder / "size").open("wb") as sparse:
        sparse.truncate(8000 * MB)
    (folder / "long value").write_bytes(parquet({"x": repeated("x" * MB, 5000), "y": np.arange(5000) % 2}))
    (folder / "other sheet").write_bytes(far_cell("CQ1048576", table_first=True))
    names = [*FILES, "size", "long value", "other sheet"]
    done = subprocess.run([sys.executable, "-c", CAPPED, *(folder / name for name in names)], capture_output=True)
    assert done.returncode == 0, done.stderr
    return dict(zip(names, map(json.loads, done.stdout.splitlines()), strict=True))


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(outcomes, name):
    status, message = outcomes[name]
    assert status == 2
    assert FILES[name][1] in message


def test_a_huge_file_is_not_even_loaded(outcomes):
    assert outcomes["size"][0] == 2
    assert "larger than the limit of 200 MB" in outcomes["size"][1]


def test_a_long_value_in_every_row_of_parquet_is_held_once(outcomes):
    assert outcomes["long value"][0] == 0
    assert "5,000 rows and 2 columns" in outcomes["long value"][1]


def test_a_stray_cell_on_another_sheet_costs_nothing(outcomes):
    assert outcomes["other sheet"][0] == 0
    assert "10 rows and 2 columns" in outcomes["other sheet"][1]
