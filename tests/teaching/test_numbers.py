"""What the Train page shows, against the core's own functions and scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from softmax_core import scores
from softmax_lab import examples
from softmax_lab.evaluation.diagnostics import examine, safe_rate
from softmax_lab.reporting import landscape as ground
from softmax_lab.reporting.replay import moving_weights, readouts
from softmax_lab.reporting.surfaces import surfaces
from softmax_lab.teaching.landscape import movers, survey
from softmax_lab.teaching.race import race
from softmax_lab.teaching.scene import stage
from softmax_lab.training import history as histories
from softmax_lab.training.history import measure, sample
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.sources import Generator, generated

SPEC = TrainingSpec.of("species", optimiser="batch", steps=60, l2=0.01, start="random", balanced=True)


@pytest.fixture(scope="module")
def run():
    return train(examples.load("penguins"), SPEC)


@pytest.mark.parametrize("start", ["zero", "random"])
def test_each_steps_readout_is_the_cores(start):
    holdout = train(examples.load("penguins"), SPEC.updated(start=start)).holdout
    training, held = holdout.objective(holdout.train), holdout.objective(holdout.test)
    for shown, snapshot in zip(readouts(measure(holdout)), holdout.fit.history, strict=True):
        theta = snapshot.theta
        assert int(shown["Step"]) == snapshot.step
        expected = training.cross_entropy(theta), training.value(theta), held.cross_entropy(theta)
        assert [float(shown[name]) for name in ("L", "J", "Held-out L")] == pytest.approx(expected, rel=1e-3)
        assert shown["Held-out right"] == f"{np.mean(scores(theta, held.X).argmax(axis=1) == held.y):.1%}"


def test_the_moving_weights_are_each_steps_own(run):
    thetas = measure(run.holdout).thetas
    _, figure, frames = moving_weights(run.model, thetas)
    names = ["Intercept", *run.model.encoder.features]
    columns = [names.index(text.split(", ")[0]) for text, *_ in figure["data"][0]["hovertext"]]
    assert frames[:, 0] == pytest.approx(thetas[:, :, columns].transpose(0, 2, 1), rel=1e-6)


def test_the_surfaces_add_up_to_all(run):
    scene = stage(run, ("island", "body_mass_g"))
    traces = surfaces(scene, run.model.theta, run.model.classes, None)["data"]
    assert sum(trace["z"] for trace in traces if trace["type"] == "surface") == pytest.approx(100, abs=1e-3)


def test_a_slice_along_two_weights_is_the_loss_with_those_two_changed(run):
    first, second = movers(run.holdout)[:2]
    landscape, objective = survey(run.holdout, (first, second)), run.holdout.objective(run.holdout.train)
    for i, j in [(0, 0), (5, 30), (32, 11)]:
        theta = run.model.theta.copy()
        theta.flat[[first, second]] = landscape.across[i], landscape.up[j]
        assert landscape.heights[j, i] == pytest.approx(objective.value(theta), rel=1e-4)
    assert landscape.path == pytest.approx(np.array([s.theta.flat[[first, second]] for s in run.holdout.fit.history]))


@pytest.mark.parametrize("weights", [None, (1, 2)])
def test_the_path_is_drawn_at_its_real_height_and_meets_the_slice_at_its_end(run, weights):
    landscape, objective = survey(run.holdout, weights), run.holdout.objective(run.holdout.train)
    [path] = [trace for trace in ground.surface(landscape)["data"] if trace.get("name", "").startswith("Path")]
    assert path["z"] == pytest.approx([objective.value(s.theta) for s in run.holdout.fit.history], rel=1e-4)
    assert landscape.beneath[-1] == pytest.approx(landscape.real[-1])
    assert landscape.beneath[0] != pytest.approx(landscape.real[0], rel=1e-3)
    assert 0 < landscape.held < 1


def test_the_races_optimum_is_scikit_learns(run):
    objective = run.holdout.objective(run.holdout.train)
    peer = LogisticRegression(C=1 / (0.01 * len(objective.y)), class_weight="balanced", tol=1e-10, max_iter=2000)
    peer.fit(objective.X.astype(float), objective.y)
    result = race(run.holdout, 0.5)
    assert result.optimum == pytest.approx(objective.value(np.column_stack([peer.intercept_, peer.coef_])), rel=1e-6)
    assert len(result.lanes) == 6
    assert [lane.losses[0] for lane in result.lanes] == [objective.value(run.holdout.fit.history[0].theta)] * 6


@pytest.mark.parametrize("standardise", [True, False])
def test_the_safe_rate_is_the_bounds_and_lowers_the_loss_at_every_step(standardise):
    table, spec = examples.load("iris"), SPEC.updated(standardise=standardise, balanced=False, steps=19)
    holdout = train(table, spec).holdout
    X = np.column_stack([np.ones(len(holdout.train)), holdout.objective(holdout.train).X])
    safe = safe_rate(holdout)
    assert safe == pytest.approx(2 / (np.linalg.eigvalsh(X.T @ X / len(X))[-1] / 2 + 0.01), rel=1e-3)
    assert np.all(np.diff(measure(train(table, spec.updated(rate=0.99 * safe)).holdout).penalised) < 0)


@pytest.mark.parametrize("optimiser", ["automatic", "batch", "lbfgs", "newton"])
@pytest.mark.parametrize("name", ["blobs", "overlapping", "moons"])
def test_a_sound_run_raises_no_alarm(name, optimiser):
    source = generated(Generator(name, rows=1000))
    run = train(source.table, source.spec.updated(optimiser=optimiser))
    assert examine(run, measure(run.holdout)) is None


def test_a_sample_keeps_every_class_and_is_owned_up_to(monkeypatch):
    source = generated(Generator("imbalanced", rows=2000, classes=26))
    run = train(source.table, source.spec.updated(steps=3))
    assert len(set(sample(run.dataset, 30).y)) == 26
    assert len(set(sample(run.dataset, 30).rows.index)) == 30
    assert "a random 1,500 of the 2,000 rows" in stage(run, ("x1", "x2")).about
    assert not measure(run.holdout).sampled
    monkeypatch.setattr(histories, "MOST_ROWS", 100)
    assert (measure(run.holdout).sampled, measure(run.holdout).rows) == (True, 200)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_projection_of_two_or_three_classes_puts_every_point_in_its_region(classes):
    source = generated(Generator("overlapping", rows=1000, classes=classes, noise=3.0))
    assert "100% of the points lie in the region" in stage(train(source.table, source.spec.updated(degree=3)), ()).about
