"""`lasso_path` against glmnet's recorded weights, and against an optimum found by another method."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from softmax_core import Stop, fit, hstack, largest_l1, lasso_path

RECORDED = json.loads((Path(__file__).parent / "glmnet" / "recorded.json").read_text())


def table(rows=120, columns=12, classes=3):
    random = np.random.default_rng(classes)
    X = random.normal(size=(rows, columns)) + 0.7 * random.normal(size=(rows, 1))
    return X, (X[:, :3] @ random.normal(size=(3, classes)) * 1.5 + random.gumbel(size=(rows, classes))).argmax(1)


def loss(theta, X, y, l1, l2=0.0, groups=None, factors=1.0, weights=None):
    norms = np.sqrt(np.bincount(np.arange(X.shape[1]) if groups is None else groups, (theta[:, 1:] ** 2).sum(0)))
    losses = -log_softmax(X @ theta[:, 1:].T + theta[:, 0], 1)[np.arange(len(y)), y]
    return np.average(losses, weights=weights) + l1 * np.sum(factors * norms) + l2 / 2 * np.sum(norms**2)


def least_loss(X, y, l1, l2=0.0, groups=None, factors=1.0, weights=None):
    """‖W‖ is the least of (u² + ‖V‖²) / 2 over W = u V, which is smooth, so SciPy's BFGS can minimise it."""
    groups = np.arange(X.shape[1]) if groups is None else groups
    k, count, mean = y.max() + 1, groups.max() + 1, X.mean(0)
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    l1s, centred = l1 * factors * np.ones(count), X - mean

    def smooth(point):
        u, intercepts, V = point[:count], point[count : count + k], point[count + k :].reshape(k, -1)
        W = V * u[groups]
        log_P = log_softmax(centred @ W.T + intercepts, 1)
        errors = (np.exp(log_P) - np.eye(k)[y]).T * shares
        slope = errors @ centred + l2 * W
        value = -shares @ log_P[np.arange(len(y)), y] + l2 / 2 * np.sum(W**2)
        value += (l1s @ u**2 + np.sum(l1s[groups] * V**2)) / 2
        of_u = np.bincount(groups, (slope * V).sum(0), count) + l1s * u
        return value, np.concatenate([of_u, errors.sum(1), (slope * u[groups] + l1s[groups] * V).ravel()])

    start = np.concatenate([np.ones(count), np.zeros(k * (X.shape[1] + 1))])
    return minimize(smooth, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-14, "gtol": 1e-10}).fun


@pytest.mark.parametrize("name", RECORDED)
def test_the_weights_and_their_zeros_are_those_of_glmnet(name):
    X, y, weights, alpha, lambdas, thetas = map(np.array, RECORDED[name].values())
    assert largest_l1(X, y, weights=weights) == pytest.approx(alpha * lambdas[0], rel=1e-5)
    for strength, expected in zip(lambdas[1:], thetas.transpose(2, 0, 1)[1:], strict=True):
        (found,) = lasso_path(X, y, [alpha * strength], (1 - alpha) * strength, weights=weights, tolerance=1e-13)
        assert found.converged
        assert found.theta == pytest.approx(expected, abs=1e-4)
        assert ((found.weights == 0) == (expected[:, 1:] == 0)).all()


@pytest.mark.parametrize(("rows", "columns", "classes"), [(120, 12, 2), (300, 8, 5), (40, 200, 3)])
def test_a_default_path_is_within_its_tolerance_of_the_optimum(rows, columns, classes):
    X, y = table(rows, columns, classes)
    l1s = largest_l1(X, y) * np.geomspace(1, 0.01, 15)
    path = list(lasso_path(X, y, l1s))
    assert all(found.converged for found in path) and not path[0].weights.any()
    for l1, found in list(zip(l1s, path, strict=True))[2::4]:
        assert loss(found.theta, X, y, l1) == pytest.approx(least_loss(X, y, l1), rel=1e-4)
        assert (found.weights.any(0) == found.weights.all(0)).all()


@pytest.mark.parametrize(
    "kind", [np.asarray, sparse.csr_array, sparse.csc_matrix, lambda X: hstack([sparse.coo_array(X[:, :7]), X[:, 7:]])]
)
@pytest.mark.parametrize("classes", [2, 3, 17])
def test_groups_factors_weights_and_an_l2_part_on_every_kind_of_matrix(kind, classes):
    X, y = table(200, classes=classes)
    X, groups, weights = np.maximum(X, 0), np.array([5, 1, 1, 0, 5, 3, 3, 3, 6, 0, 7, 1]), np.arange(200) % 3.0
    y[:classes], weights[:classes] = np.arange(classes), 1
    factors = np.linspace(0.7, 2, 8)
    options = {"groups": groups, "penalty_factors": factors, "weights": weights}
    top = largest_l1(kind(X), y, **options)
    none, first, found = lasso_path(kind(X), y, [top, 0.95 * top, 0.4 * top], 0.01, **options)
    problem = (X, y, 0.4 * top, 0.01, groups, factors, weights)
    assert loss(found.theta, *problem) == pytest.approx(least_loss(*problem), rel=1e-4)
    assert not none.weights.any()
    assert first.weights.any()
    kept = found.weights.any(0)
    assert 0 < kept.sum() < 12 and (kept == np.isin(groups, groups[kept])).all()


def test_a_column_that_only_helps_beside_another_is_found_among_thousands():
    """Alone, column 1 is unrelated to the class, so no screening rule would pick it."""
    random = np.random.default_rng(0)
    X, signal = random.normal(size=(200, 3000)), random.normal(size=200)
    y = (signal > 0).astype(int)
    X[:, 1] -= np.array([X[y == 0, 1].mean(), X[y == 1, 1].mean()])[y]
    X[:, 0] = signal + X[:, 1]
    (found,) = lasso_path(X, y, [l1 := 0.2 * largest_l1(X, y)], tolerance=1e-9)
    slopes = np.linalg.norm((found.predict_proba(X) - np.eye(2)[y]).T @ X / 200, axis=0)
    assert found.weights[:, :2].all() and slopes.max() == pytest.approx(l1, rel=1e-3)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X + 1e7,
        lambda X: X * np.logspace(-2, 2, 12),
        lambda X: np.hstack([X, X[:, :2], 0 * X[:, :2] + [0, 0.1]]),
        lambda X: X > 0,
    ],
    ids=["off-centre", "unscaled", "copies and constants", "booleans"],
)
def test_awkward_columns_and_penalties_in_any_order(change):
    X, y = table()
    X, l1s = change(X), [0.003, 0.05, 0.05, 1e3, 0.02]
    for l1, found in zip(l1s, lasso_path(X, y, iter(l1s)), strict=True):
        assert found.converged
        assert loss(found.theta, X, y, l1) == pytest.approx(least_loss(X, y, l1), rel=1e-4)


def test_no_l1_is_fit_and_a_class_without_rows_gets_no_probability():
    X, y = table()
    some, none = lasso_path(X, y, [0.02, 0], 0.01, classes=4)
    assert (none.theta == fit(X, y, 0.01, classes=4).theta).all()
    assert some.converged and some.predict_proba(X)[:, 3].max() < 1e-6


def test_separable_rows_still_have_an_optimum():
    X, y = np.array([[-2.0], [-1], [1], [2]]), np.array([0, 0, 1, 1])
    (found,) = lasso_path(X, y, [1e-4])
    assert found.converged and loss(found.theta, X, y, 1e-4) == pytest.approx(least_loss(X, y, 1e-4), rel=1e-4)


def test_the_path_is_lazy_reports_its_steps_and_names_why_it_stopped():
    X, y = table()
    seen = []
    found = next(lasso_path(X, y, [1e-3, "never reached"], steps=3, on_step=seen.append))
    assert (found.stop, seen, found.theta.shape) == (Stop.OUT_OF_STEPS, [0, 1, 2, 3], (3, 13))
    assert next(lasso_path(X, y, [0.05], tolerance=0)).stop is Stop.STALLED


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"l1s": [-1]}, "l1 must be"),
        ({"l2": np.nan}, "l2 must be"),
        ({"groups": [0]}, "for each of the 2 columns"),
        ({"groups": [0.5, 1]}, "groups must"),
        ({"groups": [0, 3], "penalty_factors": [1, 1]}, "from 0 to 3"),
        ({"penalty_factors": [1, 0]}, "above zero"),
        ({"X": [[0, np.nan], [1, 1]]}, "Column 1"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        list(lasso_path(**{"X": [[0, 1], [1, 0]], "y": [0, 1], "l1s": [0.1], **change}))
