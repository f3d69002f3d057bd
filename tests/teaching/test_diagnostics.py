"""Each fault of a fit is named, and its remedy gives a run that works."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.evaluation import check, evaluate
from softmax_lab.evaluation.diagnostics import examine, safe_rate
from softmax_lab.training.history import measure
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.links import from_link

BLOBS = "data=blobs&steps=1000&l2=0.01&start=random&standardise=0&test_first=1"
OVERLAPPING = "data=overlapping&data_rows=500&data_classes=3"
MOONS = "data=moons&data_rows=100&data_classes=2&data_noise=3&test_share=0.5"


def run_of(link, **changes):
    source = from_link(dict(parse_qsl(link)))
    return train(source.table, source.spec.updated(**changes))


def fault_of(run):
    return examine(run, measure(run.holdout))


@pytest.mark.parametrize(
    ("link", "title"),
    [
        (f"{BLOBS}&rate=100", "The loss oscillates"),
        (f"{BLOBS}&rate=1e-7", "The fit stopped short"),
        (f"{BLOBS}&rate=20&momentum=0.99", "The loss oscillates"),
        (f"{OVERLAPPING}&rate=30&steps=50", "The loss oscillates"),
        (f"{OVERLAPPING}&rate=30&steps=20&l2=0.1", "The run diverged"),
        (f"{OVERLAPPING}&rate=100&steps=2&l2=0.1", "The run diverged"),
        (f"{OVERLAPPING}&rate=0.001&steps=5", "The fit stopped short"),
        (f"{OVERLAPPING}&optimiser=stochastic&rate=50", "The loss jitters"),
        (f"{OVERLAPPING}&optimiser=mini-batch&batch_size=2&rate=5&steps=1000", "The loss jitters"),
        ("data=spirals&data_rows=500&optimiser=lbfgs&degree=5&l2=1e-4&steps=2", "The fit stopped short"),
        ("data=wine&optimiser=batch&rate=5e-06&standardise=0", "The columns' scales differ widely"),
        (f"{MOONS}&optimiser=lbfgs&l2=1e-08&degree=8", "The model is overfitting"),
    ],
)
def test_one_press_of_the_remedy_gives_a_sound_run(link, title):
    fault = fault_of(run_of(link))
    assert fault.title == title
    assert fault_of(run_of(link, **fault.remedy.changes)) is None


def test_the_checks_give_the_same_diagnosis_and_remedy():
    run = run_of(f"{OVERLAPPING}&rate=30&steps=50")
    assert fault_of(run) in check(evaluate(run), invented=True)


@pytest.mark.parametrize("optimiser", ["automatic", "batch", "lbfgs", "newton"])
@pytest.mark.parametrize(
    "data", ["blobs&data_rows=1000", "overlapping&data_rows=1000", "moons&data_rows=1000", "bills"]
)
def test_a_sound_run_raises_no_alarm(data, optimiser):
    assert fault_of(run_of(f"data={data}", optimiser=optimiser)) is None


@pytest.mark.parametrize("standardise", [True, False])
def test_the_safe_rate_is_the_bounds_and_lowers_the_loss_at_every_step(standardise):
    table = examples.load("iris")
    spec = TrainingSpec.of("species", optimiser="batch", steps=19, l2=0.01, start="random", standardise=standardise)
    holdout = train(table, spec).holdout
    X = np.column_stack([np.ones(len(holdout.train)), holdout.objective(holdout.train).X])
    safe = safe_rate(holdout)
    assert safe == pytest.approx(2 / (np.linalg.eigvalsh(X.T @ X / len(X))[-1] / 2 + 0.01), rel=1e-3)
    assert np.all(np.diff(measure(train(table, spec.updated(rate=0.99 * safe)).holdout).penalised_losses) < 0)
