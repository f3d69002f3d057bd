"""Sparse and mixed matrices give what their dense equals give, and are never made dense."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from softmax_core import (
    MixedMatrix,
    Objective,
    descent,
    fit,
    fit_path,
    hstack,
    lbfgs,
    minimise,
    newton,
    products,
    scores,
    stored_numbers,
    to_dense,
)

FORMATS = [
    sparse.csr_matrix,
    sparse.csr_array,
    sparse.csc_matrix,
    sparse.csc_array,
    sparse.coo_matrix,
    sparse.coo_array,
]


def counts(rows=300, columns=40, classes=3):
    random = np.random.default_rng(classes)
    X = random.poisson(2 / np.arange(2, columns + 2), (rows, columns)).astype(float)
    y = (X @ random.normal(size=(columns, classes)) + random.gumbel(size=(rows, classes))).argmax(1)
    y[:classes] = np.arange(classes)
    return X, y


def mixed(X):
    return hstack([sparse.csr_array(X[:, :5]), X[:, 5:8], sparse.coo_matrix(X[:, 8:-1]), X[:, -1:]])


def least_loss(X, y, l2, weights=None):
    C = (2 if y.max() == 1 else 1) / (l2 * (len(y) if weights is None else weights.sum()))
    peer = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(X, y, weights)
    theta = np.column_stack([peer.intercept_, peer.coef_])
    return Objective(X, y, l2, weights).value(np.vstack([-theta, theta]) / 2 if len(theta) == 1 else theta)


def test_stacking_keeps_the_columns_in_order_and_gives_the_plainest_kind():
    X, _ = counts()
    assert isinstance(hstack([X[:, :3], X[:, 3:]]), np.ndarray)
    words = hstack([sparse.csc_array(X[:, :3]), X[:, :0], sparse.csr_matrix(X[:, 3:])])
    assert words.format == "csr" and (words.toarray() == X).all()
    both = hstack([mixed(X), X, mixed(X)])
    assert isinstance(both, MixedMatrix) and (to_dense(both) == np.hstack([X, X, X])).all()
    assert stored_numbers(mixed(X)) == 4 * len(X) + np.count_nonzero(X[:, :5]) + np.count_nonzero(X[:, 8:-1])


def test_a_mixed_matrix_is_indexed_and_multiplied_like_an_array():
    X, y = counts()
    both, columns = mixed(X), [39, 2, 6, 20]
    assert (both[y == 1].toarray() == X[y == 1]).all()
    assert (both[3:9, columns].toarray() == X[3:9, columns]).all()
    assert (both[:, 5:8].toarray() == X[:, 5:8]).all()
    assert both @ X[:2].T == pytest.approx(X @ X[:2].T)
    assert y @ both == pytest.approx(y @ X)
    assert both.astype(np.float32).dtype == np.float32


@pytest.mark.parametrize("kind", [sparse.coo_array, mixed])
@pytest.mark.parametrize("classes", [2, 3, 20])
def test_the_objective_is_that_of_the_dense_matrix(kind, classes, monkeypatch):
    monkeypatch.setattr(products, "CACHED_NUMBERS", 600)  # several blocks of rows
    X, y = counts(classes=classes)
    random = np.random.default_rng(0)
    theta, weights = random.normal(size=(classes, 41)), random.random(300)
    dense, other = Objective(X, y, 0.1, weights), Objective(kind(X), y, 0.1, weights)
    assert other.value(theta) == pytest.approx(dense.value(theta), rel=1e-12)
    assert other.gradient(theta) == pytest.approx(dense.gradient(theta), abs=1e-12)
    assert np.allclose(other.hessian(theta), dense.hessian(theta), atol=1e-12)
    assert np.allclose(other.losses_and_accuracies(theta[None]), dense.losses_and_accuracies(theta[None]))
    for rows in (slice(None), slice(1), slice(0)):
        assert np.allclose(scores(theta, kind(X[rows])), X[rows] @ theta[:, 1:].T + theta[:, 0])


@pytest.mark.parametrize("kind", [*FORMATS, mixed])
@pytest.mark.parametrize("classes", [2, 4])
def test_fit_reaches_the_optimum_of_scikit_learn(kind, classes):
    X, y = counts(classes=classes)
    found = fit(kind(X), y, 1e-3)
    assert found.converged
    assert Objective(X, y, 1e-3).value(found.theta) == pytest.approx(least_loss(X, y, 1e-3), rel=1e-4)
    assert np.allclose(found.predict_proba(kind(X)), found.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("kind", [sparse.csr_array, mixed])
@pytest.mark.parametrize(
    ("change", "l2"),
    [
        (lambda X: X * np.logspace(-3, 4, 40), 1e-3),
        (lambda X: X + 2000 * (np.arange(40) == 6), 1e-3),
        (lambda X: np.hstack([X, X, 0 * X, 0 * X + 1]), 1e-5),
        (lambda X: X > 0, 1e-7),
        (lambda X: X.astype(np.uint8), 1e2),
        (lambda X: 0 * X, 1e-3),
    ],
    ids=["unscaled", "off-centre", "copies and constants", "booleans", "whole numbers", "empty"],
)
def test_awkward_columns_and_weighted_rows(kind, change, l2):
    X, y = counts()
    X, weights = change(X), np.arange(300) % 4.0
    found, least = fit(kind(X), y, l2, weights=weights), least_loss(X.astype(float), y, l2, weights)
    assert found.converged
    assert Objective(X, y, l2, weights).value(found.theta) == pytest.approx(least, rel=1e-4)


def test_a_path_with_many_classes_ends_at_the_dense_optimum_without_a_penalty():
    X, y = counts(2000, 10, 17)
    for l2, found in zip([1e-1, 1e-2, 1e-3, 0], fit_path(mixed(X), y, [1e-1, 1e-2, 1e-3, 0]), strict=True):
        objective, best = Objective(X, y, l2), fit(X, y, l2, tolerance=1e-7)
        assert objective.value(found.theta) == pytest.approx(objective.value(best.theta), rel=1e-4)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, mixed])
@pytest.mark.parametrize(
    "method",
    [lbfgs, newton, *(lambda *given, size=size: descent(*given, rate=0.1, batch_size=size) for size in (None, 1, 8))],
)
def test_the_other_optimisers_take_the_same_steps(kind, method):
    X, y = counts()
    dense, other = (Objective(matrix, y, 0.01) for matrix in (X, kind(X)))
    expected, found = (minimise(goal, method(goal, np.zeros((3, 41))), steps=3) for goal in (dense, other))
    assert found.theta == pytest.approx(expected.theta, abs=1e-6)


def test_unsorted_and_repeated_entries_are_summed_and_left_alone():
    X = sparse.csr_array(([1.0, 2.0, 3.0, 4.0, 1.0], [1, 0, 1, 0, 1], [0, 3, 4, 5]), shape=(3, 2))
    found = fit(X, [0, 1, 0], tolerance=1e-12)
    assert X.indices.tolist() == [1, 0, 1, 0, 1]
    assert found.theta == pytest.approx(fit(X.toarray(), [0, 1, 0], tolerance=1e-12).theta, abs=1e-4)


@pytest.mark.parametrize("kind", [sparse.csr_array, mixed])
def test_a_missing_number_is_named(kind):
    X, y = counts()
    found = fit(kind(X), y)
    X[7, 9] = np.nan
    with pytest.raises(ValueError, match="Column 9 of X holds NaN"):
        fit(kind(X), y)
    with pytest.raises(ValueError, match="Row 7 of X holds NaN"):
        found.predict_proba(kind(X))


def test_memory_follows_the_weights_and_not_the_cells():
    m, n, k = 4000, 20_000, 20
    y = np.arange(m) % k
    X = sparse.csr_array((np.ones(m), (np.arange(m), y + k * (np.arange(m) % 997))), shape=(m, n))
    tracemalloc.start()
    found = fit(hstack([X, np.ones((m, 1))]), y, snapshots=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.converged and peak < 25 * found.theta.nbytes < m * n * 4 / 3
