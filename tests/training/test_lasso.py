"""The lasso in automatic training: it finds the few columns that matter, and its score stays honest."""

import numpy as np
import pytest

from softmax_core import metrics
from softmax_lab.models.storage import from_json, to_json
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.training.stability import coefficient_paths, selection_frequencies

TRUE = {"g0", "g1", "g2", "g3"}


def wide(rows, seed=0, columns=300):
    """Three classes, which the first four of many columns decide."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)).round(3)
    logits = 2.5 * X[:, :4] @ np.array([[1, -1, 0], [0, 1, -1], [-1, 0, 1], [1, 0, -1]])
    return {f"g{n}": column for n, column in enumerate(X.T)} | {"y": (logits + rng.gumbel(size=(rows, 3))).argmax(1)}


def accuracy(model, cells):
    return np.mean(model.probabilities(model.parse(Table.of("", cells))).argmax(axis=1) == cells["y"])


@pytest.fixture(scope="module")
def run():
    return train(Table.of("", wide(150)), TrainingSpec.of("y"))


def test_a_wide_table_gets_the_few_columns_that_matter(run):
    fresh = wide(3000, seed=1)
    assert set(run.model.encoder.columns) >= TRUE
    assert len(run.model.encoder.columns) < 30
    assert accuracy(run.model, fresh) > 0.8
    assert run.estimate.accuracy == pytest.approx(accuracy(run.model, fresh), abs=0.08)


def test_the_saved_model_needs_only_its_chosen_columns(run):
    model, fresh = from_json(to_json(run.model)), wide(50, seed=1)
    few = Table.of("", {name: fresh[name] for name in model.encoder.columns})
    np.testing.assert_allclose(
        model.probabilities(model.parse(few)), run.model.probabilities(model.parse(Table.of("", fresh))), atol=1e-5
    )


def test_the_true_columns_enter_first_and_are_chosen_again(run):
    paths, found = coefficient_paths(run), selection_frequencies(run)
    assert set(paths.names[:6]) >= TRUE
    assert not paths.norms[0].any()
    assert min(found.chosen[name] for name in TRUE) > max(found.others.values(), default=0.8)


def test_accuracy_rises_with_the_true_columns_and_falls_with_all(run):
    curve = run.choice.column_curve
    by_count = dict(zip(curve.counts, curve.accuracies, strict=True))
    assert by_count[4] > max(by_count[1], by_count[300]) + 0.15
    assert all(low < share < high for share, (low, high) in zip(curve.accuracies, curve.intervals, strict=True))


@pytest.mark.parametrize("limit", [None, 5])
def test_columns_chosen_by_shuffled_labels_score_at_the_baseline(limit):
    cells = wide(100) | {"y": np.random.default_rng(1).permutation(100) % 2}
    run = train(Table.of("", cells), TrainingSpec.of("y", max_columns=limit))
    low, high = metrics.interval(run.probabilities.argmax(axis=1) == run.tested.y, run.tested.groups)
    assert low <= run.estimate.baseline <= high


def test_a_limit_counts_columns_of_every_kind_whole():
    rng = np.random.default_rng(0)
    u, level = rng.normal(size=1200).round(2), rng.integers(6, size=1200)
    notes = [" ".join(rng.choice(["red", "green", "late", "soon", "again", "please", "thanks"], 6)) for _ in u]
    cells = wide(1200, columns=6) | {"u": u, "site": np.array(list("abcdef"))[level], "note": notes}
    cells["y"] = (2 * u**2 + 3 * (level % 2) + rng.logistic(size=1200) > 3).astype(int)
    model = train(Table.of("", cells), TrainingSpec.of("y", max_columns=2)).model
    assert (model.encoder.columns, len(model.encoder["site"].levels)) == (["u", "site"], 6)
    assert accuracy(model, cells) > 0.78


def test_a_long_narrow_table_is_spared_the_lasso():
    assert train(Table.of("", wide(1000, columns=25)), TrainingSpec.of("y", shape="plain")).choice.column_curve is None
