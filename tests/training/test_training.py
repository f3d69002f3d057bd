import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss

from softmax_core.synthetic import generate
from softmax_lab.errors import InputError
from softmax_lab.models.storage import from_json, to_json
from softmax_lab.tables import Table
from softmax_lab.training.dataset import POOLED, Dataset
from softmax_lab.training.run import train
from softmax_lab.training.specs import DataSpec, SplitSpec, TrainingSpec
from softmax_lab.training.splits import train_test_split
from softmax_lab.training.validation import Validation

AUTOMATIC = TrainingSpec.of("y")


def table(X, y, **more):
    return Table.of("", {f"x{i}": column for i, column in enumerate(X.T)} | more | {"y": y})


def linear(rows, seed=0, columns=3):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    return X, (X[:, :3] * 1.5 + random.gumbel(size=(rows, 3))).argmax(axis=1)


def test_the_model_is_refitted_on_all_rows_and_equals_scikit_learns():
    X, y = linear(1200)
    run = train(table(X, y), AUTOMATIC.updated(shape="plain"))
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    peer = LogisticRegression(C=1 / (run.model.l2 * 1200), tol=1e-10).fit(Z, y)
    assert (run.model.rows, run.holdout.model.rows, run.estimate.rows) == (1200, 900, 300)
    np.testing.assert_allclose(run.model.probabilities(run.model.parse(run.table)), peer.predict_proba(Z), atol=5e-3)
    assert run.estimate.accuracy == accuracy_score(y[run.tested.rows.index], run.probabilities.argmax(axis=1))
    assert run.estimate.log_loss == pytest.approx(log_loss(y[run.tested.rows.index], run.probabilities))


def test_the_simplest_shape_that_fits_is_chosen():
    X, y = linear(1500)
    assert train(table(X, y), AUTOMATIC).model.shape == "plain"
    assert train(table(X, np.sin(3 * X[:, 0]) > 0), AUTOMATIC).model.shape == "curves"
    crossed = train(table(X, X[:, 0] * X[:, 1] > 0), AUTOMATIC)
    assert (crossed.model.shape, crossed.estimate.accuracy > 0.95) == ("pairs", True)


@pytest.mark.parametrize("rows", [240, 1600])
def test_shuffled_labels_score_at_chance(rows):
    X, _ = linear(rows, columns=12)
    estimate = train(table(X, np.random.default_rng(1).permutation(rows) % 2), AUTOMATIC).estimate
    assert abs(estimate.accuracy - 0.5) < 3 * 0.5 / estimate.rows**0.5
    assert estimate.log_loss == pytest.approx(np.log(2), abs=0.03)


def test_changing_the_test_rows_changes_nothing_that_was_chosen():
    X, y = generate("moons", rows=1200, classes=2, noise=1.5, seed=0)
    before = train(table(X, y), AUTOMATIC)
    held = before.tested.rows.index
    X[held] = np.random.default_rng(0).normal(5, 40, size=(len(held), 2))
    after = train(table(X, y), AUTOMATIC)
    assert after.choice == before.choice
    assert after.holdout.model.encoder.column_encoders == before.holdout.model.encoder.column_encoders
    np.testing.assert_array_equal(after.holdout.model.theta, before.holdout.model.theta)
    assert after.estimate.accuracy < before.estimate.accuracy - 0.2


def test_a_small_table_is_scored_by_cross_validation():
    estimate = train(table(*linear(150)), AUTOMATIC).estimate
    assert (estimate.rows, estimate.method) == (150, "all 150 rows by cross-validation")


def test_copies_of_a_row_stay_on_one_side():
    X, y = linear(100)
    dataset = Dataset.of(table(np.tile(X, (3, 1)), np.tile(y, 3)), DataSpec("y"))
    assert dataset.duplicates == 200
    for training, test in [
        train_test_split(dataset, SplitSpec()),
        *((f.train, f.test) for f in Validation.of(dataset, SplitSpec()).folds),
    ]:
        assert not set(training.rows.index % 100) & set(test.rows.index % 100)
    assert len(Dataset.of(dataset.rows.table, DataSpec("y", drop_duplicates=True))) == 100


def test_repeats_that_chance_explains_are_not_copies():
    random = np.random.default_rng(0)
    level = random.integers(3, size=300)
    y = np.where(random.random(300) < 0.9, level, random.integers(3, size=300))
    run = train(Table.of("", {"c": np.array(["low", "mid", "high"])[level], "y": y}), AUTOMATIC)
    assert run.dataset.duplicates == 0
    assert run.estimate.accuracy == np.mean(y == level)


def test_groups_stay_together_and_are_no_feature():
    X, y = linear(300)
    dataset = Dataset.of(table(X, y, site=[f"site {i % 12}" for i in range(300)]), DataSpec("y", group="site"))
    assert "site" not in dataset.kinds
    for training, test in [
        train_test_split(dataset, SplitSpec()),
        *((f.train, f.test) for f in Validation.of(dataset, SplitSpec()).folds),
    ]:
        assert not set(training.rows.index % 12) & set(test.rows.index % 12)


def test_the_latest_dates_are_the_test_rows():
    X, y = linear(400)
    days = np.datetime64("2024-01-01") + (np.random.default_rng(0).permutation(400) // 4).astype("m8[D]")
    run = train(table(X, y, day=days.astype(str)), AUTOMATIC.updated(latest="day"))
    assert set(run.tested.rows.index) == set(np.flatnonzero(days >= np.datetime64("2024-03-16")))


@pytest.mark.parametrize("sizes", [(1, 2), (2, 2), (1, 1, 6), (40, 40, 1), (700, 700, 1, 2)])
def test_tiny_classes_break_nothing(sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + 6 * y[:, None]
    run = train(table(X, np.array(list("abcd"))[y]), AUTOMATIC)
    assert len(run.model.classes) == len(sizes)
    assert np.isfinite(run.estimate.log_loss)
    np.testing.assert_allclose(run.probabilities.sum(axis=1), 1)


def test_rare_classes_can_be_pooled():
    y = np.repeat(["a", "b", "c", "d"], [30, 2, 30, 3])
    dataset = Dataset.of(table(linear(65)[0], y), DataSpec("y", pool_below=5))
    assert (dataset.classes, np.bincount(dataset.y).tolist()) == (("a", "c", POOLED), [30, 30, 5])


def test_rare_classes_can_be_left_out():
    data = table(linear(66)[0], np.repeat(["a", "b", "c", "d", "e"], [30, 1, 30, 3, 2]))
    dataset = Dataset.of(data, DataSpec("y", drop_below=2, pool_below=5))
    assert (dataset.classes, np.bincount(dataset.y).tolist()) == (("a", "c", POOLED), [30, 30, 5])
    assert 30 not in dataset.rows.index
    with pytest.raises(InputError, match="fewer than two classes"):
        Dataset.of(data, DataSpec("y", drop_below=31))


def test_balanced_classes_equal_scikit_learns():
    X, y = generate("imbalanced", rows=400, classes=3, noise=2, seed=1)
    run = train(table(X, y), AUTOMATIC.updated(shape="plain", choose_l2=False, l2=0.01, balanced=True))
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    peer = LogisticRegression(C=1 / 4, class_weight="balanced", tol=1e-10).fit(Z, y)
    np.testing.assert_allclose(run.model.probabilities(run.model.parse(run.table)), peer.predict_proba(Z), atol=5e-3)


def test_chinese_text_is_learned():
    random = np.random.default_rng(0)
    y = random.integers(2, size=200)
    filler = ["".join(random.choice(list("这个东西我们今天买了一次觉得真的是"), 14)) for _ in y]
    texts = [f"{words}，{['质量太差', '非常满意'][label]}。" for words, label in zip(filler, y, strict=True)]
    assert train(Table.of("", {"评论": texts, "y": y}), AUTOMATIC).estimate.accuracy == 1


def test_a_table_with_nothing_to_learn_from_is_explained():
    with pytest.raises(InputError, match="No column is left"):
        train(Table.of("", {"same": ["k"] * 20, "y": ["a", "b"] * 10}), AUTOMATIC)


def test_progress_only_moves_within_its_range_and_can_stop_the_work():
    shares = []
    train(table(*linear(1100)), AUTOMATIC, lambda share, _: shares.append(share))
    assert min(shares) == 0 < 0.85 <= max(shares) <= 1

    def impatient(share, _):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(table(*linear(1100)), AUTOMATIC, impatient)


def test_a_long_table_is_searched_on_a_sample_with_coarser_curves(monkeypatch):
    monkeypatch.setattr("softmax_lab.training.validation.SEARCHED_ROWS", 500)
    monkeypatch.setattr("softmax_lab.features.encoder.CURVE_CELLS", 4000 * 2 * 8)
    X, y = generate("rings", rows=4000, classes=2, noise=0.5, seed=0)
    run = train(table(X, y), AUTOMATIC)
    assert run.choice.validated == 500
    assert [len(source.scale.knots) for source in run.model.encoder.column_encoders] == [7, 7]
    assert (run.model.rows, run.estimate.accuracy) == (4000, pytest.approx(1, abs=0.03))


@pytest.mark.parametrize("size", [1e-300, 1e-30, 1e30, 1e300])
def test_numbers_of_any_size_give_a_model_that_reloads(size):
    X, y = linear(60)
    data = Table.of("", {"wild": X[:, 0] * size, "tame": X[:, 1], "class": y})
    model = train(data, TrainingSpec.of("class", shape="pairs")).model
    np.testing.assert_array_equal(
        from_json(to_json(model)).probabilities(model.parse(data)), model.probabilities(model.parse(data))
    )


def test_one_wild_cell_does_not_spoil_its_column():
    X, y = linear(400)
    clean = train(table(X, y), AUTOMATIC).estimate
    X[5, 0] = 999_999_999
    assert train(table(X, y), AUTOMATIC).estimate.accuracy == pytest.approx(clean.accuracy, abs=0.02)


def test_validation_keeps_word_pairs_when_word_order_decides():
    random = np.random.default_rng(0)
    y, filler = random.integers(2, size=300), ["please", "today", "again", "thanks", "soon", "hello", "there"]
    phrases = ["move savings to checking", "move checking to savings"]
    texts = [f"{' '.join(random.choice(filler, 5))} {phrases[label]}" for label in y]
    run = train(Table.of("", {"text": texts, "y": y}), AUTOMATIC)
    losses = {curve.features.text: min(curve.losses) for curve in run.choice.curves}
    assert losses["words"] > 0.6 > 0.05 > losses["ngrams"]
    assert (run.choice.features.text, run.estimate.accuracy) == ("ngrams", 1)
    assert run.choice.l2 > 1e-6  # weaker penalties could no longer matter


def test_a_long_table_of_many_levels_is_trained_without_a_dense_matrix(monkeypatch):
    monkeypatch.setattr("softmax_lab.limits.MATRIX_CELLS", 6000 * 100)
    levels = np.random.default_rng(0).integers(300, size=(3, 6000))
    cells = {name: np.char.add(name, codes.astype(str)) for name, codes in zip("abc", levels, strict=True)}
    run = train(Table.of("", cells | {"y": levels[0] % 2}), AUTOMATIC)
    assert (run.model.encoder.width, run.estimate.accuracy) == (pytest.approx(900, abs=3), pytest.approx(1, abs=0.01))
