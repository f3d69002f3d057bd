"""Numbers, dates and categories are decided by the column."""

import datetime

import numpy as np
import pandas as pd
import pytest

from softmax_lab.io import read
from softmax_lab.schema import (
    UNSEEN,
    ColumnFormat,
    Kind,
    TypedRows,
    all_notices,
    as_categories,
    as_dates,
    as_numbers,
    match,
    profile,
)
from softmax_lab.tables import Column, Table

NAN = float("nan")


def column(*cells):
    return Column.of("c", cells)


def scored_number(table, decimal):
    return TypedRows.for_scoring(table, {"a": ColumnFormat(Kind.NUMBER, decimal=decimal)}).numbers("a")[0]


def scored_date(table, day_first):
    return str(TypedRows.for_scoring(table, {"a": ColumnFormat(Kind.DATE, day_first=day_first)}).dates("a")[0])[:10]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", " 2 ", "+3", "1e3", ".5", "5."], [1.5, 2, 3, 1000, 0.5, 5]),
        (["1,5", "1,234", "-2"], [1.5, 1.234, -2]),
        (["1,234", "1,234,567", "12"], [1234, 1234567, 12]),
        (["1.234,5", "1.234", "0,5"], [1234.5, 1234, 0.5]),
        (["1 234,5", "2\xa0000", "3\u202f000,25"], [1234.5, 2000, 3000.25]),
        (["1'234.5", "12,34,567.5"], [1234.5, 1234567.5]),
        (["$1,200.50", "-$3", "$-4", "(5.00)", "($6)", "7-", "−8", "US$ 9"], [1200.5, -3, -4, -5, -6, -7, -8, 9]),
        (["1,5 €", "EUR 2", "3 zł", "1,5E-2"], [1.5, 2, 3, 0.015]),
        (["２．５", "1"], [2.5, 1]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["12%", "0.25", "1"], [12, 25, 100]),
        (["12%", "0.25", "30"], [12, 0.25, 30]),
        ([" $-   ", "- €", "1,200.50 CR", "30.00 DR"], [0, 0, 1200.5, -30]),
        (["1.5K", "€2M", "300"], [1500, 2e6, 300]),
        (["9:30", "12:15 AM", "1:45pm", "100:00", ""], [9.5, 0.25, 13.75, 100, NAN]),
        (["00:30:00", "01:00:36"], [0.5, 1.01]),
        ([".5", ".", ".a", "7\0"], [0.5, NAN, NAN, 7]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["12 kg", "7.5kg", "9", "NA"], [12, 7.5, 9, NAN]),
        (["1", "?", "NA", "n/a", "", " ", "NULL", "-", "#DIV/0!", "nan"], [1] + [NAN] * 9),
    ],
)
def test_number_spellings(cells, values):
    found = as_numbers(column(*cells))
    np.testing.assert_array_equal(found.values, values)
    assert not found.unreadable.any()


@pytest.mark.parametrize("cell", ["14.6 9", "1.2.3", "inf", "1e999", "126/83", "0x10", "1-2", "abc"])
def test_doubtful_cells_are_unreadable_not_guessed(cell):
    assert as_numbers(column("1.5", "2.5", cell)).unreadable.tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (("5 kg", "500 g", "2 kg", "20 g", "1kg", ""), [5, 0.5, 2, 0.02, 1, np.nan], "kg"),
        (("5 kg", "2 kg", "3"), [5, 2, 3], "kg"),
        (("55 months", "1 month", "2 yrs"), [55, 1, 24], "months"),
        (("6 months", "18 months", "2 years", "2 years", "2 years"), [0.5, 1.5, 2, 2, 2], "years"),
        ((*["6 ft"] * 60, "18 in", "3 kg"), [*[6] * 60, 1.5, np.nan], "ft"),
        (("45m", "30m", "2h"), [np.nan] * 3, ""),
        (("€1.5m", "€2m", "€500k"), [np.nan, np.nan, 500_000], ""),
        (("5", "7", "8 months", "9 months", "3 weeks"), [5, 7, np.nan, np.nan, np.nan], ""),
        (("5", "5", "5", "8 months", "9 months"), [5, 5, 5, np.nan, np.nan], ""),
        (("1:30:00", "1 day, 1:15:00", "2 days 00:30:00", "-1 days +22:00:00"), [1.5, 25.25, 48.5, -2], "h"),
        (("59:10", "58:00", "1:30:00"), [np.nan, np.nan, 1.5], "h"),
        ((*(f"{hour}:30" for hour in range(60)), "9:30:15"), [*np.arange(0.5, 60), np.nan], ""),
    ],
)
def test_a_column_is_read_in_its_commonest_unit(cells, expected, unit):
    numbers = as_numbers(column(*cells))
    np.testing.assert_allclose(numbers.values, expected)
    assert numbers.unit == unit
    assert numbers.unreadable.tolist() == (np.isnan(expected) & (np.array(cells) != "")).tolist()


def test_early_day_numbers_are_read_as_dates_but_make_no_column_one():
    assert str(as_dates(column("18264")).values[0]).startswith("1950-01-01")
    table = read(b"spend to date,born\n15000,1/2/50\n42000,1/30/64\n")
    assert [found.kind for found in profile(table).values()] == ["number", "date"]
    assert "“1/2/50” (line 2) was read as in 1950" in profile(table)["born"].notices[0]


@pytest.mark.parametrize(("cell", "level"), [("3 years", UNSEEN), ("6 weeks", UNSEEN), ("12 months", 2), ("3", 0)])
def test_an_amount_matches_a_level_only_in_its_own_unit(cell, level):
    assert match(column(cell), ["3 months", "6 months", "1 year", "Lifetime"]).tolist() == [level]


@pytest.mark.parametrize("years", [(1940, 1968, 1969, 1999), (1985, 1999, 2000, 2024), (2025, 2040, 2055), (2024,)])
def test_two_digit_years_stay_together(years):
    dates = as_dates(column(*(f"16-Mar-{year % 100:02} 09:30" for year in years)))
    assert dates.values.astype(str).tolist() == [f"{year}-03-16T09:30:00" for year in years]


def test_the_decimal_mark_may_show_only_in_the_last_cell():
    cells = [f"{number}.{number % 1000:03}" for number in range(1, 900)]
    assert as_numbers(column(*cells, "0.5")).values[0] == 1.001
    assert as_numbers(column(*cells, "1.000.000")).values[0] == 1001


@pytest.mark.parametrize(
    ("gap", "cells", "kept"),
    [
        ("NA", ["male", "female"] * 9 + ["NA"], False),
        ("", ["male", "female"] * 9 + ["NA"], True),
        ("NA", ["EU", "APAC"] * 9 + ["NA"], True),
        ("NA", ["gravel", "paved", "NA"] * 6, True),
    ],
)
def test_na_is_a_category_unless_the_file_uses_it_for_gaps(gap, cells, kept):
    table = read("".join(["x,k\n", *(f"{i or gap},{cell}\n" for i, cell in enumerate(cells))]).encode())
    assert ("NA" in as_categories(table["k"]).levels) == kept


def test_ties_go_to_the_file_then_the_training_file_then_a_notice():
    assert scored_number(read(b"a;b\n1.234;0,5\n"), ".") == 1234
    assert scored_number(read(b"a,b\n1.234,x\n"), ",") == 1.234
    table = read(b"a\tb\n1,234\tx\n2,500\ty\n")
    assert scored_number(table, ",") == 1.234
    assert scored_number(table, ".") == 1234
    assert "“1,234” (line 2) was read as 1234" in all_notices(table)[0]


def test_typed_numbers_are_exact_and_never_ambiguous():
    values = np.append(np.random.default_rng(0).normal(size=50) * 10.0 ** np.arange(-25, 25), [1.234, NAN])
    for cells in (values, values.tolist()):
        np.testing.assert_array_equal(as_numbers(Column.of("c", cells).spelled(decimal=",")).values, values)
    assert as_numbers(column(1.234, "2,5")).values.tolist() == [1.234, 2.5]


def test_frames_of_any_type():
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None], "Int64"),
            "when": pd.to_datetime(["2024-01-02", None]),
            "k": pd.Categorical(["a", None]),
            7: [True, False],
        }
    )
    cells = [["1", "2024-01-02", "a", "True"], ["", "", "", "False"]]
    assert Table.from_frame(frame).to_frame().to_numpy().tolist() == cells
    assert read(frame.rename(columns=str).to_parquet()).to_frame().to_numpy().tolist() == cells


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y", "%Y%m%d", "%d%b%Y"),
        *("%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%A, %B %d, %Y", "%Y年%m月%d日", "%d. %m. %Y", "%Y-%m-%dT%H:%M:%SZ"),
        *("%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %H:%M:%S.%f+01:00", "%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S %Y"),
        "%Y/%m/%d %I:%M:%S %p GMT+1",
    ],
)
def test_date_spellings(spelling):
    moments = [datetime.datetime(2024, 2, 1, 0, 5, 9), datetime.datetime(1999, 12, 31, 12, 30, 0)]
    cells = [moment.strftime(spelling) for moment in moments]
    expected = moments if "%M" in spelling else [moment.replace(hour=0, minute=0, second=0) for moment in moments]
    assert as_dates(column(*cells)).values.tolist() == expected


@pytest.mark.parametrize("cell", ["31/02/2024", "126/83", "1.2024", "3.14", "10-20", "2024", "marching 3, 2020"])
def test_things_that_are_not_dates(cell):
    assert as_dates(column(cell)).unreadable.all()


def test_a_spreadsheets_day_numbers_are_dates_where_dates_are_wanted():
    assert as_dates(column("45227", "45227.5")).values.astype(str).tolist() == [
        "2023-10-28T00:00:00",
        "2023-10-28T12:00:00",
    ]


def test_day_against_month():
    assert scored_date(Table.of("", {"a": ["01/02/2024", "13/02/2024"]}), day_first=False) == "2024-02-01"
    assert scored_date(Table.of("", {"a": ["01/02/2024"]}), day_first=True) == "2024-02-01"
    assert scored_date(read(b"a,b\n01/02/2024,25/02/2024\n"), day_first=False) == "2024-02-01"
    assert "month first, as 02 January 2024" in all_notices(read(b"a,b\n01/02/2024,1\n03/02/2024,2\n"))[0]


@pytest.mark.parametrize(
    ("cells", "levels", "codes"),
    [
        (["Gold", "gold ", "GOLD", "Gold", "Tin"], ("Gold", "Tin"), [0, 0, 0, 0, 1]),
        (["a", "A", "b", "B"], ("A", "a", "B", "b"), [1, 0, 3, 2]),
        (["M", "m", "F", "f"], ("F", "M"), [1, 1, 0, 0]),
        (["None", "NA", "?", ""], ("NA", "None"), [1, 0, -1, -1]),
        (["10", "9", "9.0", "NA", "-1"], ("-1", "9", "10"), [2, 1, 1, -1, 0]),
        (["007", "7", "1.1", "1.10"], ("1.1", "1.10", "007", "7"), [2, 3, 0, 1]),
        (["item 10", "item 9"], ("item 9", "item 10"), [1, 0]),
        (["caf\xe9", "cafe\u0301"], ("café",), [0, 0]),
        ([">50K", ">50K.", ">50K"], (">50K",), [0, 0, 0]),
        (["+", "-"], ("+", "-"), [0, 1]),
    ],
)
def test_categories(cells, levels, codes):
    found = as_categories(column(*cells))
    assert (found.levels, found.codes.tolist()) == (levels, codes)
    assert match(column(*cells), levels).tolist() == codes


def test_merged_spellings_are_told():
    assert "“gold” as “Gold”" in as_categories(column("Gold", "Gold", "gold")).notices[0]


def test_matching_forgives_spelling_but_not_meaning():
    cells = column(" YES", "1,0", "2,50", "NA", "no.", "new", "1.000 €")
    assert match(cells, ["yes", "1", "2.5", "no", "1000"]).tolist() == [0, 1, 2, -1, 3, -2, 4]
    assert match(column("b"), ["a", "A", "B"]).tolist() == [-2]
    assert match(column("12345678901234567891"), ["12345678901234567890"]).tolist() == [-2]
