import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from softmax_core import fit
from softmax_core.synthetic import GENERATORS, generate


def test_blobs_are_those_of_the_classic_recipe():
    random = np.random.RandomState(13)
    parts = train_test_split(*make_blobs(5000, centers=4, random_state=random), random_state=random)
    X, y = generate("blobs", rows=5000, classes=4, noise=1.0, seed=13)
    for ours, theirs in zip([X[1250:], X[:1250], y[1250:], y[:1250]], parts, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize(("rows", "classes"), [(2, 2), (11, 10), (301, 3)])
def test_every_class_has_rows_and_the_seed_decides(name, rows, classes):
    (X, y), again, other = (generate(name, rows=rows, classes=classes, noise=1.0, seed=seed) for seed in (0, 0, 1))
    assert X.shape == (rows, 2) and np.isfinite(X).all() and set(y) == set(range(classes))
    assert (again[0] == X).all() and (again[1] == y).all() and (other[0] != X).any()
    assert name == "imbalanced" or np.ptp(np.bincount(y)) <= 1


def neighbours_score(X, y):
    return KNeighborsClassifier().fit(X[:400], y[:400]).score(X[400:], y[400:])


@pytest.mark.parametrize("name", ["moons", "rings", "spirals", "xor"])
def test_curved_shapes_are_learnable_but_not_by_lines(name):
    X, y = generate(name, rows=600, classes=2, noise=1.0, seed=0)
    assert neighbours_score(X, y) > 0.93
    assert np.mean(fit(X, y).predict_proba(X).argmax(1) == y) < neighbours_score(X, y) - 0.05


@pytest.mark.parametrize("name", GENERATORS)
def test_noise_blurs_the_classes(name):
    clear, blurred = (generate(name, rows=600, classes=3, noise=noise, seed=0) for noise in (0.2, 5.0))
    assert neighbours_score(*clear) > neighbours_score(*blurred) + 0.1


def test_imbalanced_classes_shrink():
    counts = np.bincount(generate("imbalanced", rows=1000, classes=3, noise=1.0, seed=0)[1])
    assert counts[0] > 3 * counts[1] > 9 * counts[2]


@pytest.mark.parametrize(("name", "rows", "classes"), [("squares", 9, 2), ("blobs", 9, 1), ("blobs", 2, 3)])
def test_impossible_requests_are_refused(name, rows, classes):
    with pytest.raises(ValueError, match=r"no generator|at least two classes"):
        generate(name, rows=rows, classes=classes, noise=1.0, seed=0)
