import datetime
import html
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import softmax_lab
from softmax_lab.io import read
from softmax_lab.models.storage import to_json
from softmax_lab.prediction.scored import with_threshold
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.predict import model_choice
from softmax_lab.ui.predict.state import PredictState
from softmax_lab.ui.sources import Source, example
from softmax_lab.ui.text import literal

QUICK = {"shape": "plain", "choose_l2": False}


def as_source(frame, target):
    return Source("upload", read(frame.to_csv(index=False).encode(), "own.csv"), TrainingSpec.of(target, **QUICK))


@pytest.fixture(scope="module")
def penguins():
    source = example("penguins")
    return replace(source, spec=source.spec.updated(**QUICK))


@pytest.fixture(scope="module")
def model(penguins):
    return train(penguins.table, penguins.spec).model


@pytest.fixture
def birds(penguins):
    return penguins.table.to_frame()[5::20].drop(columns="species")


def said(app):
    assert not app.exception
    texts = [element.proto.body for element in app.get("html")] + [element.value for element in app.markdown]
    return html.unescape(" ".join(texts))


def upload(app, label, name, data):
    next(box for box in app.file_uploader if box.label.startswith(label)).upload(name, data).run()


def test_the_page_scores_a_file_as_python_does(open_page, penguins, model, birds):
    app = open_page("predict", penguins)
    assert "Scored 344 rows" in said(app) and "flatters" in said(app)
    upload(app, "Rows", "birds.csv", birds.to_csv(index=False, sep=";").encode())
    app.select_slider(key="review_below").set_value(0.99).run()
    expected, shown = softmax_lab.score(model, birds, 0.99), app.dataframe[0].value
    assert "Scored 17 rows" in said(app) and "flatters" not in said(app)
    assert (
        shown.iloc[:, [1, 5, 6]].to_numpy().tolist() == expected[["prediction", "notes", "reasons"]].to_numpy().tolist()
    )
    np.testing.assert_allclose(shown.iloc[:, 2:5] / 100, expected.filter(like="p("))


def test_a_file_that_lacks_a_column_shows_no_earlier_result_and_loses_none(open_page, penguins, birds):
    app = open_page("predict", penguins)
    upload(app, "Rows", "good.csv", birds.to_csv(index=False).encode())
    upload(app, "Rows", "birds.csv", birds.drop(columns="island").to_csv(index=False).encode())
    assert "“birds.csv” was not scored" in said(app) and "“island”" in app.warning[0].value
    assert "Download CSV" not in [button.label for button in app.get("link_button")]
    next(button for button in app.button if "Go back" in button.label).click().run()
    assert f"Scored {len(birds)} rows" in said(app) and "good.csv" in said(app)


def test_the_way_a_file_is_read_can_be_changed(open_page, penguins, birds):
    app = open_page("predict", penguins)
    upload(app, "Rows", "birds.csv", birds.to_csv(index=False).encode())
    next(box for box in app.selectbox if box.label == "Separator").set_value(";").run()
    assert "was not scored" in said(app)
    upload(app, "Rows", "others.csv", birds[:3].to_csv(index=False).encode())
    assert "Scored 3 rows" in said(app)


def test_an_edit_changes_the_answer_until_it_is_undone(open_page, penguins):
    app = open_page("predict", penguins)
    app.set(PredictState, predict_view="row")
    assert "Predicted “Adelie”" in said(app)
    next(box for box in app.number_input if box.label.startswith("bill\\_length")).set_value(60.0).run()
    assert "Predicted “Chinstrap”" in said(app) and "Main reason: bill_length_mm is 60." in said(app)
    next(button for button in app.button if button.label == "Undo edits").click().run()
    assert "Predicted “Adelie”" in said(app)
    app.number_input(key="predict_row_number").set_value(200).run()
    assert "Predicted “Gentoo”" in said(app)


def test_a_model_file_is_used_and_named_and_a_bad_one_loses_nothing(open_page, model, birds):
    app = open_page("predict")
    upload(app, "A model", "birds.json", to_json(model))
    upload(app, "Rows", "birds.csv", birds.to_csv(index=False).encode())
    newer = json.dumps(json.loads(to_json(model)) | {"version": 99}).encode()
    for data, cause in [(to_json(model)[:99], "damaged"), (newer, "newer")]:
        upload(app, "A model", "bad.json", data)
        assert cause in app.error[0].value
        assert literal("the model in “birds.json”") in said(app) and "Scored 17 rows" in said(app)


def test_the_shared_model_comes_first_and_nothing_is_trained_for_it(open_page, model, birds, monkeypatch):
    monkeypatch.setattr(model_choice, "shared_model", lambda: model)
    app = open_page("predict")
    assert "this server shares" in said(app) and "Upload rows to predict their “species”" in said(app)
    app.mine.jobs.clear()
    app.set(PredictState, predict_view="row")
    assert "Predicted “" in said(app)
    upload(app, "Rows", "birds.csv", birds.to_csv(index=False).encode())
    app.set(PredictState, predict_view="file")
    assert "Scored 17 rows" in said(app) and "run" not in app.mine.jobs
    app.set(PredictState, model_origin="trained")
    assert "trained on “blobs”" in said(app) and "was not scored" in said(app)


def odd_table():
    rng, start = np.random.default_rng(0), datetime.datetime(2023, 1, 1)
    y = rng.choice(["<b>", "![x](y)", "$x$"], 150)
    columns = {
        "![x](y)": rng.normal(size=150) + 3 * (y == "<b>"),
        "_index": rng.choice(["=1+1", "<i>", ""], 150),
        "day": [(start + datetime.timedelta(int(days))).date() for days in rng.integers(400, size=150)],
        "moment": [start + datetime.timedelta(hours=int(hours)) for hours in rng.integers(9000, size=150)],
        "prediction": [" ".join(rng.choice(["red", "blue", "long", "short", "old", "new"], 8)) for _ in y],
    }
    return as_source(pd.DataFrame(columns | {"y": y}), "y")


def wide_table():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(104, 40)).round(3)).add_prefix("gene ")
    return as_source(frame.assign(y=np.resize(list("abcdefghijklmnopqrstuvwxyz"), 104)), "y")


def pictures():
    digits = example("digits")
    table = digits.table.take(np.arange(0, 5000, 25))
    return Source("upload", table, digits.spec.updated(optimiser="batch", steps=10))


@pytest.mark.parametrize("source", [odd_table, wide_table, pictures])
def test_every_view_holds_up(open_page, source):
    app = open_page("predict", source())
    for view, words in {"file": "Scored", "row": "Predicted", "columns": "matters most"}.items():
        app.set(PredictState, predict_view=view)
        assert words in said(app) and not app.error and not app.warning
        labels = [widget.label for widget in (*app.number_input, *app.selectbox)]
        assert not [text for text in labels + [caption.value for caption in app.caption] if "![x](y)" in text]
    for column in app.selectbox[0].options[:5] if app.selectbox else ():
        app.selectbox[0].set_value(column).run()
        assert " moves " in said(app)


def test_a_partly_labelled_file_can_be_shown_alone_and_filled_in(open_page, penguins, birds):
    app = open_page("predict", penguins)
    labels = ["Adelie"] * 5 + [""] * (len(birds) - 5)
    upload(app, "Rows", "birds.csv", birds.assign(species=labels, extra="=1+1").to_csv(index=False).encode())
    assert "an apostrophe before 17 cells" in said(app)
    app.set(PredictState, group="Unlabelled", fill_labels=True, unlabelled_only=True)
    written = read(app.downloaded("Download CSV")).to_frame()
    assert len(app.dataframe[0].value) == len(written) == 12
    assert written.species.equals(written.prediction)


def test_a_saved_models_threshold_is_in_force_until_it_is_moved(open_page, penguins, model):
    app = open_page("predict", penguins)
    upload(app, "A model", "strict.json", to_json(with_threshold(model, 0.95)))
    assert "less than 95% sure" in said(app)
    app.slider(key="predict_review_below").set_value(0.9).run()
    assert "less than 90% sure" in said(app)
    assert json.loads(app.downloaded("Save model"))["model"]["decision"]["review_below"] == 0.9
