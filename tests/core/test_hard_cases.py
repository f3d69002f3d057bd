"""`fit` ends at the optimum, or with the true reason why not. The optimum comes from an independent dense Newton."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine

from softmax_core import Objective, Stop, fit, lbfgs, minimise, newton


def least_loss(X, y, l2, weights=None):
    """Damped Newton steps on whitened features, written from the equations alone."""
    X, k = X.astype(float), y.max() + 1
    shares = np.ones(len(y)) / len(y) if weights is None else weights / weights.sum()
    centred = X - X[0] - (X - X[0]).mean(0)
    lengths = np.sqrt((centred**2).sum(0) + l2 * len(y) + 1e-300)
    _, sizes, axes = np.linalg.svd(np.vstack([centred, np.sqrt(l2 * len(y)) * np.eye(X.shape[1])]) / lengths, False)
    basis = (axes.T / np.maximum(sizes, 1e-12))[:, sizes > 1e-12] / lengths[:, None] * np.sqrt(len(y))
    Z, Y = np.column_stack([np.ones(len(y)), centred @ basis]), np.eye(k)[y]
    ridge = np.pad(l2 * basis.T @ basis, (1, 0))

    def loss(theta):
        return -shares @ log_softmax(Z @ theta.T, 1)[Y > 0] + np.vdot(theta @ ridge, theta) / 2

    theta = np.zeros((k, Z.shape[1]))
    for _ in range(100):
        P = np.exp(log_softmax(Z @ theta.T, 1))
        gradient = (P - Y).T * shares @ Z + theta @ ridge
        H = np.block([[Z.T * (shares * P[:, a] * ((a == b) - P[:, b])) @ Z for b in range(k)] for a in range(k)])
        H += np.kron(np.eye(k), ridge) + 1e-14 * np.eye(theta.size)
        step = np.linalg.solve(H, gradient.ravel()).reshape(theta.shape)
        if np.vdot(step, gradient) < 1e-13 * loss(theta):
            break
        theta -= next((t * step for t in 0.5 ** np.arange(40) if loss(theta - t * step) < loss(theta)), 0)
    return loss(theta)


def noisy(rows=400, columns=6, classes=3, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    scores = X @ random.normal(size=(columns, classes)) * 2 / np.sqrt(columns)
    return X, (scores + random.gumbel(size=scores.shape)).argmax(1)


def changed(change, **shape):
    X, y = noisy(**shape)
    return change(X), y


def nearly_collinear():
    """All the signal lies in a difference that float32 can't hold."""
    X, y = noisy(columns=1, classes=2)
    common = np.random.default_rng(1).normal(size=X.shape)
    return np.hstack([common, common + 1e-6 * X]), y


def lone_row(rows):
    X, y = noisy(rows)
    y[7] = 3
    return X, y


def rare_levels():
    X, y = noisy(12_000, 3, 2)
    levels = np.random.default_rng(1).geometric(0.25, len(y))
    return np.hstack([X, levels[:, None] == np.unique(levels)]), y


def outlier():
    X, y = noisy(12_000, 4)
    X[5, 0], X[6, 1] = 1e6, -1e4
    return X, y


def sorted_rows():
    X, y = noisy(20_000, 4)
    return X[np.argsort(y)], np.sort(y)


CASES = {
    "plain": (noisy, 1e-3),
    "no penalty": (noisy, 0.0),
    "huge penalty": (noisy, 1e4),
    "unscaled": (lambda: changed(lambda X: X * np.logspace(-6, 9, 6)), 1e-3),
    "unscaled, no penalty": (lambda: changed(lambda X: X * np.logspace(-30, 30, 6)), 0.0),
    "off-centre": (lambda: changed(lambda X: X + 2000), 1e-3),
    "far off-centre": (lambda: changed(lambda X: X + 1e8), 1e-3),
    "far off-centre float32": (lambda: changed(lambda X: (X + 1e5).astype(np.float32)), 1e-3),
    "nanoseconds in float32": (lambda: changed(lambda X: (1e16 * X + 1.7e18).astype(np.float32)), 1e-3),
    "collinear": (lambda: changed(lambda X: np.hstack([X, X, X[:, :1] - X[:, 1:2]])), 1e-7),
    "collinear, no penalty": (lambda: changed(lambda X: np.hstack([X, 3 * X])), 0.0),
    "nearly collinear": (nearly_collinear, 0.0),
    "constant": (lambda: changed(lambda X: np.hstack([X, 0 * X + [0, 1, 0.1, -7, 1e3, 1e6]])), 1e-3),
    "constant, no penalty": (lambda: changed(lambda X: np.hstack([X, 0 * X + [0, 1, 0.1, -7, 1e3, 1e6]])), 0.0),
    "only constants": (lambda: changed(lambda X: 0 * X + 3), 1e-3),
    "no features": (lambda: changed(lambda X: X[:, :0]), 1e-3),
    "more features than rows": (lambda: noisy(30, 150), 1e-3),
    "more features than rows, faint penalty": (lambda: noisy(30, 150, 2), 1e-8),
    "wide and unscaled": (lambda: changed(lambda X: X * np.logspace(-2, 4, 200) + 50, columns=200, classes=2), 1e-2),
    "separable, faint penalty": (lambda: load_wine(return_X_y=True), 1e-8),
    "partly separable, no penalty": (lambda: load_iris(return_X_y=True), 0.0),
    "raw measurements": (lambda: load_breast_cancer(return_X_y=True), 1e-5),
    "raw pixels": (lambda: tuple(part[:500] for part in load_digits(n_class=5, return_X_y=True)), 1e-3),
    "a class of one row": (lambda: lone_row(400), 1e-4),
    "a class of one row among many": (lambda: lone_row(20_000), 1e-6),
    "rare levels": (rare_levels, 1e-7),
    "outliers": (outlier, 1e-4),
    "sorted by class": (sorted_rows, 1e-4),
    "whole numbers": (lambda: changed(lambda X: (40 * X + 128).clip(0, 255).astype(np.uint8)), 1e-3),
    "booleans": (lambda: changed(lambda X: X > 0), 1e-3),
    "column-major": (lambda: changed(np.asfortranarray, rows=3000, columns=100, classes=2), 1e-3),
}


@pytest.mark.parametrize("name", CASES)
def test_fit_reaches_the_optimum(name):
    load, l2 = CASES[name]
    X, y = load()
    least, objective = least_loss(X, y, l2), Objective(X, y, l2)
    usual, tight = fit(X, y, l2), fit(X, y, l2, tolerance=1e-10)
    assert usual.converged
    assert objective.value(usual.theta) == pytest.approx(least, rel=1e-4)
    assert objective.value(tight.theta) == pytest.approx(least, rel=2e-8)


@pytest.mark.parametrize("method", [lbfgs, newton])
@pytest.mark.parametrize("name", ["unscaled", "off-centre", "far off-centre", "collinear", "constant, no penalty"])
def test_other_methods_claim_convergence_only_at_the_optimum(method, name):
    load, l2 = CASES[name]
    objective = Objective(*load(), l2)
    found = minimise(objective, method(objective, np.zeros((3, objective.X.shape[1] + 1))), steps=200)
    if found.converged:
        assert objective.value(found.theta) == pytest.approx(least_loss(objective.X, objective.y, l2), rel=1e-4)
    else:
        assert found.stop in (Stop.OUT_OF_STEPS, Stop.STALLED)


@pytest.mark.parametrize("rows", [400, 20_000])
def test_row_weights_of_any_spread(rows):
    X, y = noisy(rows)
    weights = np.random.default_rng(0).lognormal(0, 3, rows) * (np.arange(rows) % 3 > 0)
    found = fit(X, y, 1e-4, weights=weights)
    assert found.converged
    assert Objective(X, y, 1e-4, weights).value(found.theta) == pytest.approx(least_loss(X, y, 1e-4, weights), rel=1e-4)


@pytest.mark.parametrize("data", [load_wine(return_X_y=True), noisy(30, 150), (np.array([[0.0], [1.0]]), np.arange(2))])
def test_separable_rows_have_no_optimum_without_a_penalty(data):
    found = fit(*data, 0.0)
    assert found.stop is Stop.SEPARABLE and not found.converged
    assert (found.predict_proba(data[0]).argmax(1) == data[1]).all()


def test_a_light_row_on_the_wrong_side_is_not_separable():
    X, y = np.array([[-2.0], [-1], [1], [2], [3]]), np.array([0, 0, 1, 1, 0])
    assert fit(X, y, 0.0, weights=np.array([1, 1, 1, 1, 1e-4])).converged


@pytest.mark.parametrize("l2", [1.0, 1e-3, 1e-8])
@pytest.mark.parametrize("present", [1, 2, 3])
def test_classes_without_rows_get_no_probability(l2, present):
    X, y = noisy(12, 20)
    y = np.arange(12) % present
    found = fit(X, y, l2, classes=present + 2)
    assert found.converged and found.passes < 80
    assert found.predict_proba(X)[:, present:].max() < 1e-4
    if present > 1:
        assert Objective(X, y, l2, classes=present + 2).value(found.theta) == pytest.approx(least_loss(X, y, l2), 1e-4)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("size", [1, 1e3, 1e13])
def test_a_wild_start_is_recovered_from(classes, size):
    X, y = noisy(classes=classes)
    found = fit(X, y, 1e-4, start=size * np.random.default_rng(0).normal(size=(classes, 7)) + size)
    assert found.converged
    assert Objective(X, y, 1e-4).value(found.theta) == pytest.approx(least_loss(X, y, 1e-4), rel=1e-4)


def test_an_impossible_tolerance_stalls_at_the_optimum():
    X, y = noisy()
    found = fit(X, y, 1e-3, tolerance=0)
    assert found.stop is Stop.STALLED and found.steps < 100
    assert Objective(X, y, 1e-3).value(found.theta) == pytest.approx(least_loss(X, y, 1e-3), rel=1e-12)
