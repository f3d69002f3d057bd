import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.exploration.plane import projected, through_columns
from softmax_lab.schema import TypedRows
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

FIXED = TrainingSpec.of("class", optimiser="lbfgs", steps=30)


@pytest.fixture(scope="module")
def mixed():
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 400)).round(3)
    shade = random.choice(["red", "green", "blue"], 400, p=[0.2, 0.5, 0.3])
    y = np.digitize(a * b + c + (shade == "red") + random.normal(size=400), [-0.5, 1])
    return Table.of("mixed", {"a": a, "b": 50 + 10 * b, "c": c, "shade": shade, "class": y})


@pytest.mark.parametrize("names", [("a", "b"), ("shade", "a"), ("b",)])
@pytest.mark.parametrize("changes", [{}, {"degree": 3}, {"shape": "pairs"}, {"standardise": False}])
def test_each_cell_is_the_prediction_for_a_typed_row_with_the_rest_typical(mixed, names, changes):
    model = train(mixed, FIXED.updated(**changes)).model
    plane = through_columns(model, TypedRows.of(mixed), names)
    axes = [axis for axis in (plane.x, plane.y) if axis]
    grids = np.meshgrid(*(axis.centres for axis in axes))
    cells = {s.name: np.full(grids[0].size, s.scale.median) for s in model.encoder.column_encoders[:3]}
    cells["shade"] = ["green"] * grids[0].size
    for axis, grid in zip(axes, grids, strict=True):
        cells[axis.title] = np.array(axis.levels)[np.rint(grid.ravel()).astype(int)] if axis.levels else grid.ravel()
    expected = model.probabilities(TypedRows.of(Table.of("grid", cells)))
    assert pytest.approx(expected, abs=1e-4) == plane.probabilities(model.theta).reshape(3, -1).T


@pytest.mark.parametrize("target", ["species", "sex"])
def test_the_projection_loses_nothing_with_two_or_three_classes(target):
    table = examples.load("penguins")
    model = train(table, FIXED.updated(target=target)).model
    X = model.encoder.encode(TypedRows.of(table)).astype(float)
    plane = projected(model, X)
    powers = np.exp(np.column_stack([np.ones(len(X)), plane.points]) @ plane.coefficients(model.theta).T)
    assert powers / powers.sum(1, keepdims=True) == pytest.approx(model.probabilities(TypedRows.of(table)), abs=1e-6)
    assert plane.points.std(axis=0) == pytest.approx([1, 1])
