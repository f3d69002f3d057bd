"""The Explain page's numbers, against SciPy, scikit-learn and the formulas written out in loops."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from softmax_core import to_dense
from softmax_lab.progress import unwatched
from softmax_lab.teaching.formulas import convexity
from softmax_lab.teaching.formulas.convexity import hessian_spectra, loss_along_line, shift_weights
from softmax_lab.teaching.formulas.derivatives import finite_differences, logit_gradient, row_gradient, split_by_class
from softmax_lab.teaching.formulas.descent_step import descent_direction, descent_step
from softmax_lab.teaching.formulas.forward_pass import exponentials, hidden_terms, leading_pair, overflow, tempered
from softmax_lab.teaching.formulas.logistic import two_classes
from softmax_lab.teaching.formulas.loss import loss_table
from softmax_lab.teaching.formulas.weight_decay import decay_path, loss_on_test_set
from softmax_lab.training.splits import fold_positions


@pytest.fixture(scope="module", params=["two classes", "weighted rows", "eight classes", "text"])
def example(request, points, messages, example_of):
    runs = {
        "two classes": lambda: points(2),
        "weighted rows": lambda: points(3, balanced=True),
        "eight classes": lambda: points(8),
        "text": messages,
    }
    return example_of(runs[request.param](), step=5)


def design(example):
    return np.column_stack([np.ones(len(example.data.train)), to_dense(example.data.X)])


def penalised(example, theta):
    train = example.data.train
    loss = log_loss(train.y, softmax(design(example) @ theta.T, axis=1), sample_weight=train.weights)
    return loss + example.data.model.l2 / 2 * np.sum(theta[:, 1:] ** 2)


def test_the_forward_pass_adds_up(example):
    s = np.array([sum(weights * example.row.x) for weights in example.theta])
    shown = example.theta[:, example.columns] @ example.row.x[example.columns]
    assert shown + hidden_terms(example) == pytest.approx(s)
    assert exponentials(example).values == pytest.approx(np.exp(s))
    assert example.loss == pytest.approx(logsumexp(s) - s[example.row.label])
    assert s[list(leading_pair(example))] == pytest.approx(sorted(s)[:-3:-1])
    assert {example.prediction, example.row.label} <= set(example.classes)
    assert tempered(example, np.array([0.5, 4.0]))[1] == pytest.approx(softmax(s / 4))


def test_the_pages_of_features_hold_every_term_of_the_logits(example):
    pages = [replace(example, page=page).columns[1:] for page in range(1, example.pages + 1)]
    assert sorted(np.concatenate(pages)) == np.flatnonzero(example.row.x)[1:].tolist()


@pytest.mark.parametrize(("added", "survives"), [(0, True), (600, True), (750, False), (-800, False)])
def test_only_the_naive_softmax_breaks(example, added, survives):
    found = overflow(example, added)
    assert found.stable_probabilities == pytest.approx(softmax(example.theta @ example.row.x))
    assert np.allclose(found.naive_probabilities, found.stable_probabilities) == survives
    assert np.isclose(found.naive_loss, found.stable_loss) == survives


def test_the_loss_is_scikit_learns_and_minus_the_mean_log_likelihood(example):
    found, train = loss_table(example), example.data.train
    assert found.mean + found.penalty == pytest.approx(penalised(example, example.theta))
    assert found.shown_losses.sum() == pytest.approx(-np.log(found.true_probabilities.prod()))
    own = softmax(design(example) @ example.theta.T, axis=1)[np.arange(len(train)), train.y]
    powers = 1 if train.weights is None else train.weights
    assert found.likelihood_exponent == pytest.approx(np.log10(own**powers).sum())
    assert found.guessing == pytest.approx(loss_table(replace(example, step=0)).mean)


def test_each_derivative_of_a_row_is_a_true_slope(example):
    own, column, k = example.row.label, example.columns[1], len(example.names)
    for place, j in enumerate(example.classes):
        nudge = 1e-6 * np.eye(k)[j]
        by_logit = (np.log(softmax(example.logits + nudge)) - np.log(softmax(example.logits - nudge))) / 2e-6
        by_weight = by_logit * example.row.x[column]
        assert logit_gradient(example)[j] == pytest.approx(-by_logit[own], abs=1e-7)
        found = split_by_class(example, j, column)
        assert [row_gradient(example)[place, 1], found.derivative] == pytest.approx([-by_weight[own]] * 2, abs=1e-7)
        assert [found.own_class, found.other_class] == pytest.approx([by_weight[j], by_weight[j - 1]], abs=1e-7)


def test_finite_differences_match_the_matrix_form_unless_epsilon_is_bad(example):
    train, theta, X = example.data.train, example.theta, design(example)
    errors = softmax(X @ theta.T, axis=1) - np.eye(len(theta))[train.y]
    gradient = np.average(errors[:, :, None] * X[:, None], axis=0, weights=train.weights)
    gradient[:, 1:] += example.data.model.l2 * theta[:, 1:]
    good, large, tiny = (
        np.abs(finite_differences(example, e) - example.shown(gradient)).max() for e in (1e-5, 1, 1e-14)
    )
    assert good < 1e-8 < min(large, tiny)


def test_the_step_is_the_one_that_training_took(example):
    found = descent_step(example, descent_direction(example, [0.3], stochastic=False).gradient, 0.3)
    assert found.theta == pytest.approx(replace(example, step=6).theta, abs=1e-6)
    before, after = found.penalised_loss
    assert before > after == pytest.approx(penalised(example, found.theta))


def test_the_stochastic_step_and_its_curve(example):
    x, theta, p, l2 = example.row.x, example.theta, softmax(example.theta @ example.row.x), example.data.model.l2
    decays = np.arange(len(x)) > 0
    gradient = np.array([(p[j] - (example.row.label == j)) * x + l2 * theta[j] * decays for j in range(len(p))])
    direction = descent_direction(example, [0.01, 0.1], stochastic=True)
    found = descent_step(example, direction.gradient, 0.1)
    assert found.change == pytest.approx(-0.1 * gradient)
    assert found.row_loss[1] < found.row_loss[0]
    assert direction.values == pytest.approx([penalised(example, theta - rate * gradient) for rate in (0.01, 0.1)])


@pytest.mark.parametrize("seed", range(3))
def test_the_loss_curves_upwards_along_any_line(example, seed):
    losses = loss_along_line(example, seed).losses
    assert (np.diff(losses, 2) > 0).all()
    assert losses[len(losses) // 2] == pytest.approx(loss_table(example).mean)


def test_psi_moves_every_weight_and_no_probability(example):
    moved, pinned = shift_weights(example, 3.0, pin=False), shift_weights(example, 3.0, pin=True)
    assert moved.theta == pytest.approx(example.theta - 3)
    assert not pinned.theta[example.classes[0]].any()
    for found in (moved, pinned):
        assert found.largest_change < 1e-12
        assert found.probabilities == pytest.approx(softmax(example.theta @ example.row.x))


@pytest.mark.parametrize("classes", [2, 3, 8])
def test_a_pin_cures_every_zero_eigenvalue_and_a_penalty_all_but_one(points, example_of, classes):
    found = hessian_spectra(example_of(points(classes), step=5))
    assert [spectrum.zeros for spectrum in (found.plain, found.pinned, found.penalised, found.both)] == [7, 0, 1, 0]
    assert max(found.pinned.disagreement, found.both.disagreement) < 1e-9


def test_a_singular_hessian_is_refused_and_a_nearly_singular_one_gives_two_answers():
    gradient = np.array([1.0, 2.0])
    assert convexity._disagreement(np.array([[1.0, -1.0], [-1.0, 1.0]]), gradient) is None
    assert convexity._disagreement(np.array([[2.0, 1.0], [1.0, 3.0]]), gradient) < 1e-15
    rows = np.random.default_rng(0).normal(size=(7, 8))  # so rowsᵀ rows is singular but for rounding
    assert convexity._disagreement(rows.T @ rows, np.ones(8)) > 0.01


def test_a_cut_down_hessian_is_a_block_of_the_whole(monkeypatch, points, example_of):
    monkeypatch.setattr(convexity, "HESSIAN_SIDE", 9)
    example = example_of(points(3))
    X = design(example)
    P, columns = softmax(X @ example.theta.T, axis=1), [0, *example.data.ranking[:2] + 1]
    blocks = [np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) for p, x in zip(P, X[:, columns], strict=True)]
    assert hessian_spectra(example).plain.eigenvalues == pytest.approx(np.linalg.eigvalsh(np.mean(blocks, 0)), abs=1e-9)


@pytest.mark.parametrize("balanced", [False, True])
def test_lambda_is_validated_on_folds_of_the_training_rows_as_scikit_learn_would(points, example_of, balanced):
    run = points(3, balanced=balanced)
    data = example_of(run).data
    X, y, path = data.X.astype(float), data.train.y, decay_path(data, unwatched)
    weights = data.train.weights if balanced else np.ones(len(y))

    def peer(l2, rows):
        model = LogisticRegression(C=1 / (l2 * weights[rows].sum()), tol=1e-10, solver="newton-cholesky")
        return model.fit(X[rows], y[rows], weights[rows])

    for l2 in (1.0, 0.02, 1e-3):
        place, P, whole = path.l2s.index(l2), np.empty((len(y), 3)), peer(l2, slice(None))
        for fitting, held in fold_positions(data.train, 0):
            P[held] = peer(l2, fitting).predict_proba(X[held])
        assert path.validation_losses[place] == pytest.approx(log_loss(y, P, sample_weight=weights), rel=0.01)
        theta, test = path.full_theta(place, 6), run.holdout.objective(run.holdout.test)
        assert theta[:, 1:] == pytest.approx(whole.coef_, abs=2e-3)
        assert path.mean_probabilities[place] == pytest.approx(path.class_shares, abs=1e-4)
        tested = log_loss(test.y, whole.predict_proba(test.X), sample_weight=test.weights)
        assert loss_on_test_set(data, theta) == pytest.approx(tested, rel=1e-3)


def test_the_choice_of_lambda_never_looks_at_the_test_rows(example):
    blind = replace(example.data, holdout=replace(example.data.holdout, test=None))
    assert decay_path(blind, unwatched).best is not None


def test_two_classes_lie_on_the_sigmoid(example):
    found = two_classes(example, int(example.rivals[0]))
    first, second = softmax(example.theta @ example.row.x)[list(found.classes)]
    assert found.by_softmax[0] == pytest.approx(second / (first + second))
    assert found.by_softmax == pytest.approx(expit(found.logits))
    assert found.largest_gap < 1e-14
