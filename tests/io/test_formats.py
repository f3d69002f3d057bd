"""ARFF, JSON Lines, SPSS, Stata and Parquet: files that say what their columns are."""

import datetime
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from softmax_lab.errors import InputError
from softmax_lab.io import read
from softmax_lab.tables import Declared

ARFF = "@relation trips\n@attribute age numeric\n@attribute 'home town' {Rome,'San Jose'}\n@attribute k {b,a}\n@data\n"
ROWS = [["0", "Rome", "a"], ["31.5", "San Jose", "b"], ["?", "Rome", "b"]]


def rows_of(table):
    return table.to_frame().to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        ARFF + "0,Rome,a\n31.5,'San Jose',b\n?,Rome,b\n",
        ARFF + '0, Rome, a % first, of three\n% none\n\n31.5, "San Jose", b\n?, Rome, b%\n',
        ARFF + "0\tRome\ta\n31.5\t'San Jose'\tb\n? Rome b\n",
        ARFF + "0,Rome,a,{2}\n31.5,'San Jose',b, {2.0}\n?,Rome,b,{2}\n",
        ARFF + "{2 a}\n{0 31.5, 1 'San Jose'}\n{0 ?}\n",
        "% trips\r\n"
        + ARFF.replace("@", "  @").replace("data", "DATA % rows").replace("\n", "\r\n")
        + "0,Rome,a\r\n31.5,'San Jose',b\r\n?,Rome,b\r\n",
    ],
    ids=["plain", "comments", "tabs", "equal weights", "sparse", "indented"],
)
def test_arff_is_read_as_weka_reads_it(content):
    table = read(content.encode())
    assert (table.names, rows_of(table)) == (("age", "home town", "k"), ROWS)
    assert table["k"].declared == Declared("category", levels=("b", "a"), missing=("?",))


def test_arff_keeps_numeric_names_declared_types_and_date_formats():
    table = read(
        b"@relation r\n@attribute 1 {1,2}\n@attribute 2 date \"dd/MM/yyyy 'at' HH\"\n@data\n1,'01/02/2024 at 09'\n"
    )
    assert (table.names, table["1"].declared.kind, table.lines.tolist()) == (("1", "2"), "category", [5])
    parsed = datetime.datetime.strptime(table["2"].cells()[0], table["2"].declared.date_format)
    assert parsed == datetime.datetime(2024, 2, 1, 9)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ARFF + "0,Rome,a,{2}\n1,Rome,b\n", "different instance weights"),
        (ARFF + "0,Rome\n", "Line 6 has 2 values"),
        (ARFF + "0,Oslo,a\n", "Line 6 has “Oslo”"),
        (ARFF + "0,'Rome,a\n", "never closed"),
        (ARFF + "{7 a}\n", "not a sparse row"),
        (ARFF, "no rows"),
        (ARFF.replace("numeric", "relational") + "0,Rome,a\n", "relational"),
        ('{"a": 1}\n{"a": \n', "Line 2 is not valid JSON"),
        ('{"a": 1}\n[2]\n', "Line 2 is not a JSON object"),
        ('{"rows": [{"a": 1}]}', "holds JSON"),
        ("$FL2@(#) SPSS" + "\0" * 50, "SPSS file can't be read"),
        ("<stata_dta><header>", "Stata file can't be read"),
    ],
)
def test_a_file_that_breaks_its_format_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content.encode())


def test_json_lines_keep_their_values_as_typed():
    table = read(
        '{"v": 3.10, "user": {"town": "Köln"}, "ok": true}\n\n'
        '{"id": 12345678901234567890, "v": null, "tags": ["a", 1], "user": {"town": "007"}}\n'.encode()
    )
    assert table.names == ("v", "user.town", "ok", "id", "tags")
    assert rows_of(table) == [["3.10", "Köln", "true", "", ""], ["", "007", "", "12345678901234567890", '["a", 1]']]
    assert table.lines.tolist() == [1, 3]


SURVEY = pd.DataFrame({"age": [31, 999, 45, np.nan], "mood": [3, 1, 9, 2], "scale": [1, 2, 5, 4], "town": list("abab")})
LABELS = {"mood": {1: "low", 2: "middle", 3: "high", 9: "Refused"}, "scale": {1: "never", 5: "always"}}


@pytest.mark.parametrize("compress", [False, True])
def test_spss_gives_value_labels_variable_labels_and_missing_values(tmp_path, compress):
    missing = {"age": [{"lo": 900, "hi": 999}], "mood": [9]}
    options = {"column_labels": {"age": "Age in years"}, "variable_value_labels": LABELS, "missing_ranges": missing}
    pyreadstat.write_sav(SURVEY, path := tmp_path / "survey.sav", compress=compress, **options)
    table = read(path.read_bytes())
    assert (table["age"].cells(), table["mood"].cells()) == (
        ["31", "999", "45", ""],
        ["high", "low", "Refused", "middle"],
    )
    assert table["age"].declared == Declared(label="Age in years", missing=("999",))
    assert table["mood"].declared == Declared("category", "", ("low", "middle", "high"), ("Refused",))
    assert table["scale"].cells() == ["1", "2", "5", "4"]  # labelled only at its ends


@pytest.mark.parametrize("version", [10, 14])
def test_stata_gives_value_labels_dates_and_lettered_missing_values(tmp_path, version):
    frame = SURVEY.assign(age=[31, "a", 45, 50], day=[datetime.date(2024, 1, 31)] * 4)
    options = {"variable_value_labels": LABELS, "missing_user_values": {"age": ["a"]}, "version": version}
    pyreadstat.write_dta(frame, path := tmp_path / "survey.dta", **options)
    table = read(path.read_bytes())
    assert rows_of(table)[1] == [".a", "low", "2", "b", "2024-01-31"]
    assert table["age"].declared.missing == (".a",)


def parquet(columns, **options):
    pq.write_table(pa.table(columns), out := io.BytesIO(), **options)
    return out.getvalue()


def test_parquet_dates_outside_the_range_of_nanoseconds_keep_their_values():
    days = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 2, 3), None], pa.timestamp("us"))
    data = parquet({"until": days}, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(data)["until"].cells() == ["9999-12-31", "1500-01-02 03:00:00", ""]


@pytest.mark.parametrize("kind", [pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256])
def test_parquet_decimals_of_every_width(kind):
    assert read(parquet({"price": pa.array([Decimal("1.50"), None], kind(5, 2))}))["price"].cells() == ["1.50", ""]


def test_parquet_periods_and_ordered_categories_from_pandas():
    months, sizes = pd.PeriodIndex(["2024-01", None], freq="M"), pd.Categorical(["L", "S"], ["S", "L"], ordered=True)
    table = read(pd.DataFrame({"month": months, "size": sizes}).to_parquet())
    assert (table["month"].cells(), table["size"].declared.levels) == (["2024-01", ""], ("S", "L"))
