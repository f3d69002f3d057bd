"""What the Train page shows, against the core's own functions and scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from softmax_core import scores
from softmax_lab import examples
from softmax_lab.reporting import loss_surface as figures
from softmax_lab.reporting.probabilities import surfaces
from softmax_lab.reporting.replay import moving_weights, readouts
from softmax_lab.teaching.loss_surface import loss_surface, most_moved_weights
from softmax_lab.teaching.race import race
from softmax_lab.teaching.scene import build_scene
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
    training, test = holdout.objective(holdout.train), holdout.objective(holdout.test)
    for shown, snapshot in zip(readouts(measure(holdout)), holdout.fit.history, strict=True):
        theta = snapshot.theta
        assert int(shown["Step"]) == snapshot.step
        expected = training.cross_entropy(theta), training.value(theta), test.cross_entropy(theta)
        assert [float(shown[name]) for name in ("Loss L", "J", "Test loss")] == pytest.approx(expected, rel=1e-3)
        assert shown["Test accuracy"] == f"{np.mean(scores(theta, test.X).argmax(axis=1) == test.y):.1%}"


def test_the_moving_weights_are_each_steps_own_with_a_row_for_each_class(run):
    thetas = measure(run.holdout).thetas
    _, figure, frames = moving_weights(run.model, thetas)
    names = ["intercept", *run.model.encoder.feature_names]
    columns = [names.index(text.partition(", ")[2]) for text in figure["data"][0]["hovertext"][0]]
    assert frames[:, 0] == pytest.approx(thetas[:, :, columns], rel=1e-6)


def test_the_surfaces_add_up_to_all(run):
    scene = build_scene(run, ("island", "body_mass_g"))
    traces = surfaces(scene, run.model.theta, run.model.classes, None)["data"]
    assert sum(trace["z"] for trace in traces if trace["type"] == "surface") == pytest.approx(100, abs=1e-3)


def test_a_slice_along_two_weights_is_the_loss_with_those_two_changed(run):
    first, second = most_moved_weights(run.holdout)[:2]
    surface, objective = loss_surface(run.holdout, (first, second)), run.holdout.objective(run.holdout.train)
    for i, j in [(0, 0), (5, 30), (32, 11)]:
        theta = run.model.theta.copy()
        theta.flat[[first, second]] = surface.across[i], surface.up[j]
        assert surface.heights[j, i] == pytest.approx(objective.value(theta), rel=1e-4)
    assert surface.path == pytest.approx(np.array([s.theta.flat[[first, second]] for s in run.holdout.fit.history]))


@pytest.mark.parametrize("weights", [None, (1, 2)])
def test_the_path_is_drawn_at_its_real_height_and_meets_the_slice_at_its_end(run, weights):
    surface, objective = loss_surface(run.holdout, weights), run.holdout.objective(run.holdout.train)
    [path] = [trace for trace in figures.surface(surface)["data"] if trace.get("name", "").startswith("Path")]
    assert path["z"] == pytest.approx([objective.value(s.theta) for s in run.holdout.fit.history], rel=1e-4)
    assert surface.projected_losses[-1] == pytest.approx(surface.path_losses[-1])
    assert surface.projected_losses[0] != pytest.approx(surface.path_losses[0], rel=1e-3)
    assert 0 < surface.share_in_slice < 1


def test_the_races_minimum_is_scikit_learns(run):
    objective = run.holdout.objective(run.holdout.train)
    peer = LogisticRegression(C=1 / (0.01 * len(objective.y)), class_weight="balanced", tol=1e-10, max_iter=2000)
    peer.fit(objective.X.astype(float), objective.y)
    result = race(run.holdout, 0.5)
    assert result.minimum == pytest.approx(objective.value(np.column_stack([peer.intercept_, peer.coef_])), rel=1e-6)
    assert len(result.curves) == 6
    assert [curve.losses[0] for curve in result.curves] == [objective.value(run.holdout.fit.history[0].theta)] * 6


def test_a_sample_keeps_every_class_and_is_owned_up_to(monkeypatch):
    source = generated(Generator("imbalanced", rows=2000, classes=26))
    run = train(source.table, source.spec.updated(steps=3))
    assert len(set(sample(run.dataset, 30).y)) == 26
    assert len(set(sample(run.dataset, 30).rows.index)) == 30
    assert "a random 1,500 of the 2,000 rows" in build_scene(run, ("x1", "x2")).caption
    assert not measure(run.holdout).sampled
    monkeypatch.setattr(histories, "MOST_ROWS", 100)
    assert (measure(run.holdout).sampled, measure(run.holdout).rows) == (True, 200)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_projection_of_two_or_three_classes_puts_every_point_in_its_region(classes):
    source = generated(Generator("overlapping", rows=1000, classes=classes, noise=3.0))
    assert (
        "100% of the points lie in the region"
        in build_scene(train(source.table, source.spec.updated(degree=3)), ()).caption
    )
