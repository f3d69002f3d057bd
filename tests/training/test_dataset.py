"""Which rows a table stands for: counts, weights and repeated messages."""

from itertools import product

import numpy as np
import pytest
from sklearn import metrics as peer
from sklearn.linear_model import LogisticRegression

from softmax_lab.errors import InputError
from softmax_lab.progress import unwatched
from softmax_lab.tables import Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.run import cross_validate, train
from softmax_lab.training.specs import DataSpec, SplitSpec, TrainingSpec
from softmax_lab.training.splits import train_test_split
from softmax_lab.training.validation import Validation

AGE, TOWN, CHOICE = map(list, zip(*product(["old", "young"], ["A", "B", "C"], ["bike", "bus", "car"]), strict=True))
COUNTS = [11, 9, 31, 12, 8, 28, 13, 0, 30, 17, 22, 7, 20, 19, 6, 23, 21, 5]
FILLER = ["please", "help", "again", "today", "still", "about", "thanks", "with", "need", "this", "order", "account"]


def counted(name="Freq", counts=COUNTS, **more):
    return Table.of("", {"age": AGE, "town": TOWN, "y": CHOICE, name: counts, **more})


def test_a_table_of_counts_trains_as_the_rows_that_it_counts():
    spelled_out = Table.of("", {"age": AGE, "town": TOWN, "y": CHOICE}).take(np.repeat(np.arange(18), COUNTS))
    ours, theirs = (train(table, TrainingSpec.of("y", shape="plain")) for table in (counted(), spelled_out))
    assert ours.estimate == theirs.estimate
    assert ours.model.rows == sum(COUNTS)
    np.testing.assert_array_equal(ours.model.theta, theirs.model.theta)


@pytest.mark.parametrize(
    "name", ["Freq", "count", "N", "n_people", "Number of respondents", "Anzahl", "weight", "人数"]
)
def test_counts_are_found_under_their_usual_names(name):
    dataset = Dataset.of(counted(name), DataSpec("y"))
    assert (dataset.frequency_column, dataset.size, list(dataset.kinds)) == (name, sum(COUNTS), ["age", "town"])
    assert name in dataset.notices[0]


def test_counts_are_found_beside_percentages_and_with_a_factor_left_out():
    table = counted(Percent=np.round(np.array(COUNTS) / 2.82, 1))
    dataset = Dataset.of(table, DataSpec("y", ignore=("town",), drop_duplicates=True))
    assert (dataset.size, list(dataset.kinds)) == (sum(COUNTS), ["age"])


def test_counts_under_another_name_are_asked_about():
    with pytest.raises(InputError, match=r"table of counts.*“value”"):
        Dataset.of(counted("value"), DataSpec("y"))
    assert Dataset.of(counted("value"), DataSpec("y", frequency="value")).size == sum(COUNTS)
    assert "value" in Dataset.of(counted("value"), DataSpec("y", frequency="")).kinds


def test_a_measurement_called_frequency_or_count_stays_an_input():
    rng = np.random.default_rng(0)
    cells = {"Frequency": rng.poisson(5, 365), "y": rng.choice(["a", "b"], 365)}
    customers = {"plan": rng.choice(["basic", "plus"], 365), "region": rng.choice(list("NESW"), 365)}
    diary = {"day": (np.datetime64("2024-01-01") + np.arange(365).astype("m8[D]")).astype(str)}
    for others in (customers, diary):
        assert "Frequency" in Dataset.of(Table.of("", others | cells), DataSpec("y")).kinds


@pytest.mark.parametrize(("cell", "cause"), [(-3, "negative"), (None, "missing"), (2.5, "whole number")])
def test_a_bad_count_is_named_by_its_line(cell, cause):
    with pytest.raises(InputError, match=f"“Freq”.*{cause}.*line 4"):
        Dataset.of(counted(counts=[*COUNTS[:2], cell, *COUNTS[3:]]), DataSpec("y"))


def test_huge_counts_keep_their_sum_in_few_rows(monkeypatch):
    monkeypatch.setattr("softmax_lab.training.dataset.MOST_CASES", 2000)
    counts = np.array(COUNTS) * 1_000_003
    cases = Dataset.of(counted(counts=counts), DataSpec("y")).cases()
    assert len(cases) <= 2018
    np.testing.assert_allclose(np.bincount(cases.rows.index, cases.frequencies), counts)


def weighted_table(rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    y = (x + rng.logistic(size=rows) > 0).astype(int)
    weights = rng.gamma(2, 1, rows) * (1 + 4 * y)
    return Table.of("", {"x": x, "w": weights, "y": y}), x, y, weights


def test_weights_reach_the_fit_and_the_score():
    table, x, y, weights = weighted_table(1200)
    run = train(table, TrainingSpec.of("y", shape="plain", weights="w"))
    z = ((x - x.mean()) / x.std())[:, None]
    reference = LogisticRegression(C=2 / (run.model.l2 * weights.sum()), tol=1e-10).fit(z, y, weights)
    np.testing.assert_allclose(run.model.probabilities(run.dataset.rows), reference.predict_proba(z), atol=5e-3)
    tested = run.tested.rows.index
    assert run.estimate.log_loss == pytest.approx(
        peer.log_loss(y[tested], run.probabilities, sample_weight=weights[tested])
    )
    assert run.estimate.baseline == pytest.approx(np.average(y[tested], weights=weights[tested]))
    assert min(run.choice.curves[0].losses) == pytest.approx(run.estimate.log_loss, abs=0.08)


def test_out_of_fold_probabilities_ignore_each_rows_own_label():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1000)
    table = Table.of("", {f"x{n}": rng.normal(size=1000) for n in range(100)} | {"y": y})
    run = train(table, TrainingSpec.of("y", shape="plain", choose_l2=False, l2=1e-4))
    assert np.mean(run.model.probabilities(run.dataset.rows).argmax(axis=1) == y) > 0.6
    out_of_fold = cross_validate(run.dataset, run.refit, 0, unwatched)
    assert np.mean(out_of_fold.argmax(axis=1) == y) == pytest.approx(0.5, abs=0.05)


def messages(count, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(FILLER, 8)) for _ in range(count)], rng.choice(["a", "b"], count)


@pytest.mark.parametrize("beside_others", [False, True])
def test_repeated_messages_are_not_learned_by_heart_and_count_once(beside_others):
    texts, y = messages(200)
    which = np.append(np.arange(200), np.arange(1000) % 8)
    spellings = [str, str.upper, "{}!".format]
    cells = {"text": [spellings[row % 3](texts[n]) for row, n in enumerate(which)], "y": y[which]}
    table = Table.of("", cells | ({"wait": np.random.default_rng(0).random(1200)} if beside_others else {}))
    dataset = Dataset.of(table, DataSpec("y"))
    for training, test in [
        train_test_split(dataset, SplitSpec()),
        *((f.train, f.test) for f in Validation.of(dataset, SplitSpec()).folds),
    ]:
        assert not set(which[training.rows.index]) & set(which[test.rows.index])
    estimate = train(table, TrainingSpec.of("y", shape="plain")).estimate
    assert (estimate.rows, estimate.accuracy) == (200, pytest.approx(0.5, abs=0.11))


@pytest.mark.parametrize("phrase", ["", "no comment", "the customer did not leave any comment"])
def test_a_stock_phrase_beside_other_columns_is_no_repeated_message(phrase):
    texts, y = messages(400)
    table = Table.of("", {"text": texts[:300] + [phrase] * 100, "wait": np.random.default_rng(0).random(400), "y": y})
    assert len(np.unique(Dataset.of(table, DataSpec("y")).groups)) == 400
