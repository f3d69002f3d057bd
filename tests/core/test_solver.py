import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_classification
from sklearn.linear_model import LogisticRegression

from softmax_core import MAX_HESSIAN_SIDE, Objective, Stop, fit, fit_path, lbfgs, minimise, newton


def data(classes, rows=500, columns=8):
    return make_classification(rows, columns, n_informative=5, n_classes=classes, flip_y=0.05, random_state=0)


def peer(X, y, l2, weights=None):
    C = (2 if y.max() == 1 else 1) / (l2 * (len(y) if weights is None else weights.sum()))
    return LogisticRegression(C=C, solver="newton-cholesky", tol=1e-13).fit(X, y, weights)


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("weights", [None, 1.0 + np.arange(500) % 5])
def test_probabilities_are_those_of_scikit_learn(classes, weights):
    X, y = data(classes)
    expected, found = peer(X, y, 1e-2, weights).predict_proba(X), fit(X, y, 1e-2, weights=weights)
    assert (found.weights.shape, found.intercept.shape, found.converged) == ((classes, 8), (classes,), True)
    assert found.predict_proba(X) == pytest.approx(expected, abs=0.02)
    assert fit(X, y, 1e-2, weights=weights, tolerance=1e-14).predict_proba(X) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_tight_tolerance_gives_float64_accuracy(dtype):
    X, y = data(3)
    X = (X + 20).astype(dtype)
    found = fit(X, y, 1e-3, tolerance=1e-18)
    assert found.weights == pytest.approx(peer(X.astype(float), y, 1e-3).coef_, abs=2e-8)


@pytest.mark.parametrize("method", [lbfgs, newton])
@pytest.mark.parametrize("classes", [2, 4])
def test_the_other_methods_reach_the_optimum_from_a_random_start(method, classes):
    X, y = data(classes)
    goal = Objective(X, y, 1e-2)
    found = minimise(goal, method(goal, np.random.default_rng(0).random((classes, 9))), steps=300, tolerance=1e-9)
    assert found.converged and found.steps < (15 if method is newton else 150)
    assert found.predict_proba(X) == pytest.approx(peer(X, y, 1e-2).predict_proba(X), abs=1e-4)


def test_newton_refuses_a_large_hessian_before_any_work():
    with pytest.raises(ValueError, match=f"at most {MAX_HESSIAN_SIDE:,} weights. This model has 7,850"):
        newton(Objective(np.zeros((10, 784)), np.arange(10)), np.zeros((10, 785)))


@pytest.mark.parametrize("shape", [(3, 20_000, 10), (4, 1000, 300)])
def test_the_same_input_gives_the_same_result_and_is_left_alone(shape):
    X, y = data(*shape)
    X.flags.writeable = y.flags.writeable = False
    assert (fit(X, y).theta == fit(X.copy(), y.tolist()).theta).all()


def test_a_fit_takes_few_passes_and_a_path_few_more():
    X, y = load_digits(return_X_y=True)
    X, l2s = X / 16, np.geomspace(1e-1, 1e-5, 9)
    path, cold = list(fit_path(X, y, l2s)), [fit(X, y, l2) for l2 in l2s]
    for l2, warm, alone in zip(l2s, path, cold, strict=True):
        assert warm.converged
        assert Objective(X, y, l2).value(warm.theta) == pytest.approx(Objective(X, y, l2).value(alone.theta), rel=1e-4)
    assert cold[4].passes < 20
    assert sum(found.passes for found in path) < 0.7 * sum(found.passes for found in cold)


def test_a_path_takes_penalties_in_any_order():
    X, y = data(3)
    l2s = [1.0, 0.1, 0.0, 1e-3, 1e-3, 10.0, 1e-9]
    for l2, found in zip(l2s, fit_path(X, y, iter(l2s)), strict=True):
        goal = Objective(X, y, l2)
        assert goal.value(found.theta) == pytest.approx(goal.value(fit(X, y, l2, tolerance=1e-9).theta), rel=1e-4)


def test_a_start_at_the_optimum_needs_no_step_whatever_its_shift():
    X, y = data(3)
    found = fit(X, y, start=fit(X, y, tolerance=1e-10).theta + 5)
    assert (found.stop, found.steps) == (Stop.CONVERGED, 0)


def test_steps_are_counted_reported_and_kept():
    seen = []
    found = fit(*data(3), steps=2, snapshots=10, on_step=seen.append)
    assert (found.stop, found.converged) == (Stop.OUT_OF_STEPS, False)
    assert seen == [snapshot.step for snapshot in found.history] == [0, 1, 2]
    assert not found.history[0].theta.any()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_fit_needs_less_memory_than_its_input(dtype):
    random = np.random.default_rng(0)
    X, y = random.random((200_000, 30), dtype), random.integers(8, size=200_000)
    tracemalloc.start()
    fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[0, 1], [2, np.nan], [4, 5]]}, "Column 1 of X holds NaN"),
        ({"X": np.float32([[np.inf], [0], [1]])}, "Column 0 of X holds NaN, infinity"),
        ({"X": [[1e200], [0], [1]]}, "over 1e150"),
        ({"X": [1, 2, 3]}, "X must be a matrix"),
        ({"X": [["a"], ["b"], ["c"]]}, "matrix of numbers"),
        ({"X": np.zeros((0, 2)), "y": []}, "at least one row"),
        ({"y": [0, 1]}, "one label for each of the 3 rows"),
        ({"y": [[0], [1], [0]]}, "one label for each"),
        ({"y": ["a", "b", "a"]}, "class numbers"),
        ({"y": [-1, 1, 1]}, "class numbers"),
        ({"y": [0, 0.5, 1]}, "class numbers"),
        ({"y": [0, np.nan, 1]}, "class numbers"),
        ({"y": [0, 1, 10**9]}, "must number the classes"),
        ({"y": [0, 0, 0]}, "at least two classes"),
        ({"y": [0, 1, 2], "classes": 2}, "every label must be below"),
        ({"l2": -1}, "l2 must be"),
        ({"l2": np.nan}, "l2 must be"),
        ({"weights": [1, 1]}, "weights must"),
        ({"weights": [1, -1, 1]}, "weights must"),
        ({"weights": [0, 0, 0]}, "weights must"),
        ({"weights": [1, np.nan, 1]}, "weights must"),
        ({"start": np.zeros((2, 1))}, r"start must .* \(2, 2\)"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"X": [[0.0], [1.0], [2.0]], "y": [0, 1, 0], **change})


@pytest.mark.parametrize(("offset", "tolerance", "error"), [(0, 1e-4, 1e-5), (0, 1e-9, 1e-12), (1e6, 1e-4, 1e-8)])
def test_float32_rows_are_predicted_in_float32_only_where_that_is_harmless(offset, tolerance, error):
    X, y = data(3)
    X = (X + offset).astype(np.float32)
    found = fit(X, y, tolerance=tolerance)
    powers = np.exp(X.astype(float) @ found.weights.T + found.intercept)
    assert found.predict_proba(X) == pytest.approx(powers / powers.sum(1, keepdims=True), abs=error)


def test_prediction_names_a_wrong_width():
    with pytest.raises(ValueError, match=r"\(rows, 8\)"):
        fit(*data(2)).predict_proba(np.zeros((4, 7)))


def test_prediction_refuses_other_columns_than_those_of_training():
    X, y = data(3)
    frame = pd.DataFrame(X, columns=list("abcdefgh")).assign(h=X[:, 7] > 0)
    found = fit(frame, y)
    assert (found.predict_proba(frame) == found.predict_proba(frame.to_numpy(float))).all()
    with pytest.raises(ValueError, match="Column 0 was 'a', but is 'h'"):
        found.predict_proba(frame.iloc[:, ::-1])
    with pytest.raises(ValueError, match="Column 2 was 'c', but is 'z'"):
        found.predict_proba(frame.rename(columns={"c": "z"}))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("cell", [np.nan, np.inf, -np.inf, None])
def test_prediction_refuses_a_missing_or_infinite_number(classes, cell):
    X, y = data(classes)
    rows = X[:5].tolist()
    rows[3][1] = cell
    with pytest.raises(ValueError, match="Row 3 of X holds NaN, infinity"):
        fit(X, y).predict_proba(rows)


def test_a_wide_path_in_the_row_space_has_the_weights_of_scikit_learn():
    X, y = data(3, 40, 300)
    X, l2s = np.vstack([X, X[:3]]) + 5, [1.0, 0.1, 0.01]
    y, weights = np.append(y, [0, 1, 2]), 1.0 + np.arange(43) % 3
    for l2, found in zip(l2s, fit_path(X, y, l2s, weights=weights, tolerance=1e-12, snapshots=9), strict=True):
        expected = peer(X, y, l2, weights)
        assert found.weights == pytest.approx(expected.coef_, abs=1e-5)
        assert found.predict_proba(X) == pytest.approx(expected.predict_proba(X), abs=1e-5)
        assert (found.history[-1].theta == found.theta).all()
