"""Each code listing and the notebook is run, and must print the app's numbers."""

import io
import os
import re
from dataclasses import astuple, replace
from importlib.util import find_spec

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from softmax_core.synthetic import generate
from softmax_lab.progress import unwatched
from softmax_lab.tables import Table
from softmax_lab.teaching.formulas import notebook as notebooks
from softmax_lab.teaching.formulas.code_listings import LISTINGS, script
from softmax_lab.teaching.formulas.notebook import expected_numbers, notebook
from softmax_lab.teaching.formulas.reproduction import SPLIT_FILE, Reproduction, split_file
from softmax_lab.training.fitting import fit_choice
from softmax_lab.training.history import measure
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

RUNS = {
    "gradient descent": (3, {"start": "random", "seed": 4}),
    "momentum": (3, {"momentum": 0.9}),
    "stochastic": (3, {"optimiser": "stochastic", "steps": 150, "rate": 0.05, "seed": 2}),
    "weighted mini-batches with momentum": (4, {"optimiser": "mini-batch", "momentum": 0.5, "balanced": True}),
    "two classes, by Newton's method": (2, {"optimiser": "newton"}),
    "weighted, by L-BFGS": (3, {"optimiser": "lbfgs", "steps": 200, "balanced": True}),
    "raw powers": (3, {"degree": 2, "standardise": False, "rate": 0.003}),
    "no penalty": (2, {"l2": 0.0}),
    "automatic": (3, {"optimiser": "automatic"}),
    "text, stochastic": (None, {"optimiser": "stochastic", "steps": 50}),
    "text, automatic": (None, {"optimiser": "automatic"}),
}
AWKWARD = ['"""; raise SystemExit #', "![x](y) <b>bold</b>", "$\\frac{1$ {{l2}}\n=1+1"]


def numbers_in(output):
    return [tuple(map(float, found)) for found in re.findall(r"L = (\S+) +J = (\S+) +test accuracy = (\S+)", output)]


def assert_agree(found, expected, same_steps):
    loss, penalised_loss, accuracy = found
    assert penalised_loss == pytest.approx(expected.penalised_loss, abs=1e-4)
    # Solvers that agree on the minimum of J stop at slightly different weights, and so split it a little differently.
    assert loss == pytest.approx(expected.loss, abs=1e-4 if same_steps else 2e-3)
    assert accuracy == pytest.approx(expected.test_accuracy, abs=1e-4 if same_steps else 0.011)


def need_pytorch():
    if find_spec("torch") is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("This test needs PyTorch's CPU build.")


@pytest.fixture(scope="module", params=RUNS)
def run(request, points, messages):
    classes, options = RUNS[request.param]
    return points(classes, **options) if classes else messages(**options)


@pytest.mark.parametrize("library", LISTINGS)
def test_each_listing_prints_the_apps_numbers(run, library, tmp_path, monkeypatch, capsys):
    if library == "PyTorch":
        need_pytorch()
    reproduction, curves = Reproduction.of(run, unwatched), measure(run.holdout)
    assert astuple(reproduction.at_end)[:2] == pytest.approx(
        (curves.training_losses[-1], curves.penalised_losses[-1]), abs=1e-5
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / SPLIT_FILE).write_bytes(split_file(run))
    exec(script(reproduction.settings, LISTINGS[library](reproduction.settings)), {})
    (found,) = numbers_in(capsys.readouterr().out)
    assert_agree(found, expected_numbers(reproduction, library), run.spec.descends and library != "scikit-learn")


@pytest.mark.parametrize("library", LISTINGS)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_lassos_listings_take_its_weights_and_print_its_loss(classes, library, tmp_path, monkeypatch, capsys):
    if library == "PyTorch":
        need_pytorch()
    X, y = generate("overlapping", rows=200, classes=classes, noise=1, seed=0)
    table = Table.of("t", {"a": X[:, 0], "b": X[:, 1], "noise": np.random.default_rng(0).normal(size=200), "class": y})
    run = train(table, TrainingSpec.of("class", optimiser="lbfgs"))
    choice = replace(run.choice, l1_strength=0.5)
    model, fit = fit_choice(run.holdout.train, choice)
    run = replace(run, choice=choice, holdout=replace(run.holdout, model=model, fit=fit))
    reproduction = Reproduction.of(run, unwatched)
    monkeypatch.chdir(tmp_path)
    (tmp_path / SPLIT_FILE).write_bytes(split_file(run))
    exec(script(reproduction.settings, LISTINGS[library](reproduction.settings)), {})
    assert expected_numbers(reproduction, library) is reproduction.at_end
    assert_agree(*numbers_in(capsys.readouterr().out), reproduction.at_end, same_steps=True)


def test_the_notebook_runs_by_itself_and_users_text_is_only_data_in_it(tmp_path):
    need_pytorch()
    X, y = generate("overlapping", rows=200, classes=3, noise=1, seed=0)
    table = Table.of(AWKWARD[0], {AWKWARD[0]: X[:, 0], AWKWARD[1]: X[:, 1], "class": np.array(AWKWARD)[y].tolist()})
    run = train(table, TrainingSpec.of("class", optimiser="batch", steps=30))
    reproduction = Reproduction.of(run, unwatched)
    text = notebook(run, reproduction).decode()
    assert not any(part in text for part in ("SystemExit", "<b>", "frac", "=1+1"))
    document = nbformat.reads(text, as_version=4)
    nbformat.validate(document)
    NotebookClient(document, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    output = "".join(part.get("text", "") for cell in document.cells for part in cell.get("outputs", []))
    for library, found in zip(LISTINGS, numbers_in(output), strict=True):
        assert_agree(found, expected_numbers(reproduction, library), library != "scikit-learn")
    assert "after 10 iterations" in output
    with np.load(io.BytesIO(split_file(run))) as split:
        assert split["feature_names"].tolist() == AWKWARD[:2]
        assert tuple(split["class_names"]) == run.model.classes


def test_a_large_split_stays_out_of_the_notebook(points, monkeypatch):
    monkeypatch.setattr(notebooks, "MOST_EMBEDDED_NUMBERS", 1000)
    run = points(3)
    text = notebook(run, Reproduction.of(run, unwatched)).decode()
    assert "base64" not in text and SPLIT_FILE in text
