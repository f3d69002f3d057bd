import numpy as np
import pytest
from sklearn import metrics as peer
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from softmax_core import metrics


@pytest.fixture(params=[(2, 3), (2, 1), (5, 2), (26, 8)], ids=str)
def predictions(request):
    """Rounding makes ties."""
    k, decimals = request.param
    rng = np.random.default_rng(k)
    y = rng.permutation(np.arange(600) % k)
    P = rng.dirichlet(np.ones(k), 600).round(decimals) + 0.1 * np.eye(k)[y] * rng.integers(0, 3, (600, 1))
    return y, P / P.sum(axis=1, keepdims=True)


def test_figures_equal_scikit_learns(predictions):
    y, P = predictions
    counts = metrics.confusion(y, P.argmax(axis=1), P.shape[1])
    assert np.array_equal(counts, peer.confusion_matrix(y, P.argmax(axis=1)))
    expected = peer.precision_recall_fscore_support(y, P.argmax(axis=1))[:3]
    np.testing.assert_allclose(metrics.precision_recall_f1(counts), expected)
    assert metrics.log_loss(y, P) == pytest.approx(peer.log_loss(y, P))


def test_curves_equal_scikit_learns(predictions):
    y, P = predictions
    positive, score = y == 1, P[:, 1]
    thresholds, hits, taken = metrics.sweep(positive, score)
    false, true, area = metrics.roc(hits, taken)
    expected = np.array(peer.roc_curve(positive, score, drop_intermediate=False))[:, 1:]
    np.testing.assert_allclose([false, true, thresholds], expected)
    assert area == pytest.approx(peer.roc_auc_score(positive, score))
    precision, recall, average = metrics.precision_recall(hits, taken)
    np.testing.assert_allclose(
        [precision, recall], np.array(peer.precision_recall_curve(positive, score)[:2])[:, -2::-1]
    )
    assert average == pytest.approx(peer.average_precision_score(positive, score))
    stated, happened, rows = metrics.calibration(positive, score)
    np.testing.assert_allclose([happened, stated], calibration_curve(positive, score, n_bins=10))
    assert rows.sum() == len(y)


def test_figures_that_do_not_exist_are_nan():
    y, predicted = np.array([0, 0, 1]), np.array([0, 0, 0])
    expected = peer.precision_recall_fscore_support(y, predicted, labels=range(3), zero_division=np.nan)[:3]
    np.testing.assert_allclose(metrics.precision_recall_f1(metrics.confusion(y, predicted, 3)), expected)
    _, hits, taken = metrics.sweep(y == 2, np.array([0.1, 0.2, 0.3]))
    assert np.isnan([metrics.roc(hits, taken)[2], metrics.precision_recall(hits, taken)[2]]).all()


@pytest.mark.parametrize(("right", "rows"), [(0, 7), (7, 7), (1, 1), (61, 100), (9990, 10_000)])
def test_the_interval_of_independent_rows_is_wilsons(right, rows):
    expected = proportion_confint(right, rows, method="wilson")
    assert metrics.interval(np.arange(rows) < right, np.arange(rows)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("right", [30, 40])
def test_copies_do_not_narrow_the_interval(right):
    once = np.arange(40) < right
    assert metrics.interval(once.repeat(9), np.arange(40).repeat(9)) == pytest.approx(
        proportion_confint(right, 40, method="wilson")
    )
