"""Kinds of column, and what can be a target."""

import numpy as np
import pytest

from softmax_lab.errors import InputError
from softmax_lab.io import read
from softmax_lab.schema import Kind, labels, profile, suggest_target
from softmax_lab.tables import Table

N = 200
RANDOM = np.random.default_rng(0)
SYLLABLES = ["an", "bel", "cor", "da", "el", "fin", "gus", "hal", "is", "jo"]


def word():
    return "".join(RANDOM.choice(SYLLABLES, 3))


def cells(make):
    return [make(i) for i in range(N)]


COLUMNS = [
    ("", np.arange(N), "identifier"),
    ("shuffled", RANDOM.permutation(N) + 1, "identifier"),
    ("Sample Number", np.arange(N) % 70 + 1, "identifier"),
    ("customerId", RANDOM.integers(1e6, 2e6, N), "identifier"),
    ("ref", cells(lambda i: f"{i * 7919 % 9973}-{word().upper()}"), "identifier"),
    ("mail", cells(lambda i: f"{word()}{i}@example.org"), "identifier"),
    ("card", cells(lambda i: str(4 * 10**17 + i * 7919)), "identifier"),
    ("Name", cells(lambda i: f"{word().title()}, Mr. {word().title()} {word().title()}"), "identifier"),
    ("winner", cells(lambda i: f"{word().title()} {word().title()}"), "identifier"),
    ("__index_level_0__", RANDOM.permutation(10 * N)[:N], "identifier"),
    ("smoker yes cancer no", RANDOM.permutation(10 * N)[:N], "number"),
    ("arrival", cells(lambda i: f"{i % 24}:{i % 60:02}"), "number"),
    ("column_1", RANDOM.integers(8000, 9 * 10**6, N), "identifier"),
    ("column_1", RANDOM.integers(800, 9 * 10**4, N) * 100, "number"),
    ("year", np.arange(N) + 1820, "number"),
    ("age", np.sort(RANDOM.integers(18, 80, N)), "number"),
    ("weight", RANDOM.integers(1e4, 1e6, N), "number"),
    ("number of rooms", RANDOM.integers(1, 6, N), "number"),
    ("paid", RANDOM.integers(1, 10**4, N), "number"),
    ("day", cells(lambda i: f"{i % 28 + 1:02}"), "number"),
    ("slips", cells(lambda i: "oops" if i == 5 else str(i / 7)), "number"),
    ("rare gaps", cells(lambda i: "1" if i % 2 else ""), "number"),
    ("doors", cells(lambda i: ["2", "3", "4", "5more"][i % 4]), "category"),
    ("area", cells(lambda i: ["02134", "10001", "94110"][i % 3]), "category"),
    ("store_id", cells(lambda i: [101, 205, 317][i % 3]), "category"),
    ("pressure", cells(lambda i: f"{120 + i % 9}/{80 + i % 3}"), "category"),
    ("payment", cells(lambda i: ["paid by bank transfer", "paid in cash on the day"][i % 2]), "category"),
    ("seen", cells(lambda i: f"2024{i % 12 + 1:02}{i % 28 + 1:02}"), "date"),
    ("start date", RANDOM.integers(44000, 46000, N), "date"),
    ("salary", RANDOM.integers(44000, 46000, N), "number"),
    ("born", cells(lambda i: f"{i % 28 + 1}/{i % 12 + 1}/{1950 + i % 50}"), "date"),
    ("message", cells(lambda i: " ".join(word() for _ in range(6))), "text"),
    ("headline", cells(lambda i: " ".join(word().title() for _ in range(7))), "text"),
    ("评论", cells(lambda i: "".join(RANDOM.choice(list("这个东西很好不太差服务快慢"), 12))), "text"),
    ("same", ["x"] * N, "constant"),
    ("one", ["1", "1.0"] * (N // 2), "constant"),
    ("empty", ["", "?"] * (N // 2), "constant"),
]


@pytest.mark.parametrize(("name", "column", "kind"), COLUMNS, ids=[name for name, *_ in COLUMNS])
def test_kinds(name, column, kind):
    found = profile(Table.of("", {name: column}))[name]
    assert found.kind == kind
    assert found.used == (kind not in ("identifier", "constant"))


def test_a_nameless_column_of_spilled_cells_is_left_out():
    rows = "a,1,,\nb,2,,\n" * 20 + "a,3,spilled,rare\n"
    found = profile(read(f"k,x,,remark\n{rows}".encode()))
    assert [found[name].used for name in ("column_3", "remark")] == [False, True]
    assert profile(read(rows.encode()))["column_3"].used


def test_kinds_of_columns_too_long_to_look_at_whole():
    count = np.arange(6000)
    days = (np.datetime64("2000-01-01") + count.astype("m8[D]")).astype(str)
    table = Table.of("", {"ref": [f"K-{n}" for n in count], "cost": [f"${n}.50" for n in count], "day": days})
    assert [found.kind for found in profile(table).values()] == ["identifier", "number", "date"]


def test_missing_and_distinct_are_counted():
    found = profile(Table.of("", {"x": ["1", "1.0", "?", "2", ""], "k": ["a", "A ", "", "bb", "None"]}))
    assert (found["x"].missing, found["x"].distinct, found["k"].missing) == (2, 2, 1)


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("x flag kind", "kind"),
        ("letter x flag", "letter"),
        ("x Churn flag kind", "Churn"),
        ("x flag", "flag"),
        ("x kind kind_id", "kind"),
        ("x flag year", "flag"),
        ("x y kind", "kind"),
        ("y flag kind", "y"),
        ("x", None),
    ],
)
def test_suggested_targets(names, target):
    made = {"x": RANDOM.normal(size=N), "flag": np.arange(N) % 3, "letter": cells(lambda i: "ABCDEFG"[i % 7])}
    made |= dict.fromkeys(["year", "y"], 2020 + np.arange(N) % 2)
    table = Table.of("", {name: made.get(name, ["yes", "no"] * (N // 2)) for name in names.split()})
    assert suggest_target(table) == target


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (RANDOM.normal(size=N), "continuous"),
        (RANDOM.integers(0, 120, N), "continuous"),
        (["a"] * N, "only one class, “a”"),
        ([""] * N, "no labels"),
        (cells(lambda i: f"row {i}"), "different in every row"),
        (np.arange(N), "different in every row"),
        ([f"k{i % 600}" for i in range(6000)], "600 classes, and the limit is 500"),
    ],
)
def test_unusable_targets_are_explained(column, message):
    with pytest.raises(InputError, match=message):
        labels(Table.of("", {"y": column}), "y")


def test_numbers_can_be_classes():
    assert len(labels(Table.of("", {"y": np.arange(1000) % 100}), "y").classes) == 100
    assert labels(Table.of("", {"y": [0.5, 1, 1.5] * 9}), " Y").classes == ("0.5", "1", "1.5")


def test_an_unknown_target_gets_a_near_name():
    with pytest.raises(InputError, match="Did you mean “species”"):
        labels(Table.of("", {"species": ["a", "b"]}), "speceis")


@pytest.mark.parametrize(("terms", "kind"), [(12, Kind.TEXT), (2, Kind.IDENTIFIER)])
def test_many_terms_with_digits_are_text_and_a_few_are_a_code(terms, kind):
    cells = [" ".join(f"e{n}" for n in row) for row in np.random.default_rng(0).integers(999, size=(200, terms))]
    assert profile(Table.of("", {"log": cells}))["log"].kind is kind
