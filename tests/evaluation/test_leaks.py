from dataclasses import replace

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.evaluation.leaks import find_leaks
from softmax_lab.schema import Kind, labels
from softmax_lab.tables import Column, Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.specs import DataSpec
from tests.evaluation.planted import planted_leaks

IRIS = examples.load("iris")
SPECIES = labels(IRIS, "species").y


def leaks(table, target, extra=None, **settings):
    table = replace(table, columns=(*table.columns, *(Column.of(*pair) for pair in (extra or {}).items())))
    return [leak.column for leak in find_leaks(Dataset.of(table, DataSpec(target, **settings)))]


@pytest.mark.parametrize("name", examples.EXAMPLES)
def test_strong_honest_predictors_are_let_be(name):
    assert leaks(examples.load(name), examples.EXAMPLES[name].target) == []


@pytest.mark.parametrize("name", ["iris", "penguins"])
@pytest.mark.parametrize("form", planted_leaks(SPECIES))
def test_a_planted_leak_is_the_only_column_flagged(name, form):
    table = examples.load(name)
    assert leaks(table, "species", {"planted": planted_leaks(labels(table, "species").y)[form]}) == ["planted"]


@pytest.mark.parametrize("rows", [slice(100), slice(0, None, 3), slice(1, None, 2), slice(0, None, 5)])
def test_petals_that_happen_to_sort_a_part_of_iris_are_let_be(rows):
    assert leaks(IRIS.take(rows), "species") == []


def test_a_row_number_is_left_out_by_default_and_flagged_if_forced_in():
    assert leaks(IRIS, "species", {"Id": range(1, 151)}) == []
    assert leaks(IRIS, "species", {"Id": range(1, 151)}, kinds=(("Id", Kind.NUMBER),)) == ["Id"]


def test_columns_that_spell_the_class_together_are_all_flagged():
    dummies = {f"is {name}": (number == SPECIES[::3]).astype(int) for number, name in enumerate("abc")}
    assert leaks(IRIS.take(slice(0, None, 3)), "species", dummies) == list(dummies)


def test_a_trait_of_one_small_class_is_no_leak():
    assert leaks(IRIS.take(slice(0, None, 3)), "species", {"feathers": (SPECIES[::3] == 0).astype(int)}) == []


def test_a_leak_of_a_very_rare_class_is_found():
    rng = np.random.default_rng(0)
    fraud = np.arange(30_000) % 1000 == 0
    table = Table.of("", {"amount": rng.gamma(2, 50, 30_000).round(2), "fraud": fraud * 1})
    assert leaks(table, "fraud") == []
    assert leaks(table, "fraud", {"chargeback": np.where(fraud, "yes", "no")}) == ["chargeback"]


def test_repeated_rows_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    table = Table.of("", {"u": rng.normal(size=60), "v": rng.normal(size=60), "y": rng.integers(0, 2, 60)})
    assert leaks(table.take(np.arange(60).repeat(60)), "y") == []


@pytest.mark.parametrize("rows", [10, 20, 50, 300])
def test_noise_raises_no_alarm(rows):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        cells = {f"n {name}": rng.normal(size=rows).round(2) for name in "abcdefgh"}
        cells |= {f"c {name}": rng.choice(["x", "y", ""][: 2 + seed % 2], rows) for name in "abcdefgh"}
        assert leaks(Table.of("", cells | {"y": np.arange(rows) % (2 + seed % 3)}), "y") == []
