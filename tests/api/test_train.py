import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.metrics import log_loss

import softmax_lab
from softmax_lab.cli import main


def customers(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"u": rng.normal(size=rows).round(3), "v": rng.normal(size=rows).round(3)})
    frame["plan"] = rng.choice(["basic", "plus"], rows)
    frame["y"] = np.where(2 * frame.u + (frame.plan == "plus") + rng.logistic(size=rows) > 0, "<b>yes</b>", "no")
    return frame


@pytest.fixture(scope="module")
def result():
    return softmax_lab.train(customers(1100), target="y", max_columns=2, seed=3)


def test_a_frame_a_path_and_the_command_give_one_result(result, tmp_path, capsys):
    customers(1100).to_csv(path := tmp_path / "customers.csv", index=False)
    assert softmax_lab.train(path, target="y", max_columns=2, seed=3).to_dict() == result.to_dict()
    assert main(["train", str(path), "--target", "y", "--max-columns", "2", "--seed", "3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(result.to_dict()))
    assert result.columns == ["u", "plan"]


def test_the_saved_model_records_how_it_was_made(result, tmp_path):
    result.save(tmp_path / "model.json")
    made = softmax_lab.load_model(tmp_path / "model.json").provenance
    assert (made.options["max_columns"], made.options["seed"], made.release) == (2, 3, softmax_lab.__version__)
    assert made.data == softmax_lab.train(customers(1100), "y", shape="plain").model.provenance.data
    assert made.data != softmax_lab.train(customers(1100, seed=1), "y", shape="plain").model.provenance.data


def test_a_notebook_gets_escaped_html_and_plotly_figures(result):
    page = result._repr_html_()
    assert f"{result.model.estimate.accuracy:.1%}" in page
    assert "&lt;b&gt;yes" in page
    assert "<b>yes" not in page
    assert {"confusion", "calibration", "validation", "paths", "columns", "stability"} <= set(result.figures)
    assert all(isinstance(figure, go.Figure) and figure.data for figure in result.figures.values())


def test_a_test_table_is_scored_by_a_model_of_every_training_row():
    test = customers(300, seed=1)
    result = softmax_lab.train(customers(400), "y", test=test[["y", "plan", "v", "u"]], shape="plain")
    scored = softmax_lab.score(result.model, test)
    estimate = result.model.estimate
    assert (result.model.rows, estimate.rows) == (400, 300)
    assert estimate.accuracy == pytest.approx(np.mean(scored.prediction == test.y))
    assert estimate.log_loss == pytest.approx(log_loss(test.y == "no", scored["p(no)"]), abs=1e-5)


def test_test_rows_that_the_score_leaves_out_are_named():
    test = customers(100, seed=1)
    test.loc[:2, "y"] = ["maybe", None, "NO"]
    with pytest.warns(UserWarning, match="leaves out"):
        result = softmax_lab.train(customers(200), "y", test=test, shape="plain")
    assert result.model.estimate.rows == 98
    assert "no label (line 3)" in result.notices[-2]
    assert "“maybe” (line 2)" in result.notices[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_columns": 0}, "max_columns"),
        ({"shape": "round"}, "shape"),
        ({"l2": "much"}, "l2"),
        ({"ignore": "w"}, "“w”"),
        ({"test": customers(9).drop(columns="y")}, "no column “y”"),
        ({"test": customers(9).drop(columns="u")}, "“u”"),
        ({"test": [1, 2]}, "DataFrame"),
    ],
)
def test_unusable_options_name_their_cause(options, cause):
    with pytest.raises(softmax_lab.InputError, match=cause):
        softmax_lab.train(customers(60), "y", **{"shape": "plain"} | options)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="max_colums"):
        softmax_lab.train(customers(60), "y", max_colums=2)


def test_costs_and_a_target_accuracy_reach_the_saved_model(tmp_path, capsys):
    frame, classes = customers(1100), ["no", "<b>yes</b>"]
    costs = pd.DataFrame([[0, 1], [5, 0]], classes, classes)
    result = softmax_lab.train(frame, "y", shape="plain", costs=costs, target_accuracy=0.9)
    frame.to_csv(tmp_path / "t.csv", index=False)
    costs.to_csv(tmp_path / "costs.csv")
    words = ["--shape", "plain", "--costs", str(tmp_path / "costs.csv"), "--target-accuracy", "90%"]
    assert main(["train", str(tmp_path / "t.csv"), "--target", "y", *words, "-o", str(tmp_path / "m.json")]) == 0
    saved = softmax_lab.load_model(tmp_path / "m.json")
    assert saved.decision == result.model.decision
    assert (saved.decision.costs, saved.provenance.options["target_accuracy"]) == (((0, 5), (1, 0)), 0.9)
    assert "least expected cost" in capsys.readouterr().out
