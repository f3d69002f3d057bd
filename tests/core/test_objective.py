import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit
from sklearn.metrics import log_loss

from softmax_core import Objective, cross_entropy, log_softmax, matrices, scores, softmax

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def problem(classes, rows=300, weighted=True):
    random = np.random.default_rng(classes)
    X, y = random.normal(size=(rows, 3)), np.arange(rows) % classes
    return Objective(X, y, 0.3, random.random(rows) if weighted else None), random.normal(size=(classes, 4))


def differences(function, theta, h=1e-5):
    nudges = h * np.eye(theta.size).reshape(-1, *theta.shape)
    return np.array([np.ravel(function(theta + nudge) - function(theta - nudge)) / (2 * h) for nudge in nudges])


@pytest.fixture(autouse=True, scope="module")
def several_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrices, "BLOCK", 1)
        yield


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_loss_and_its_derivatives(classes, weighted):
    goal, theta = problem(classes, weighted=weighted)
    powers = np.exp(goal.X @ theta[:, 1:].T + theta[:, 0])
    entropy = log_loss(goal.y, powers / powers.sum(1, keepdims=True), sample_weight=goal.weights)
    assert goal.cross_entropy(theta) == pytest.approx(entropy, rel=1e-12)
    assert goal.value(theta) == pytest.approx(entropy + 0.15 * np.sum(theta[:, 1:] ** 2), rel=1e-12)
    assert goal.value_and_gradient(theta)[0] == goal.value(theta)
    assert goal.gradient(theta).ravel() == pytest.approx(differences(goal.value, theta).ravel(), abs=1e-8)
    assert goal.hessian(theta) == pytest.approx(differences(goal.gradient, theta), abs=1e-8)


@pytest.mark.parametrize("classes", [2, 5])
def test_each_row_and_many_thetas_have_the_losses_of_scikit_learn(classes):
    goal, theta = problem(classes)
    thetas = np.array([theta, 0 * theta, -theta[::-1]])
    for one, loss, accuracy in zip(thetas, *goal.losses_and_accuracies(thetas), strict=True):
        logits = goal.X @ one[:, 1:].T + one[:, 0]
        P = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
        assert cross_entropy(logits, goal.y) == pytest.approx(-np.log(P[np.arange(300), goal.y]), abs=1e-12)
        assert loss == pytest.approx(log_loss(goal.y, P, sample_weight=goal.weights), rel=1e-5)
        assert accuracy == np.mean(logits.argmax(1) == goal.y)


def test_whole_weights_repeat_rows():
    goal, theta = problem(3)
    counts = np.arange(300) % 4
    weighted = Objective(goal.X, goal.y, 0.1, counts)
    repeated = Objective(goal.X.repeat(counts, 0), goal.y.repeat(counts), 0.1)
    assert weighted.value(theta) == pytest.approx(repeated.value(theta))
    assert weighted.gradient(theta) == pytest.approx(repeated.gradient(theta))


def test_an_offset_of_minus_infinity_rules_a_class_out():
    two, theta = problem(2)
    three = Objective(two.X, two.y, 0.0, two.weights, 3, offsets=np.tile([0, 0, -np.inf], (300, 1)))
    wider = np.vstack([theta, np.ones(4)])
    assert three.value(wider) == pytest.approx(two.cross_entropy(theta))
    assert not three.gradient(wider)[2].any()


def test_two_classes_give_the_sigmoid():
    goal, theta = problem(2)
    sigmoid = expit(goal.X @ (theta[1] - theta[0])[1:] + theta[1, 0] - theta[0, 0])
    assert softmax(scores(theta, goal.X))[:, 1] == pytest.approx(sigmoid, rel=1e-12)
    assert goal.probabilities(theta)[1] == pytest.approx(sigmoid, rel=1e-12)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("slopes", [[1e4, -1e4], [1e4, -1e4, 0]])
def test_huge_scores_stay_finite(precision, slopes):
    goal = Objective([[1.0], [-1.0]], [0, 0], classes=len(slopes), precision=precision)
    theta = np.column_stack([np.zeros(len(slopes)), slopes])
    loss, gradient = goal.value_and_gradient(theta)
    assert loss == pytest.approx(1e4)  # one row is right, and the other wrong by 2e4
    assert gradient[:2] == pytest.approx(np.array([[-0.5, 0.5], [0.5, -0.5]]))
    assert np.isfinite(goal.hessian(theta)).all()
    assert softmax(np.array(slopes))[:2].tolist() == [1, 0]
    assert log_softmax(np.array(slopes))[:2].tolist() == [0, -2e4]


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_sure_row_keeps_its_tiny_loss(precision):
    loss, gradient = Objective([[1.0]], [1], precision=precision).value_and_gradient(np.array([[0.0, 0], [0, 40]]))
    assert [loss, -gradient[1, 1]] == pytest.approx([np.exp(-40)] * 2, rel=1e-5, abs=0)


@st.composite
def cases(draw):
    m, n, k = draw(st.integers(1, 8)), draw(st.integers(1, 3)), draw(st.integers(2, 4))
    X, *thetas = (draw(arrays(float, shape, elements=st.floats(-30, 30))) for shape in [(m, n), (k, n + 1), (k, n + 1)])
    return Objective(X, draw(arrays(int, m, elements=st.integers(0, k - 1))), classes=k), *thetas


@quick
@given(cases())
def test_probabilities_sum_to_one_and_match_their_logs(case):
    goal, theta, _ = case
    S = scores(theta, goal.X)
    assert softmax(S).min() >= 0
    assert softmax(S).sum(1) == pytest.approx(1)
    assert np.exp(log_softmax(S)) == pytest.approx(softmax(S))


@quick
@given(cases())
def test_a_shift_of_every_class_changes_nothing(case):
    goal, theta, (psi, *_) = case
    assert softmax(scores(theta - psi, goal.X)) == pytest.approx(softmax(scores(theta, goal.X)), abs=1e-9)
    assert goal.value(theta - psi) == pytest.approx(goal.value(theta), abs=1e-9)
    assert goal.gradient(theta).sum(0) == pytest.approx(0, abs=1e-9)
    assert goal.hessian(theta) @ np.tile(psi, len(theta)) == pytest.approx(0, abs=1e-8)


@quick
@given(cases())
def test_the_loss_is_convex(case):
    goal, theta, other = case
    loss, gradient = goal.value_and_gradient(theta)
    assert loss >= 0
    assert goal.value(other) >= loss + np.vdot(gradient, other - theta) - 1e-8
    assert np.linalg.eigvalsh(goal.hessian(theta)).min() > -1e-9
