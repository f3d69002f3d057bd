"""Each lesson shows what its words say. The tests of the hands-on panels' own arithmetic are browser tests."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy.optimize import minimize

from softmax_core import Stop, cross_entropy, reference, softmax
from softmax_lab.evaluation.diagnostics import examine, overshoot
from softmax_lab.evaluation.findings import Check
from softmax_lab.models.weights import as_pictures
from softmax_lab.teaching import hands_on, penalties
from softmax_lab.teaching.course import LESSONS
from softmax_lab.teaching.formulas.lesson_data import LessonData
from softmax_lab.teaching.formulas.weight_decay import decay_path
from softmax_lab.teaching.loss_surface import loss_surface
from softmax_lab.teaching.race import race
from softmax_lab.training.history import History, measure
from softmax_lab.training.run import Run, train
from softmax_lab.ui.learn.lessons import has_settings_of
from softmax_lab.ui.links import OPTION_CHOICES, from_link


class Played(NamedTuple):
    run: Run
    history: History

    @property
    def accuracy(self) -> float:
        return self.run.estimate.accuracy

    @property
    def fault(self) -> Check | None:
        return examine(self.run, self.history)

    @property
    def rises(self) -> int:
        return int(np.sum(np.diff(self.history.penalised_losses) > 1e-4))


@cache
def play(slug, **changes):
    """The lesson's run, after changes that its own controls allow."""
    assert all(name in LESSONS[slug].controls and value in OPTION_CHOICES[name] for name, value in changes.items())
    source = from_link(LESSONS[slug].query)
    run = train(source.table, source.spec.updated(**changes))
    return Played(run, measure(run.holdout))


def descend(theta, steps):
    penguins = hands_on.twelve_penguins()
    Y = reference.one_hot(penguins.y, 3)
    theta = reference.gradient_descent(np.array(theta), penguins.X, Y, 0, hands_on.ARROWS_RATE, steps)
    return theta, reference.loss(theta, penguins.X, Y, 0), np.sum(reference.predict(theta, penguins.X) == penguins.y)


@pytest.mark.parametrize("slug", [slug for slug, lesson in LESSONS.items() if lesson.link])
def test_a_lessons_link_opens_its_own_settings(slug):
    assert has_settings_of(LESSONS[slug], from_link(LESSONS[slug].query))
    assert not has_settings_of(LESSONS[slug], from_link(LESSONS[slug].query | {"steps": "3"}))


def test_raising_one_logit_lowers_the_other_probabilities():
    before, after = softmax(np.add(hands_on.FIRST_LOGITS, [[0, 0, 0], [1, 0, 0]]))
    assert after[0] > before[0] and (after[1:] < before[1:]).all()


def test_a_tenth_of_the_probability_doubles_the_loss():
    logits = np.log([[0.1, 0.45, 0.45], [0.01, 0.495, 0.495]])
    assert np.ptp(logits, axis=1).max() < 6  # within the panel's range
    assert cross_entropy(logits, np.zeros(2, int)) == pytest.approx([2.3, 4.6], abs=0.01)


def test_arrows_towards_their_own_penguins_reach_the_goal():
    penguins = hands_on.twelve_penguins()
    centres = np.array([penguins.X[penguins.y == label].mean(axis=0) for label in range(3)])
    _, loss, correct = descend(2 * centres / np.linalg.norm(centres, axis=1, keepdims=True), 0)
    assert correct == 12 and loss < hands_on.ARROWS_GOAL
    assert descend(hands_on.FIRST_ARROWS, 0)[2] <= 2


def test_descent_lengthens_the_arrows_once_all_are_correct():
    (early, early_loss, correct), (late, late_loss, _) = (descend(hands_on.FIRST_ARROWS, steps) for steps in (15, 80))
    assert correct == 12 and late_loss < min(early_loss, hands_on.ARROWS_GOAL)
    assert (np.linalg.norm(late, axis=1) > np.linalg.norm(early, axis=1)).all()


def test_the_test_loss_falls_with_the_training_loss_but_not_to_zero():
    history = play("test-set").history
    assert history.test_accuracies[[0, -1]] == pytest.approx([0.06, 0.95], abs=0.015)
    assert (np.diff(history.test_losses) < 0).all()
    assert history.test_losses[-1] == pytest.approx(history.training_losses[-1], abs=0.05)
    assert history.test_losses[-1] > 0.1


def test_both_starts_end_at_the_bottom_of_one_bowl():
    random, zero = play("bowl"), play("bowl", start="zero")
    assert random.history.penalised_losses[0] > 1.3 * zero.history.penalised_losses[0]
    assert random.history.penalised_losses[-1] == pytest.approx(zero.history.penalised_losses[-1], abs=2e-4)
    query = LESSONS["bowl"].query
    for each in (random, zero):
        heights = loss_surface(each.run.holdout, (int(query["weight_across"]), int(query["weight_up"]))).heights
        assert min(heights[[0, -1]].min(), heights[:, [0, -1]].min()) > 1.01 * heights.min()


def test_a_larger_learning_rate_is_faster_until_it_oscillates():
    slow, fast, wild = (play("learning-rate", rate=rate) for rate in (0.2, 3.0, 30.0))
    bottom = fast.history.penalised_losses[-1]
    assert fast.history.penalised_losses[5] < 1.05 * bottom < slow.history.penalised_losses[-1]
    assert (slow.rises, fast.rises) == (0, 0)
    assert wild.rises > 10 and wild.fault.title == "The loss oscillates"


def test_no_learning_rate_suits_unscaled_columns():
    assert "“proline”" in play("scaling").fault.detail and "1680" in play("scaling").run.table["proline"].cells()
    assert max(play("scaling", rate=rate).accuracy for rate in OPTION_CHOICES["rate"]) < 0.8
    assert play("scaling", rate=1e-4).rises > 10
    assert play("scaling", rate=0.5, standardise=True).accuracy > 0.95


def test_rings_need_degree_two():
    assert play("features").accuracy < 0.5 < 0.95 < play("features", degree=2).accuracy


def test_degree_eight_learns_the_training_set_and_the_test_loss_soars():
    line, bent = play("overfitting"), play("overfitting", degree=8)
    assert len(bent.run.holdout.train) == 50
    assert bent.history.training_losses[-1] < 0.01
    assert bent.history.test_losses[-1] > 10 * line.history.test_losses[-1]
    assert (line.fault, bent.fault.title) == (None, "The model is overfitting")


def test_weight_decay_raises_the_training_loss_and_first_lowers_the_test_loss():
    histories = [play("weight-decay", l2=l2).history for l2 in (1e-8, 1e-4, 0.03, 10.0)]
    assert (np.diff([history.training_losses[-1] for history in histories]) > 0).all()
    none, little, enough, much = (history.test_losses[-1] for history in histories)
    assert none > 5 * little and min(little, much) > 1.5 * enough


def test_validation_finds_a_middling_penalty_that_suits_the_test_set_too():
    path = decay_path(LessonData.of(play("validation").run.holdout), lambda *_: None)
    assert path.l2s[path.training_losses.argmin()] == min(path.l2s)
    best = path.l2s[path.validation_losses.argmin()]
    assert 1e-4 < best < 1
    nearest = min(OPTION_CHOICES["l2"], key=lambda l2: abs(l2 - best))
    assert play("validation", l2=nearest).run.estimate.log_loss < 0.25 * play("validation").run.estimate.log_loss


def test_ink_in_the_middle_counts_against_a_zero_and_for_a_one():
    zero, one, *_ = as_pictures(play("templates").run.model)
    assert (zero[12:16, 13:16] < 0).all() and (one[12:16, 13:16] > 0).all()


def test_weight_decay_smooths_the_templates_and_reads_more_test_digits():
    without, some, much = (play("digit-decay", l2=l2) for l2 in (0.0, 0.01, 1.0))
    assert (without.history.training_accuracy, len(without.run.holdout.train)) == (1, 2500)
    assert some.history.training_accuracy < 1
    assert (without.accuracy, some.accuracy) == pytest.approx((0.88, 0.90), abs=0.01)
    assert much.accuracy < without.accuracy

    def roughness(played):
        templates = as_pictures(played.run.model)
        return np.diff(templates).std() / templates.std()

    assert roughness(without) > 1.3 * roughness(some)


def test_the_penalty_changes_confidence_far_more_than_accuracy():
    strong, weak = play("confidence"), play("confidence", l2=1e-4)
    assert strong.run.probabilities.max(axis=1).mean() < 0.55 < 0.8 < weak.run.probabilities.max(axis=1).mean()
    assert strong.accuracy == pytest.approx(weak.accuracy, abs=0.02)


def test_divergence_flips_and_doubles_the_weights():
    wild = play("divergence", rate=30.0)
    assert (play("divergence").fault, wild.run.stop) == (None, Stop.DIVERGED)
    assert "1 − αλ = −2" in wild.fault.detail
    assert wild.history.thetas[-1, :, 1:] == pytest.approx(-2 * wild.history.thetas[-2, :, 1:], rel=0.01)


def test_some_momentum_is_faster_and_much_overshoots():
    none, some, much = (play("momentum", momentum=momentum) for momentum in (0.0, 0.5, 0.9))
    assert (some.history.penalised_losses[2:10] < none.history.penalised_losses[2:10]).all()
    assert (none.rises, overshoot(*none)) == (0, "")
    assert much.fault is None and "keeps 90%" in overshoot(*much)


def test_stochastic_descent_starts_fastest_and_jitters_and_newton_needs_the_fewest_epochs():
    holdout = play("race").run.holdout
    result = race(holdout, 0.2)
    batch, _, stochastic, _, _, newton = result.curves
    start, minimum = batch.losses[0], result.minimum
    assert stochastic.losses[stochastic.epochs < 1][-1] - minimum < 0.2 * (start - minimum)
    gentle = race(holdout, 0.02).curves[2]
    jitter, calmer = (curve.losses[-10:].mean() - minimum for curve in (stochastic, gentle))
    assert gentle.losses[15] > stochastic.losses[15]
    assert jitter > 0.02 * minimum and calmer < jitter / 3
    needed = [min(curve.epochs[curve.losses < 1.0001 * minimum], default=np.inf) for curve in result.curves]
    assert result.curves[np.argmin(needed)] is newton


def test_only_the_diamond_sets_a_weight_to_zero():
    fits = penalties.penalty_geometry().fits
    diamond, circle = (np.array([fit.weights for fit in fits[name]]) for name in ("l1", "l2"))
    assert (diamond[:10, 1] == 0).all() and (diamond[-10:, 1] > 0).all()
    assert (circle > 0.02).all()


@pytest.mark.parametrize(("name", "order"), [("l1", 1), ("l2", 2)])
@pytest.mark.parametrize("place", [5, 30])
def test_each_fit_is_the_lowest_loss_within_its_budget_and_lies_on_its_contour(name, order, place):
    problem, fit = penalties.two_weight_problem(), penalties.penalty_geometry().fits[name][place]

    def loss(weights):
        return np.logaddexp(0, (1 - 2 * problem.y) * (problem.X @ weights)).mean()

    within = {"type": "ineq", "fun": lambda weights: penalties.BUDGETS[place] - np.linalg.norm(weights, order)}
    best = minimize(loss, [0.1, 0.1], bounds=[(0, 5)] * 2, constraints=within, tol=1e-10)
    assert fit.weights == pytest.approx(best.x, abs=0.005)
    assert [loss(weights) for weights in fit.contour[::8]] == pytest.approx([best.fun] * 12, abs=0.002)
    assert np.linalg.norm(fit.region, order, axis=1) == pytest.approx(penalties.BUDGETS[place])


def test_six_columns_chosen_by_the_lasso_still_tell_the_wines_apart():
    paths = penalties.penalised_fits(play("selection").run.holdout)
    assert all(fit.sizes.all() for fit in paths["l2"])
    six = [fit.test_accuracy for fit in paths["l1"] if np.count_nonzero(fit.sizes) == 6]
    assert six and min(six) > 0.88


def test_the_classic_blobs_score_alike_from_any_start():
    plays = [play("classic-blobs", seed=seed) for seed in range(10)]
    assert plays[0].run.tested.rows.index.tolist() == list(range(1250))
    assert [each.accuracy for each in plays] == pytest.approx([0.9952] * 10, abs=0.0025)


def test_the_classic_digits_score_as_published_and_need_their_tiny_learning_rate():
    classic, hasty = play("classic-digits"), play("classic-digits", rate=1e-3)
    assert (classic.run.holdout.fit.steps, classic.run.holdout.objective(classic.run.tested).X.max()) == (100_000, 255)
    assert classic.accuracy == pytest.approx(0.87, abs=0.02)
    assert hasty.run.estimate.log_loss > 5 * classic.run.estimate.log_loss
