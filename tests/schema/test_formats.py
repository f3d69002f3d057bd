"""Missing codes, limits, mixed decimal marks and multi-select cells, and how the user overrules them."""

import numpy as np
import pytest

from softmax_lab.io import read
from softmax_lab.schema import BLANK, Kind, TypedRows, as_categories, profile
from softmax_lab.tables import Column, Declared, Dialect, Table

RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 81, 300)
SCALE = RANDOM.integers(1, 6, 300)
WEIGHTS = RANDOM.lognormal(4.3, 0.22, 300).round(1)
GAINS = np.where(RANDOM.random(300) < 0.9, 0, RANDOM.choice([594, 2174, 3103, 5178, 7298, 7688, 8614, 15024], 300))
NAN = np.nan


def table_of(*cells):
    return Table.of("", {"x": [str(cell) for cell in cells]})


def numbers(table, **changes):
    return TypedRows.of(table, **changes).numbers("x")


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (AGES, [999] * 16),
        (AGES, [999]),
        (AGES, [-99] * 9),
        (AGES, [-1] * 9),
        (AGES, [9999] * 200),
        (AGES, ["999.0"] * 5 + [999] * 5),
        (AGES, [997, 998, 999] * 3),
        (AGES, [-9, -8, 999] * 3),
        (np.append(AGES, [97, 98, 99]), [999] * 5),
        (SCALE, [99] * 9),
        (SCALE, [9] * 9),
        (SCALE, [77, 88, 99] * 4),
        (SCALE, [-99, 99] * 4),
        (SCALE % 2 + 1, [7, 9] * 4),
        (WEIGHTS, [999.9] * 6),
        (WEIGHTS - 80, [-999] * 6),
        (WEIGHTS * 500, [999999] * 6),
    ],
    ids=lambda value: "-".join(map(str, dict.fromkeys(value))) if isinstance(value, list) else "",
)
def test_a_code_for_no_answer_is_read_as_a_blank_would_be(real, codes):
    table = table_of(*real, *codes)
    np.testing.assert_array_equal(numbers(table), [*real, *[NAN] * len(codes)])
    found = profile(table)["x"]
    assert (found.kind, found.missing) == (Kind.NUMBER, len(codes))
    assert f"“{codes[-1]}”" in found.notices[0]


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 99, 99],
        [*GAINS, *[99999] * 4],
        [*RANDOM.integers(0, 101, 300), 99, 99],
        [*RANDOM.integers(0, 900, 300), 999, 999],
        [*RANDOM.poisson(0.5, 300).clip(0, 5), 5, 9, 9],
        [*RANDOM.integers(-1, 30, 300)],
        [*RANDOM.integers(-9, 30, 300)],
        [-1, 0, 1] * 20,
        [-1, 1] * 20,
        [3, 6, 9] * 20,
        [9, 19, 29, 99] * 20,
        [*AGES, 500, 500],
    ],
)
def test_a_real_value_that_looks_like_a_code_stays_a_number(values):
    np.testing.assert_array_equal(numbers(table_of(*values)), values)


def test_the_reading_option_and_the_card_overrule_the_detection():
    data = "".join(["x,k\n", *(f"{age},{'ab'[age % 2]}\n" for age in AGES), "999,a\n80,refused\n"]).encode()
    assert np.isnan(numbers(read(data))[-2])
    assert numbers(read(data, dialect=Dialect(missing=())))[-2] == 999
    assert numbers(read(data), missing=(("x", ()),))[-2] == 999
    given = TypedRows.of(read(data, dialect=Dialect(missing=("80", "Refused"))))
    np.testing.assert_array_equal(given.numbers("x")[-2:], [999, NAN])
    assert (given.categories("k").levels, given.categories("k").codes[-1]) == (("a", "b"), BLANK)


def test_a_scored_row_keeps_the_training_files_codes():
    saved = TypedRows.of(table_of(*AGES, 999)).formats
    scored = TypedRows.for_scoring(table_of("999", "999.0", "40"), saved)
    np.testing.assert_array_equal(scored.numbers("x"), [NAN, NAN, 40])
    assert not scored.unreadable("x", Kind.NUMBER).any()


def test_what_a_file_declares_is_not_guessed():
    def column(name, cells, **declared):
        plain = Column.of(name, cells)
        return Column(name, plain.values, plain.codes, declared=Declared(**declared))

    table = Table.from_columns(
        "",
        [
            column("x", ["1", "2", "3", "4"], kind="number", missing=("4",)),
            column("level", ["3", "1", "2", "0"], kind="category", levels=("3", "2", "1"), missing=("0",)),
            column("day", ["02|2024|01", "03|2024|01"] * 2, kind="date", date_format="%d|%Y|%m"),
        ],
    )
    rows = TypedRows.of(table)
    assert [format.kind for format in rows.formats.values()] == ["number", "category", "date"]
    np.testing.assert_array_equal(rows.numbers("x"), [1, 2, 3, NAN])
    assert (rows.categories("level").levels, rows.categories("level").codes.tolist()) == (
        ("3", "2", "1"),
        [0, 2, 1, -1],
    )
    assert str(rows.dates("day")[0]).startswith("2024-01-02")


@pytest.mark.parametrize(
    ("measured", "cell", "value"),
    [
        (WEIGHTS / 50, "<1.0", 0.5),
        (WEIGHTS / 50, "< 1", 0.5),
        (WEIGHTS / 50, "≤0.8", 0.4),
        (WEIGHTS / 50, "<=1.0", 0.5),
        (WEIGHTS / 50, "less than 1", 0.5),
        (WEIGHTS, ">150", 150),
        (WEIGHTS, ">1,000", 1000),
        (AGES, "90+", 90),
        (AGES + 1940, "<1950", 1950),
        (AGES - 50, "<-40", -40),
    ],
)
def test_a_limit_stands_for_a_stated_value(measured, cell, value):
    table = table_of(*measured[:200].round(2), *[cell] * 100)
    found = profile(table)["x"]
    assert (found.kind, found.missing, numbers(table)[-1]) == (Kind.NUMBER, 0, value)
    assert f"“{cell}” was read as {value:g}" in found.notices[0]


def test_limits_take_decimal_commas_and_units():
    assert numbers(table_of("1,5 mg", "2,25 mg", "3,5 mg", "<0,5 mg")).tolist() == [1.5, 2.25, 3.5, 0.25]


@pytest.mark.parametrize(
    "levels", [("<=50K", ">50K"), ("1", "2", "3", ">3"), ("<18", "18-65", "65+"), ("0", "1", "2+")]
)
def test_bands_are_categories(levels):
    assert profile(table_of(*levels * 20))["x"].kind is Kind.CATEGORY


@pytest.mark.parametrize("digits", [1, 2, 3])
@pytest.mark.parametrize("commas", [0.03, 0.25, 0.5, 0.9])
def test_a_column_with_both_decimal_marks_is_read_whole(digits, commas):
    values = np.random.default_rng(1).uniform(0, 5, 300).round(digits)
    cells = [f"{value:.{digits}f}".replace(".", "," if row < 300 * commas else ".") for row, value in enumerate(values)]
    table = read("".join(["x;k\n", *(f"{cell};a\n" for cell in cells)]).encode())
    assert (profile(table)["x"].kind, profile(table)["x"].missing) == (Kind.NUMBER, 0)
    np.testing.assert_array_equal(numbers(table), values)


def test_grouped_thousands_stay_thousands_beside_a_stray_decimal_comma():
    assert numbers(table_of("1,234.5", "2.5", "7,000", "47,5")).tolist() == [1234.5, 2.5, 7000, 47.5]


def test_a_column_with_both_date_orders_names_the_conflict():
    table = table_of("25/01/2024", "26/01/2024", "01/27/2024", "03/02/2024")
    days = TypedRows.of(table).dates("x").astype("datetime64[D]").astype(str).tolist()
    assert days == ["2024-01-25", "2024-01-26", "2024-01-27", "2024-02-03"]
    assert "“25/01/2024” has the day first, and “01/27/2024” the month" in profile(table)["x"].notices[0]


def test_the_profile_follows_a_changed_kind():
    table = table_of(*["1", "2", "many", "few"] * 10)
    found = profile(table, (("x", Kind.NUMBER),))["x"]
    assert (profile(table)["x"].missing, found.missing, found.reason) == (0, 20, "Whole numbers from 1 to 2")
    assert "20 cells could not be read as a number" in found.notices[0]
    assert profile(table_of(*AGES, 999), (("x", Kind.CATEGORY),))["x"].notices == ()


@pytest.mark.parametrize("word", ["None", "none", "Nil", "Unknown"])
def test_none_is_a_level_beside_numbers(word):
    assert as_categories(Column.of("", ["1", "2", word, "NA", ""])).levels == ("1", "2", word)


CHANNELS = ("Chat", "Email", "In person", "Post (letter, parcel)")
TICKED = RANDOM.random((200, len(CHANNELS))) < 0.4


def ticked_cells(separator, channels=CHANNELS):
    return [separator.join(np.compress(row, channels)) for row in TICKED]


@pytest.mark.parametrize("separator", [";", "; ", "|", ", ", ",", "\n"])
def test_a_multi_select_column_gives_its_ticked_boxes(separator):
    rows = TypedRows.of(table_of(*ticked_cells(separator)))
    assert rows.formats["x"].kind is Kind.CATEGORY
    assert rows.choices("x").levels == CHANNELS
    np.testing.assert_array_equal(rows.choices("x").ticked, TICKED)


def test_numbered_choices_and_written_in_answers():
    assert TypedRows.of(table_of(*ticked_cells(";", ["1", "2", "3", "4"]))).choices("x").levels == ("1", "2", "3", "4")
    others = [f"Email;my own way {word}" for word in "abcdefghij"]
    assert TypedRows.of(table_of(*ticked_cells(";"), *others)).choices("x").levels == CHANNELS


def test_scored_choices_may_differ_in_separator_order_and_case():
    saved = TypedRows.of(table_of(*ticked_cells(";"))).formats
    found = TypedRows.for_scoring(table_of("email, CHAT", "Fax;Email", ""), saved).choices("x", CHANNELS)
    assert found.ticked.astype(int).tolist() == [[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert (found.unseen.tolist(), found.blank.tolist()) == ([False, True, False], [False, False, True])


@pytest.mark.parametrize(
    "cells",
    [
        [f"{town}, {land}" for town in ("Perth", "London", "Paris", "Berlin") for land in ("US", "UK", "CA")] * 5,
        ["Yes, often", "Yes, sometimes", "No, never", "No"] * 10,
        [f"Hello, I lost card {n}, please help" for n in range(60)],
    ],
)
def test_other_cells_with_commas_are_not_choices(cells):
    assert not profile(table_of(*cells))["x"].format.separator
