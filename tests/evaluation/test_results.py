import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as peer

from softmax_lab.evaluation import DecisionSpec, decide, evaluate, listings, sentences
from softmax_lab.schema import TypedRows
from softmax_lab.tables import Column, Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec


def points(classes, rows=4000):
    """Labels drawn from a softmax model, so that a fit is well calibrated."""
    rng = np.random.default_rng(classes)
    X = rng.normal(size=(rows, 2)).round(3)
    y = (X @ rng.normal(size=(2, classes)) * 2 + rng.gumbel(size=(rows, classes))).argmax(axis=1)
    return Table.of("", {"Line": X[:, 0], "v": X[:, 1], "y": y})


@pytest.fixture(scope="module", params=[2, 4])
def result(request):
    return evaluate(train(points(request.param), TrainingSpec.of("y", optimiser="lbfgs", l2=1e-4)))


def test_the_record_equals_scikit_learns_figures(result):
    y, P = result.run.tested.y, result.run.probabilities
    record, predicted = json.loads(json.dumps(result.record(), allow_nan=False)), P.argmax(axis=1)
    assert record["accuracy"] == pytest.approx(peer.accuracy_score(y, predicted))
    assert record["balanced_accuracy"] == pytest.approx(peer.balanced_accuracy_score(y, predicted))
    assert record["macro_f1"] == pytest.approx(peer.f1_score(y, predicted, average="macro"))
    assert record["log_loss"] == pytest.approx(peer.log_loss(y, P))
    assert record["confusion"] == peer.confusion_matrix(y, predicted).tolist()
    for index, found in enumerate(record["classes"]):
        assert found["auc"] == pytest.approx(peer.roc_auc_score(y == index, P[:, index]))
        assert found["average_precision"] == pytest.approx(peer.average_precision_score(y == index, P[:, index]))
        ranking = result.rankings[index]
        drawn = np.trapezoid(np.append(0, ranking.recall), np.append(0, ranking.false_positive_rate))
        assert drawn == pytest.approx(found["auc"], abs=2e-3)


def test_a_cell_lists_its_own_rows_with_their_lines_and_cells(result):
    table, listing = result.run.table, listings.rows(result, result.cell(0, 1))
    rows = listing["Line"] - 2
    assert len(rows) == result.counts[0, 1] > 0
    assert set(table["y"].cells(rows)) == {result.classes[0]}
    assert listing["Line_2"] == table["Line"].cells(rows)
    P = result.run.model.probabilities(TypedRows.of(table, rows))
    assert (P.argmax(axis=1) == 1).all()
    np.testing.assert_allclose(listing["Confidence"], np.sort(P[:, 1])[::-1], rtol=1e-6)


def test_review_counts_the_rows_below_the_threshold(result):
    P, y = result.run.probabilities, result.run.tested.y
    kept, found = P.max(axis=1) >= 0.8, decide(result, DecisionSpec(review_below=0.8)).review
    assert found.coverage == pytest.approx(kept.mean())
    assert found.accuracy == pytest.approx(peer.accuracy_score(y[kept], P[kept].argmax(axis=1)))
    assert found.accuracy > result.review.accuracy == pytest.approx(result.run.estimate.accuracy)


@pytest.mark.parametrize(("power", "verdict"), [(1, "hold up"), (3, "surer than"), (0.3, "less sure")])
def test_calibration_is_put_into_words(result, power, verdict):
    P = result.run.probabilities**power
    assert verdict in sentences.calibration(evaluate(replace(result.run, probabilities=P / P.sum(axis=1)[:, None])))


def test_balanced_classes_are_said_to_overstate_the_rarer_one():
    rng = np.random.default_rng(0)
    u = rng.normal(size=4000).round(3)
    table = Table.of("", {"u": u, "y": np.where(u + rng.logistic(size=4000) > 2.5, "ill", "well")})
    run = train(table, TrainingSpec.of("y", optimiser="lbfgs", balanced=True))
    assert sentences.calibration(evaluate(run)).startswith("It overstates the chance of “ill”")


@pytest.mark.parametrize(
    ("share", "text"), [(1, "100%"), (0, "0%"), (0.8024, "80.2%"), (0.99996, "99.996%"), (0.0004, "0.04%")]
)
def test_a_share_is_never_rounded_to_all_or_nothing(share, text):
    assert sentences.percent(share) == text


def test_weighted_figures_equal_scikit_learns():
    weights = np.random.default_rng(0).gamma(1, 1, 4000).round(3) + 0.01
    table = points(3)
    table = replace(table, columns=(*table.columns, Column.of("w", weights)))
    result = evaluate(train(table, TrainingSpec.of("y", optimiser="lbfgs", weights="w")))
    y, P, weighed = (
        result.run.tested.y,
        result.run.probabilities,
        {"sample_weight": weights[result.run.tested.rows.index]},
    )
    assert result.balanced_accuracy == pytest.approx(peer.balanced_accuracy_score(y, result.predicted, **weighed))
    np.testing.assert_allclose(result.precision, peer.precision_score(y, result.predicted, average=None, **weighed))
    assert result.auc[0] == pytest.approx(peer.roc_auc_score(y == 0, P[:, 0], **weighed))
    assert result.average_precision[1] == pytest.approx(peer.average_precision_score(y == 1, P[:, 1], **weighed))
    assert result.review.accuracy == pytest.approx(peer.accuracy_score(y, result.predicted, **weighed))
    # Exponential weights halve the effective number of rows.
    accuracy = result.run.estimate.accuracy
    assert np.ptp(result.interval) == pytest.approx(2 * 1.96 * np.sqrt(accuracy * (1 - accuracy) / 500), rel=0.15)
