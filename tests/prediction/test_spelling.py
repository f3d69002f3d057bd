"""Scored files that spell a column unlike the training file."""

import io

import numpy as np
import pandas as pd
import pytest

import softmax_lab
from softmax_lab.io import read
from softmax_lab.prediction.scored import score
from softmax_lab.schema import Kind
from softmax_lab.tables import Dialect, Table

SKEWED = np.random.default_rng(0).lognormal(1.5, 1.2, 300).clip(0.1, 100).round(1)
DAYS = pd.date_range("2023-01-01", periods=300)
BIRTHS = pd.date_range("1940-01-01", "1999-12-31", periods=300)
TRAINING = {
    "per cent": [f"{value}%" for value in SKEWED],
    "bare": SKEWED,
    "shares": SKEWED / 100,
    "thousands": [f"{value:,}" for value in range(1000, 10_000, 30)],
    "months": [f"{1 + value % 60} month{'s' * (value % 60 > 0)}" for value in range(300)],
    "ages": [f"{1 + value} months" if value < 11 else 1 + value % 9 for value in range(300)],
    "kg": [f"{value} kg" for value in SKEWED],
    "clock": [f"{value // 60}:{value % 60:02}:00" for value in range(300)],
    "day first": DAYS.strftime("%d/%m/%Y"),
    "births": BIRTHS.strftime("%Y-%m-%d"),
    "long lives": pd.date_range("1926-01-01", "2021-12-31", periods=300).strftime("%Y-%m-%d"),
    "old births": (BIRTHS - pd.DateOffset(years=30)).strftime("%Y-%m-%d"),
}


@pytest.fixture
def trained(as_table, fit):
    def model(kind):
        frame = pd.DataFrame({"x": TRAINING[kind], "y": ["a", "b", "b"] * 100})
        dated = kind in ("day first", "births", "old births", "long lives")
        return fit(as_table(frame), "y", kinds=(("x", Kind.DATE if dated else Kind.NUMBER),))

    return model


def taken(model, table):
    return model.encoder.column_encoders[0].quantities(model.parse(table))


def days(*dates):
    return np.array(dates, "datetime64[D]").astype(float)


@pytest.mark.parametrize(
    ("kind", "rows", "expected", "notice"),
    [
        ("per cent", "60%,a", [60], None),
        ("per cent", "0.6,a", [0.6], "“0.6” was read as 0.6%. The training file had per cent signs"),
        ("per cent", "0.6,a\n0.04,b\n0.02,c", [60, 4, 2], "“0.6” was read as 60%."),
        ("bare", "60%,a", [60], "“60%” was read as 60."),
        ("bare", "101%,a", [101], "“101%” was read as 101."),
        ("bare", "18 months,a", [18], "check that it was trained on months"),
        ("bare", "18 months,a\n2 years,b\n3 years,c", [np.nan] * 3, None),
        ("ages", "3 months,a", [np.nan], None),
        ("births", "12644,a", days("1934-08-13"), None),
        ("long lives", "15-Jan-24,a", days("2024-01-15"), None),
        ("shares", "0.2%,a", [0.002], "“0.2%” was read as 0.002."),
        ("thousands", '"8,500","1,2"\n"7,200",3', [8500, 7200], "“8,500” was read as 8500. Set the decimal mark"),
        ("thousands", '"8,500",a\n"7,200",b\n"2,50",c', [8500, 7200, 2.5], "“8,500” was read as 8500."),
        ("thousands", '"1.500,5",a\n"7.200,25",b\n8.500,c', [1500.5, 7200.25, 8500], None),
        ("bare", '"8,500",a\n"2,5",b', [8.5, 2.5], "“8,500” was read as 8.5, as other cells of this file suggest"),
        ("months", "55 months,a\n1 month,b", [55, 1], None),
        ("months", "4 years,a\n7,b", [48, 7], "“4 years” was read as 48 months."),
        ("kg", "100 lbs,a", [45.359237], "“100 lbs” was read as 45.3592 kg."),
        ("clock", "90 min,a", [1.5], "“90 min” was read as 1.5 h."),
        ("day first", "01/12/2023,01/25/2024", days("2023-01-12"), "12 January 2023, as other cells of this file"),
        ("day first", "01/12/2023,a\n03/25/2023,b", days("2023-01-12", "2023-03-25"), "not as in the training file"),
        ("births", "16-Mar-50,a", days("1950-03-16"), None),
        ("old births", "16-Mar-20,a", days("1920-03-16"), "“16-Mar-20” was read as 16 March 1920, to fit the training"),
    ],
)
def test_cells_are_taken_in_the_training_files_terms_and_any_guess_is_told(trained, kind, rows, expected, notice):
    model, table = trained(kind), read(f"x,other\n{rows}\n".encode(), expect=["x"])
    np.testing.assert_allclose(taken(model, table), expected)
    assert [notice in told for told in score(model, table).notices] == [True] * bool(notice)


def test_a_chosen_decimal_mark_is_not_second_guessed(trained):
    table = read(b'x,other\n"8,500",a\n', dialect=Dialect(decimal=","), expect=["x"])
    assert taken(trained("thousands"), table).tolist() == [8.5]


def test_one_share_in_a_workbook_is_a_percentage(trained):
    pd.DataFrame({"x": [0.6], "other": ["a"]}).to_excel(file := io.BytesIO(), index=False)
    assert taken(trained("per cent"), read(file.getvalue(), expect=["x"])).tolist() == [60]


def test_a_unit_of_something_else_is_noted(trained):
    scored = score(trained("kg"), read(b"x,other\n5 km,a\n5 kg,b\n", expect=["x"]))
    assert scored.notes.cells() == ["x “5 km” is not a number in kg or a like unit, so it counts as missing.", ""]


def test_durations_score_as_their_text_does(trained):
    model, cells = trained("clock"), ["1:35:00", "25:56:00"]
    frame = pd.DataFrame({"x": pd.to_timedelta(cells), "month": pd.period_range("2024-01", periods=2, freq="M")})
    for table in (Table.from_frame(frame), read(frame.to_parquet())):
        np.testing.assert_allclose(taken(model, table), [1 + 35 / 60, 25 + 56 / 60])


def test_a_series_is_refused_with_the_way_to_pass_one_row(trained):
    with pytest.raises(softmax_lab.InputError, match="DataFrame, not a Series"):
        softmax_lab.score(trained("bare"), pd.Series({"x": 1}))
