"""The lesson's numbers, against SciPy, scikit-learn and the formulas written out in loops."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from softmax_core.synthetic import generate
from softmax_lab import examples
from softmax_lab.features.rows import Rows
from softmax_lab.progress import unwatched
from softmax_lab.tables import Table
from softmax_lab.teaching.formulas import material, redundancy
from softmax_lab.teaching.formulas.cost import cost
from softmax_lab.teaching.formulas.gradient import check, routes
from softmax_lab.teaching.formulas.journey import by_temperature, journey, overflow
from softmax_lab.teaching.formulas.material import Lesson, Row
from softmax_lab.teaching.formulas.pair import pair
from softmax_lab.teaching.formulas.penalty import ORIGIN_MOVED, path, scikit_learn_c
from softmax_lab.teaching.formulas.redundancy import curvature, shift
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.teaching.formulas.update import descents, update
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

SPEC = TrainingSpec.of("class", optimiser="batch", steps=20, rate=0.3, l2=0.02)


def points(classes, features=6, rows=400, **changes):
    X, y = generate("imbalanced", rows=rows, classes=classes, noise=1, seed=1)
    X = np.column_stack([X, np.random.default_rng(0).normal(size=(rows, features - 2))])
    table = Table.of("points", {f"x{f}": column for f, column in enumerate(X.T)} | {"class": y})
    return train(table, SPEC.updated(**changes))


def scene_of(run, moment=-1):
    lesson = Lesson.of(run.holdout)
    return Scene(lesson, Row.of(run, lesson.close_call), moment)


@pytest.fixture(scope="module", params=[(2, False), (3, True), (8, False)], ids=str)
def scene(request):
    classes, balanced = request.param
    return scene_of(points(classes, balanced=balanced), moment=5)


def design(sample):
    return np.column_stack([np.ones(len(sample)), sample.X])


def penalised(scene, theta):
    rows = scene.lesson.train
    loss = log_loss(rows.y, softmax(design(rows) @ theta.T, axis=1), sample_weight=rows.weights)
    return loss + SPEC.fit.l2 / 2 * np.sum(theta[:, 1:] ** 2)


def test_the_journey_adds_up_at_any_temperature(scene):
    s, label = scene.theta @ scene.row.x, scene.row.label
    found = journey(scene, 2.0)
    assert scene.theta[:, scene.columns] @ scene.row.x[scene.columns] + found.unshown == pytest.approx(s)
    assert found.powers == pytest.approx(np.exp((s - s.max()) / 2))
    assert found.probabilities == pytest.approx(softmax(s / 2))
    assert found.loss == pytest.approx(logsumexp(s / 2) - s[label] / 2)
    assert by_temperature(scene, np.array([0.5, 4.0]))[1] == pytest.approx(softmax(s / 4))


@pytest.mark.parametrize(("added", "survives"), [(0, True), (600, True), (750, False), (-800, False)])
def test_only_the_naive_softmax_breaks(scene, added, survives):
    found = overflow(scene, added)
    assert found.safe == pytest.approx(softmax(scene.theta @ scene.row.x))
    assert np.allclose(found.naive, found.safe) == np.isclose(found.naive_loss, found.safe_loss) == survives


def test_the_cost_is_scikit_learns(scene):
    found = cost(scene)
    assert found.cross_entropy + found.penalty == pytest.approx(penalised(scene, scene.theta))
    assert found.penalty == pytest.approx(SPEC.fit.l2 / 2 * np.sum(scene.theta[:, 1:] ** 2))
    assert found.shown_losses == pytest.approx(-(found.Y * np.log(found.P)).sum(axis=1))
    assert found.Y[:, scene.classes].sum(axis=1).tolist() == [1] * 5
    assert found.guessing == pytest.approx(cost(replace(scene, moment=0)).cross_entropy)


def test_every_line_of_both_routes_is_a_true_slope(scene):
    x, own, k = scene.row.x, scene.row.label, len(scene.names)
    for j in range(k):
        nudge = np.zeros(scene.theta.shape)
        nudge[j, 2] = 1e-6
        up, down = (scene.theta + nudge) @ x, (scene.theta - nudge) @ x
        log_p = (np.log(softmax(up)) - np.log(softmax(down))) / 2e-6
        found = routes(scene, j, 2)
        assert [found.first, found.second, found.slope] == pytest.approx([-log_p[own]] * 3, abs=1e-7)
        assert found.own_score == pytest.approx((down - up)[own] / 2e-6, abs=1e-7)
        assert found.log_sum == pytest.approx((logsumexp(up) - logsumexp(down)) / 2e-6, abs=1e-7)
        assert [found.same_class, found.other_class] == pytest.approx([log_p[j], log_p[j - 1]], abs=1e-7)


def test_the_matrix_form_matches_finite_differences_unless_the_nudge_is_bad(scene):
    rows, theta = scene.lesson.train, scene.theta
    errors = np.eye(len(theta))[rows.y] - softmax(design(rows) @ theta.T, axis=1)
    slope = -np.average(errors[:, :, None] * design(rows)[:, None], axis=0, weights=rows.weights)
    slope[:, 1:] += SPEC.fit.l2 * theta[:, 1:]
    found = check(scene, 1e-5)
    assert found.formula == pytest.approx(scene.corner(slope))
    assert found.gap < 1e-8 < min(check(scene, 1.0).gap, check(scene, 1e-14).gap)


def test_the_batch_step_is_the_one_that_training_took(scene):
    following = scene.lesson.history[scene.moment + 1]
    assert following.step == scene.lesson.history[scene.moment].step + 1
    found = update(scene, descents(scene, [SPEC.fit.rate])["batch"], SPEC.fit.rate)
    assert found.theta == pytest.approx(following.theta, abs=1e-6)
    assert found.before.penalised > found.after.penalised == pytest.approx(penalised(scene, found.theta))


def test_the_stochastic_step_and_its_curve(scene):
    x, theta, p = scene.row.x, scene.theta, softmax(scene.theta @ scene.row.x)
    spared = np.arange(len(x)) > 0
    slope = np.array([-x * ((scene.row.label == j) - p[j]) + SPEC.fit.l2 * theta[j] * spared for j in range(len(p))])
    descent = descents(scene, [0.01, 0.1])["stochastic"]
    found = update(scene, descent, 0.1)
    assert found.step == pytest.approx(-0.1 * slope)
    assert found.after.row_loss < found.before.row_loss
    assert descent.values == pytest.approx([penalised(scene, theta - rate * slope) for rate in (0.01, 0.1)])


def test_psi_moves_every_weight_and_no_probability(scene):
    moved, pinned = shift(scene, 3.0, pin=False), shift(scene, 3.0, pin=True)
    assert moved.theta == pytest.approx(scene.theta - 3)
    assert not pinned.theta[scene.classes[0]].any()
    for found in (moved, pinned):
        assert found.largest_change < 1e-12
        assert found.probabilities == pytest.approx(softmax(scene.theta @ scene.row.x))
        assert found.penalty[1] > found.penalty[0]


def test_a_pin_cures_every_zero_eigenvalue_and_a_penalty_all_but_one(scene):
    found = curvature(scene)
    assert [spectrum.zeros for spectrum in (found.plain, found.pinned, found.penalised, found.both)] == [7, 0, 1, 0]
    assert found.pinned.disagreement < 1e-9
    assert found.plain.disagreement is None or found.plain.disagreement > 1e-6


def test_a_cut_down_hessian_is_a_block_of_the_whole(monkeypatch):
    monkeypatch.setattr(redundancy, "HESSIAN_SIDE", 9)
    scene = scene_of(points(3))
    X = design(scene.lesson.train)
    P, columns = softmax(X @ scene.theta.T, axis=1), [0, *scene.lesson.ranking[:2] + 1]
    H = np.mean(
        [np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) for p, x in zip(P, X[:, columns], strict=True)], 0
    )
    assert curvature(scene).plain.eigenvalues == pytest.approx(np.linalg.eigvalsh(H), abs=1e-9)


def test_the_path_is_scikit_learns_at_the_stated_c(scene):
    rows, held, k = scene.lesson.train, scene.lesson.test, len(scene.names)
    found = path(scene.lesson, unwatched)
    for l2 in (1.0, SPEC.fit.l2, 1e-3):
        place, X = found.l2s.index(l2), rows.X[:, found.features].astype(float)
        peer = LogisticRegression(C=scikit_learn_c(l2, len(rows), k), tol=1e-10, solver="newton-cholesky")
        peer.fit(X, rows.y, rows.weights)
        weights = found.thetas[place, :, 1:]
        assert (np.diff(weights, axis=0) if k == 2 else weights) == pytest.approx(peer.coef_, abs=2e-3)
        P = peer.predict_proba(held.X[:, found.features])
        tested = log_loss(held.y, P, sample_weight=held.weights, labels=range(k))
        assert found.test_losses[place] == pytest.approx(tested, rel=1e-3)
        assert found.mean_probabilities[place] == pytest.approx(found.shares, abs=1e-4)
        moved = (X + ORIGIN_MOVED * (np.arange(X.shape[1]) == 0)) @ weights.T + found.moved_intercepts(place)
        assert softmax(moved, axis=1) == pytest.approx(peer.predict_proba(X), abs=1e-3)


def test_two_classes_lie_on_the_sigmoid(scene):
    found = pair(scene, int(scene.rivals[0]))
    first, second = softmax(scene.theta @ scene.row.x)[list(found.classes)]
    assert found.by_softmax[0] == pytest.approx(second / (first + second))
    assert found.by_softmax == pytest.approx(expit(found.scores))
    assert found.gap < 1e-14


def test_a_sample_keeps_every_class(monkeypatch):
    monkeypatch.setattr(material, "WORK", 1)
    run = points(26, rows=1000)
    rows = Lesson.of(run.holdout).train
    assert len(rows) < 320 < rows.drawn_from == len(run.holdout.train)
    assert len(set(rows.y)) == 26
    assert pytest.approx(run.holdout.model.encoder.encode(Rows.of(run.table, rows.numbers - 1))) == rows.X


def test_a_row_is_read_as_it_is_in_its_whole_table():
    """Alone, '1,250' could be a thousand times larger, and '03/04/2021' could be in March."""
    cells = {
        "size": ["1,250", "0,5", "2,75", "", "3,5"] * 12,
        "day": ["03/04/2021", "25/04/2021", "13/01/2022"] * 20,
        "class": ["a", "", "b", "b"] * 15,
    }
    run = train(Table.of("t", cells), SPEC)
    whole = run.holdout.model.encoder.encode(Rows.of(run.table))
    for number in range(1, 17):
        row = Row.of(run, number)
        assert row.number == number + (number % 4 == 2)
        assert row.x[1:] == pytest.approx(whole[row.number - 1])
        assert run.model.classes[row.label] == cells["class"][row.number - 1]
        assert row.held_out == (row.number - 1 in run.holdout.test.rows.index)


def test_a_digit_comes_with_its_picture():
    table = examples.load("digits").take(np.arange(0, 5000, 25))
    row = Row.of(train(table, TrainingSpec.of("label", optimiser="batch", steps=2, standardise=False)), 7)
    pixels = np.array([float(table[f"pixel{p}"].cells()[6]) for p in range(784)])
    assert row.x[1:] == pytest.approx(pixels)
    assert row.picture.ravel() == pytest.approx(pixels / pixels.max())
