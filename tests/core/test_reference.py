"""The textbook version is right by scikit-learn, and the fast code gives what it gives."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from softmax_core import Objective, descent, minimise, reference, scores, softmax


def problem(classes):
    random = np.random.default_rng(classes)
    features, theta = random.normal(size=(90, 3)), random.normal(size=(classes, 4))
    y = (features @ random.normal(size=(3, classes)) + random.gumbel(size=(90, classes))).argmax(1)
    return features, y, theta, reference.add_intercept(features), reference.one_hot(y, classes)


def test_gradient_descent_reaches_the_model_of_scikit_learn():
    features, y, theta, X, Y = problem(3)
    peer = LogisticRegression(C=1 / (0.1 * 90), tol=1e-10).fit(features, y)
    theta = reference.gradient_descent(theta, X, Y, l2=0.1, rate=1.0, steps=400)
    assert reference.softmax(X @ theta.T) == pytest.approx(peer.predict_proba(features), abs=1e-6)
    assert reference.loss(theta, X, Y, 0.0) == pytest.approx(log_loss(y, peer.predict_proba(features)), abs=1e-6)
    assert (reference.predict(theta, X) == peer.predict(features)).all()


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_the_fast_objective_is_the_textbook_one(classes):
    features, y, theta, X, Y = problem(classes)
    loss, gradient = Objective(features, y, 0.3, classes=classes).value_and_gradient(theta)
    assert loss == pytest.approx(reference.loss(theta, X, Y, 0.3), rel=1e-12)
    assert gradient == pytest.approx(reference.gradient(theta, X, Y, 0.3), abs=1e-12)
    assert softmax(scores(theta, features)) == pytest.approx(reference.softmax(X @ theta.T), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("batch_size", [None, 1, 7])
def test_the_fast_descents_take_the_textbook_steps_on_the_same_rows(classes, batch_size):
    features, y, theta, X, Y = problem(classes)
    if batch_size is None:
        expected = reference.gradient_descent(theta, X, Y, 0.05, 0.1, 60)
    else:
        expected = reference.stochastic_descent(theta, X, Y, 0.05, 0.1, 60, batch_size, seed=3)
    objective = Objective(features, y, 0.05, classes=classes)
    found = minimise(objective, descent(objective, theta, rate=0.1, batch_size=batch_size, seed=3), steps=60)
    assert found.theta == pytest.approx(expected, abs=1e-12)
