"""Which column is suggested as the target."""

import numpy as np
import pytest

from softmax_lab.errors import InputError
from softmax_lab.schema import labels, suggest_target
from softmax_lab.tables import Table

ROWS = np.arange(120)
INPUTS = {"age": 20 + ROWS * 7 % 53, "region": np.array(["north", "south", "east"])[ROWS % 3]}
ANSWERS = np.array(["cat", "dog"])[ROWS // 7 % 2]


@pytest.mark.parametrize("labelled", [0.75, 0.2])
@pytest.mark.parametrize(("name", "place"), [("Survived", 0), ("label", 1), ("Queue", 1), ("animal", 2)])
def test_a_partly_labelled_column_is_still_the_target(name, place, labelled):
    columns = list(INPUTS.items())
    columns.insert(place, (name, np.where(labelled * len(ROWS) > ROWS, ANSWERS, "")))
    assert suggest_target(Table.of("", dict(columns))) == name


def test_sparse_remarks_are_not_the_target():
    remarks = np.where(ROWS % 9 == 0, ANSWERS, "")
    assert suggest_target(Table.of("", INPUTS | {"animal": ANSWERS, "remarks": remarks})) == "animal"


@pytest.mark.parametrize(("name", "cell"), [("label", "cat"), ("Species", "cat"), ("animal", "cat"), ("column_3", "0")])
def test_a_target_with_one_class_is_refused_by_name(name, cell):
    table = Table.of("", INPUTS | {name: [cell] * len(ROWS)})
    with pytest.raises(InputError, match=f"“{name}” has only one class"):
        labels(table, suggest_target(table))


@pytest.mark.parametrize(("target", "constant"), [("animal", "country"), ("label", "planet")])
def test_a_constant_setting_does_not_hide_the_target(target, constant):
    assert suggest_target(Table.of("", INPUTS | {target: ANSWERS, constant: ["Mars"] * len(ROWS)})) == target


def test_one_row_of_each_class_is_too_few_and_not_an_identifier():
    with pytest.raises(InputError, match="only one row of each class"):
        labels(Table.of("", {"x": [1, 2, 3], "class": ["A", "B", "C"]}), "class")
