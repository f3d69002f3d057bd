import numpy as np
import pytest

from softmax_lab.evaluation.audit import audit, corrected
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

RNG = np.random.default_rng(0)
TRUE = RNG.integers(3, size=1200)
NAMES = np.array(["ash", "elm", "oak"])
WRONG = np.sort(RNG.choice(1200, 40, replace=False))
GIVEN = np.where(np.isin(np.arange(1200), WRONG), (TRUE + 1) % 3, TRUE)
POINTS = (5 * np.eye(3)[TRUE, :2] + RNG.normal(size=(1200, 2))).round(2)
TABLE = Table.of("trees.csv", {"height": POINTS[:, 0], "line": POINTS[:, 1], "tree": NAMES[GIVEN]})


@pytest.fixture(scope="module")
def found():
    return audit(train(TABLE, TrainingSpec.of("tree", shape="plain")))


def test_the_wrong_labels_of_all_rows_come_first_with_the_true_class_suggested(found):
    first = found.rows[:44]
    assert np.isin(WRONG, first).sum() >= 39
    planted = np.isin(found.rows, WRONG)
    assert np.array_equal(found.suggested[planted], TRUE[found.rows[planted]])
    assert (np.diff(found.label_probability) >= 0).all()
    assert all("height is" in reason or "line is" in reason for reason in found.reasons[:40])


def test_the_table_of_suspects_keeps_each_rows_own_cells(found):
    table = found.table()
    assert table.names == ("line_2", "suggested", "confidence", "label_probability", "reasons", *TABLE.names)
    rows = np.array(table["line_2"].cells(), int) - 2
    assert [table[name].cells() for name in TABLE.names] == [TABLE[name].cells(rows) for name in TABLE.names]


def test_corrections_make_a_new_table_and_change_nothing_else(found):
    before = TABLE["tree"].cells()
    table = corrected(found.dataset, {int(row): int(TRUE[row]) for row in WRONG})
    assert (table.name, table["tree"].cells()) == ("trees-corrected.csv", NAMES[TRUE].tolist())
    assert table["height"].cells() == TABLE["height"].cells()
    assert TABLE["tree"].cells() == before
    assert table.digest != TABLE.digest
