"""The data that each section offers does show what its invitation claims."""

import numpy as np
import pytest

from softmax_lab.progress import unwatched
from softmax_lab.teaching.formulas.code_listings import (
    PUBLISHED_ACCURACY,
    scikit_learn_listing,
    script,
    ten_iterations_listing,
)
from softmax_lab.teaching.formulas.convexity import loss_along_line
from softmax_lab.teaching.formulas.descent_step import descent_step
from softmax_lab.teaching.formulas.loss import loss_table
from softmax_lab.teaching.formulas.reproduction import SPLIT_FILE, Reproduction, split_file
from softmax_lab.teaching.formulas.showcases import SHOWCASES
from softmax_lab.teaching.formulas.weight_decay import decay_path, loss_on_test_set
from softmax_lab.training.run import train
from softmax_lab.ui.links import from_link, to_link


@pytest.fixture
def showcase(example_of):
    def opened(section):
        query = SHOWCASES[section].query
        source = from_link(query)
        return example_of(train(source.table, source.spec), int(query["step"]) if "step" in query else None)

    return opened


@pytest.mark.parametrize("section", SHOWCASES)
def test_a_link_is_spelled_as_the_address_would_spell_it(section):
    query = SHOWCASES[section].query
    assert to_link(from_link(query)) == {
        name: value for name, value in query.items() if name not in ("step", "alpha", "library")
    }


def test_one_rows_arithmetic_fits_on_a_page(showcase):
    example = showcase(1)
    assert (example.pages, len(example.classes)) == (1, len(example.names))


def test_a_few_mistakes_make_up_most_of_the_loss(showcase):
    assert loss_table(showcase(2)).worst_share > 0.5


def test_the_gradient_is_steep_at_the_start(showcase):
    example = showcase(3)
    first, last = (np.abs(example.data.objective.gradient(t)).max() for t in (example.theta, example.data.model.theta))
    assert first > 20 * last


def test_one_large_step_lowers_the_loss_and_changes_many_predictions(showcase):
    example = showcase(4)
    step = descent_step(example, example.data.objective.gradient(example.theta), float(SHOWCASES[4].query["alpha"]))
    before, after = (np.argmax(example.data.X @ t[:, 1:].T + t[:, 0], axis=1) for t in (example.theta, step.theta))
    assert step.penalised_loss[1] < step.penalised_loss[0]
    assert np.mean(before != after) > 0.3


def test_the_weights_lie_at_the_bottom_of_every_bowl(showcase):
    example = showcase(5)
    for seed in range(10):
        losses = loss_along_line(example, seed).losses
        assert losses.argmin() == len(losses) // 2
        assert losses[[0, -1]].min() > 1.5 * losses.min()


def test_validation_finds_a_middling_lambda_that_does_far_better_on_the_test_set(showcase):
    data = showcase(6).data
    path = decay_path(data, unwatched)
    assert 3 < path.best < len(path.l2s) - 4
    assert path.validation_losses[[0, -1]].min() > 1.3 * path.validation_losses[path.best]
    cured = loss_on_test_set(data, path.full_theta(path.best, data.model.encoder.width))
    assert cured < 0.7 * loss_on_test_set(data, data.model.theta)


def test_the_two_classes_overlap_enough_to_fill_the_sigmoid(showcase):
    example = showcase(7)
    assert len(example.names) == 2
    assert np.mean(loss_table(example).losses > 0.2) > 0.1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_ten_iterations_of_scikit_learn_fall_short_on_the_classic_blobs(tmp_path, monkeypatch):
    source = from_link(SHOWCASES[9].query)
    run = train(source.table, source.spec)
    reproduction, names = Reproduction.of(run, unwatched), {}
    monkeypatch.chdir(tmp_path)
    (tmp_path / SPLIT_FILE).write_bytes(split_file(run))
    settings = reproduction.settings
    exec(script(settings, f"{scikit_learn_listing(settings)}\n{ten_iterations_listing()}"), names)
    ours = reproduction.at_end.test_accuracy
    assert ours == pytest.approx(PUBLISHED_ACCURACY["gradient descent"], abs=0.002)
    assert names["hurried"].score(names["X_test"], names["y_test"]) < ours <= names["accuracy"]
