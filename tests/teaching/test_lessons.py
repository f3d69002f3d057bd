"""Each preset and lesson shows what its words say."""

from dataclasses import replace

import numpy as np
import pytest

from softmax_core import Stop
from softmax_lab.evaluation import check, evaluate
from softmax_lab.evaluation.diagnostics import examine, overshoot
from softmax_lab.teaching.race import race
from softmax_lab.teaching.scene import by_weight
from softmax_lab.training.history import measure
from softmax_lab.training.run import train
from softmax_lab.ui.links import from_link
from softmax_lab.ui.train.lessons import BLOBS, DIGITS, LESSONS, PRESETS


def play(title, **changes):
    source = from_link(next(lesson for lesson in (*PRESETS, *LESSONS) if lesson.title == title).query)
    run = train(source.table, source.spec.updated(**changes))
    history = measure(run.holdout)
    return run, history, examine(run, history)


def rises(history):
    return int(np.sum(np.diff(history.penalised) > 1e-4))


@pytest.mark.parametrize("lesson", [*PRESETS, *LESSONS], ids=lambda lesson: lesson.title)
def test_a_lesson_is_recognised_by_its_settings_alone(lesson):
    source = from_link(lesson.query)
    assert [other for other in (*PRESETS, *LESSONS) if other.matches(source)] == [lesson]
    assert not lesson.matches(replace(source, spec=source.spec.updated(steps=3)))


@pytest.mark.parametrize("seed", range(10))
def test_the_blob_preset_scores_well_from_any_start(seed):
    run, _, _ = play(BLOBS.title, seed=seed)
    assert run.tested.rows.index.tolist() == list(range(1250))
    assert run.estimate.accuracy >= 0.993


def test_the_digit_preset_scores_as_published():
    run, _, _ = play(DIGITS.title)
    assert (run.holdout.fit.steps, run.holdout.objective(run.tested).X.max()) == (100_000, 255)
    assert run.estimate.accuracy == pytest.approx(0.87, abs=0.02)


def test_a_step_too_large_oscillates_until_the_remedy():
    _, history, finding = play("Step too large")
    assert finding.title == "The loss oscillates"
    assert rises(history) > 10
    _, history, finding = play("Step too large", **finding.remedy.changes)
    assert (rises(history), finding) == (0, None)


def test_divergence_flips_and_doubles_the_weights():
    run, history, finding = play("Divergence")
    assert run.stop is Stop.DIVERGED
    assert "1 − αλ = −2" in finding.detail
    assert history.thetas[-1, :, 1:] == pytest.approx(-2 * history.thetas[-2, :, 1:], rel=0.01)
    assert play("Divergence", **finding.remedy.changes)[0].estimate.accuracy > 0.8


def test_overfitting_learns_every_training_row_and_the_penalty_mends_it():
    _, history, finding = play("Overfitting")
    assert finding.title == "The model is overfitting"
    assert history.loss[-1] < 0.01 < 2 < history.held_loss[-1]
    assert play("Overfitting", **finding.remedy.changes)[1].held_loss[-1] < 0.5


def test_no_rate_suits_unscaled_columns():
    run, history, finding = play("Why scaling matters")
    assert "“proline”" in finding.detail
    assert by_weight(run)[0] == "proline"  # its weights are not the largest, but its range is
    assert rises(history) == 0
    assert run.estimate.accuracy < 0.75
    assert rises(play("Why scaling matters", rate=1e-4)[1]) > 10
    assert play("Why scaling matters", **finding.remedy.changes)[0].estimate.accuracy > 0.95


def test_rings_need_degree_two():
    assert play("Straight borders fail")[0].estimate.accuracy < 0.5
    assert play("Straight borders fail", degree=2)[0].estimate.accuracy > 0.95


def test_the_penalty_changes_confidence_far_more_than_accuracy():
    strong, weak = play("The penalty and confidence")[0], play("The penalty and confidence", l2=1e-4)[0]
    assert strong.probabilities.max(axis=1).mean() < 0.55 < 0.8 < weak.probabilities.max(axis=1).mean()
    assert strong.estimate.accuracy == pytest.approx(weak.estimate.accuracy, abs=0.02)


def test_momentum_overshoots_where_plain_descent_does_not():
    run, history, fault = play("Momentum")
    assert fault is None
    assert "keeps 90%" in overshoot(run, history)
    assert not overshoot(*play("Momentum", momentum=0.0)[:2])
    assert rises(play("Momentum", momentum=0.0)[1]) == 0


def test_the_race_is_run_as_told():
    run = play("A race of optimisers")[0]
    result = race(run.holdout, run.spec.fit.rate)
    batch, _, stochastic, _, _, newton = result.lanes
    start, optimum = batch.losses[0], result.optimum
    assert stochastic.losses[stochastic.passes < 1][-1] - optimum < 0.2 * (start - optimum)
    assert stochastic.losses[-10:].mean() > 1.02 * optimum
    needed = [min(lane.passes[lane.losses < 1.0001 * optimum], default=np.inf) for lane in result.lanes]
    assert result.lanes[np.argmin(needed)] is newton


@pytest.mark.parametrize("title", ["Step too large", "Divergence", "Overfitting", "Why scaling matters"])
def test_the_checks_give_the_same_diagnosis_and_remedy(title):
    run, _, finding = play(title)
    assert check(evaluate(run), invented=True)[0] == finding
