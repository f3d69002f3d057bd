"""The rows behind the formulas, and the way from their cells to their features."""

import re

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.tables import Table
from softmax_lab.teaching.formulas import lesson_data
from softmax_lab.teaching.formulas.encoding import encoded_cells
from softmax_lab.teaching.formulas.lesson_data import ChosenRow, LessonData
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

SPEC = TrainingSpec.of("class", optimiser="batch", steps=5)


def worked_out(working):
    """The result of arithmetic such as "(39.1 − 43.92) ÷ 5.452"."""
    parts = re.search(r"\((\S+) ([+−]) (\S+)\) ÷ (\S+)", working).groups()
    value, sign, mean, spread = (part.replace("−", "-").replace(",", "") for part in parts)
    return (float(value) + float(sign + mean)) / float(spread)


def test_a_sample_keeps_every_class(monkeypatch, points):
    monkeypatch.setattr(lesson_data, "WORK", 1)
    run = points(26, rows=1000)
    data = LessonData.of(run.holdout)
    assert len(data.train) < 320 < len(run.holdout.train)
    assert len(set(data.train.y)) == 26
    np.testing.assert_allclose(data.X, run.model.encoder.encode(run.model.parse(run.table))[data.train.rows.index])


def test_the_features_that_tell_the_classes_apart_rank_first(points):
    assert set(LessonData.of(points(3).holdout).ranking[:2]) == {0, 1}


def test_a_row_is_read_as_it_is_in_its_whole_table():
    """Alone, '1,250' could be a thousand times larger, and '03/04/2021' could be in March."""
    cells = {
        "size": ["1,250", "0,5", "2,75", "", "3,5"] * 12,
        "day": ["03/04/2021", "25/04/2021", "13/01/2022"] * 20,
        "class": ["a", "", "b", "b"] * 15,
    }
    run = train(Table.of("t", cells), SPEC)
    whole = run.model.encoder.encode_dense(run.model.parse(run.table))
    for number in range(1, 17):
        row = ChosenRow.of(run, number)
        assert row.number == number + (number % 4 == 2)
        assert row.x[1:] == pytest.approx(whole[row.number - 1])
        assert run.model.classes[row.label] == cells["class"][row.number - 1]
        assert row.in_test_set == (row.number - 1 in run.holdout.test.rows.index)


@pytest.mark.parametrize(("row", "words"), [(1, "(7.9045 "), (2, "the median"), (3, "an outlier")])
def test_the_arithmetic_from_a_cell_to_its_feature_comes_out_right(example_of, row, words):
    rng = np.random.default_rng(0)
    cells = {
        "size": ["7.9045", "", "123456", *map(str, rng.normal(-2, 5, 197).round(3))],
        "stamp": (1_700_000_000 + rng.normal(0, 40, 200)).round(2),
        "class": ["a", "b"] * 100,
    }
    found = {cell.feature: cell for cell in encoded_cells(example_of(train(Table.of("t", cells), SPEC), row=row))}
    assert words in found["size"].working
    assert found["size"].cell == (cells["size"][row - 1] or "blank")
    for name in ("size", "stamp"):
        assert worked_out(found[name].working) == pytest.approx(found[name].value, rel=2e-3, abs=2e-3)


def test_a_pixel_is_traced_to_its_cell(example_of):
    table = examples.load("digits").take(np.arange(0, 5000, 25))
    example = example_of(train(table, TrainingSpec.of("label", optimiser="batch", steps=2)), row=7)
    for cell in encoded_cells(example):
        assert cell.cell == table[cell.feature].cells()[6]
        assert float(cell.cell) / 255 == pytest.approx(cell.value) == pytest.approx(worked_out(cell.working))
