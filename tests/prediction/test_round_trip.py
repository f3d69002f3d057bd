"""Every row of any table is in the scored file, in order and unchanged."""

import csv
import datetime
import io
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from softmax_lab.cli import main
from softmax_lab.io import write
from softmax_lab.models.storage import to_json
from softmax_lab.prediction.files import read_for
from softmax_lab.prediction.scored import score
from softmax_lab.prediction.sheet import sheet

NAMES = ["message", "size", "extra", "label"]
AWKWARD = ["007", "3.10", "3.1", "1e5", "10.2020", "192.168.1.1", "1,5", "-0", "TRUE", "NA", "None", "1/2", "50%", " 7"]
AWKWARD += [
    "12345678901234567890",
    "0.30000000000000004",
    "2024-01-31",
    "#help",
    "Total",
    "'+1",
    "=1+1",
    "x,=1",
    "<r>a</r>",
]
ANY_CELL = st.sampled_from(AWKWARD) | st.text("ab1 .,;|\t\"'\n#%=-é中", max_size=8) | st.integers(-99, 99).map(str)
MESSAGES = st.lists(st.sampled_from(["#help", "Total", "my", "card", "no,", '"ok"', "12", "é"]), min_size=1, max_size=7)
ROWS = st.lists(
    st.tuples(
        MESSAGES.map(" ".join),
        st.sampled_from(["", "1", "2.5", "-3", "n/a"]),
        st.just("") | ANY_CELL,
        st.sampled_from(["", "", "a", "b"]),
    ),
    min_size=1,
    max_size=8,
)
LABELLED = [(f"please look at my card number {n}", str(n), "", "ab"[n % 2]) for n in range(6)]


@pytest.fixture(scope="module")
def model(fit, as_table):
    texts = [f"please look at my {thing} number {n}" for n in range(40) for thing in ("card", "parcel")]
    return fit(as_table(pd.DataFrame({"message": texts, "size": np.arange(80) % 7, "label": ["a", "b"] * 40})), "label")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(ROWS, st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]), st.sets(st.integers(0, 13), max_size=2))
def test_every_row_comes_back_unchanged_in_csv_and_xlsx(model, rows, separator, end, gaps):
    rows = [list(row) for row in (*LABELLED, *rows) if row[0] != "Total" or not row[1]]  # a total with a figure is one
    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end)
    for place, row in enumerate([NAMES, *rows]):
        writer.writerows([row, []] if place in gaps else [row])
    scored = sheet(score(model, read_for(model, text.getvalue().encode())))

    lines = list(csv.reader(io.StringIO(write(scored, "csv").decode("utf-8-sig"), newline=""), delimiter=separator))
    workbook = list(openpyxl.load_workbook(io.BytesIO(write(scored, "xlsx"))).active.values)
    assert len(lines) == len(workbook) == len(rows) + 1
    for row, line, stored in zip(rows, lines[1:], workbook[1:], strict=True):
        for typed, written, value in zip(row, line, stored, strict=False):
            assert written == typed or (written == f"'{typed}" and typed.strip(" \n")[0] in "=+-@\t")
            if isinstance(value, int | float):
                assert Decimal(str(value)) == Decimal(typed.replace(",", "."))
                assert typed.strip() not in ("007", "3.10", "1e5", "10.2020", "-0")
            else:
                assert (value or "") == typed


def test_libreoffice_shows_a_scored_workbook_as_it_showed_the_input(model, tmp_path, monkeypatch):
    def convert(name, format, folder):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [office, profile, "--headless", "--convert-to", format, "--outdir", folder, *name.split()]
        subprocess.run(command, check=True, capture_output=True, timeout=200)

    office = shutil.which("soffice") or pytest.skip("LibreOffice is not installed.")
    monkeypatch.chdir(tmp_path)
    typed = [
        (datetime.datetime(2024, 1, 31), "dd.mm.yyyy", "31.01.2024"),
        (datetime.datetime(2024, 1, 31, 9, 5), "yyyy-mm-dd hh:mm", "2024-01-31 09:05"),
        (True, "General", "TRUE"),
        ("1.10", "@", "1.10"),
        (2131, "00000", "02131"),
        (0.01, "0%", "1%"),
        (1200.5, "#,##0.00", "1,200.50"),
        ("=NA()", "General", "#N/A"),
    ]
    book = openpyxl.Workbook()
    book.active.append(NAMES)
    for row, (value, number_format, _) in enumerate(typed, 2):
        book.active.append(["please look at my card", row, value, "a"])
        book.active.cell(row, 3).number_format = number_format
    book.save("rows.xlsx")
    convert("rows.xlsx", "xlsx", "saved")
    Path("model.json").write_bytes(to_json(model))
    assert main(["predict", "model.json", "saved/rows.xlsx", "-o", "scored.xlsx"]) == 0
    convert("saved/rows.xlsx scored.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76", "shown")

    before, after = (pd.read_csv(f"shown/{name}.csv", dtype=str, keep_default_na=False) for name in ("rows", "scored"))
    assert after.extra.tolist() == [shown for *_, shown in typed]
    pd.testing.assert_frame_equal(after[NAMES], before)
    kinds = [
        [cell.data_type for cell in openpyxl.load_workbook(name, data_only=True).active["C"]]
        for name in ("saved/rows.xlsx", "scored.xlsx")
    ]
    assert kinds[0] == kinds[1] == ["s", "d", "d", "b", "s", "n", "n", "n", "e"]
