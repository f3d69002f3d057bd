import html
import json

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.cli import main
from softmax_lab.io import read
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.evaluate.state import EvaluateState
from softmax_lab.ui.sources import Source

VIEWS = ["Confusion matrix", "Each class", "Calibration", "Confident mistakes", "Doubtful rows", "Earlier runs"]
RNG = np.random.default_rng(0)
U, NOISE = RNG.normal(size=(2, 400)).round(3)
Y = np.where(U + NOISE > 0, "yes", "no")


def upload(cells, **settings):
    return Source("upload", Table.of("mine.csv", cells), TrainingSpec.of("y", **{"optimiser": "lbfgs"} | settings))


def view(app, name):
    app.mine.state(EvaluateState).evaluate_view = name
    app.run()
    assert not (app.exception or app.error or app.warning)
    return app


def words(app):
    return html.unescape(" ".join(element.proto.body for element in app.get("html")))


def click(app, label):
    next(button for button in app.button if label in button.label).click().run()


def test_the_page_and_the_command_agree(open_page, capsys):
    path = examples.EXAMPLES["iris"].path
    assert main(["train", str(path), "--shape", "plain"]) == 0
    sentence = capsys.readouterr().out.splitlines()[0]
    assert main(["train", str(path), "--shape", "plain", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["held_out"]["classes"]
    app = open_page(
        "evaluate", Source("upload", read(path.read_bytes(), path.name), TrainingSpec.of("species", shape="plain"))
    )
    assert sentence in words(app).replace("</b>", "")
    frame = view(app, "Each class").dataframe[0].value
    for heading in ("Precision", "Recall", "F1", "AUC"):
        assert frame[heading].tolist() == pytest.approx([found[heading.lower()] for found in figures])


SOURCES = {
    "26 classes": lambda: upload({"u": U, "y": (U + NOISE / 9).argsort().argsort() * 26 // 400}),
    "lone classes": lambda: upload({"u": U[:40], "y": [*"a" * 38, "b", "c"]}),
    "no mistakes": lambda: upload({"u": U + 9 * (Y == "yes"), "y": Y}),
    "text": lambda: upload(
        {"note": [f"it was {'fine' if u > 0 else 'poor'} on day {n}" for n, u in enumerate(U)], "y": Y}
    ),
    "diverged": lambda: upload({"u": U, "y": Y}, optimiser="batch", rate=100, l2=1),
    "digits": lambda: Source(
        "upload", examples.load("digits").take(slice(0, None, 40)), TrainingSpec.of("label", optimiser="batch")
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_view_opens(open_page, name):
    app = open_page("evaluate", SOURCES[name]())
    app.mine.state(EvaluateState).review_below = 1.0
    for place, label in enumerate(VIEWS):
        assert [len(tab.children) > 0 for tab in view(app, label).tabs] == [other == place for other in range(6)]


def test_a_remedy_is_one_click_and_can_be_compared_and_undone(open_page):
    app = open_page("evaluate", upload({"u": U, "outcome": Y, "y": Y}))
    assert "“outcome” may give the answer away" in words(app)
    click(app, "Leave out")
    assert app.mine.spec.data.ignore == ("outcome",)
    assert "All checks passed" in words(app)
    now, before = view(app, "Earlier runs").dataframe[0].value.query("Table == 'mine.csv'").to_dict("records")
    assert 65 < now["Accuracy"] < 85 < before["Accuracy"] == 100
    assert "without “outcome”" in now["Settings"]
    click(app, "left out")
    assert app.mine.spec.data.ignore == ()
    click(app, "Go back to it")
    assert app.mine.spec.data.ignore == ("outcome",)


def test_the_slider_is_kept_for_scoring(open_page):
    app = view(open_page("evaluate", upload({"u": U, "y": Y})), "Doubtful rows")
    whole = [float(metric.value.rstrip("%")) for metric in app.metric]
    app.select_slider[0].set_value(0.8).run()
    coverage, accuracy = (float(metric.value.rstrip("%")) for metric in app.metric)
    assert app.mine.state(EvaluateState).review_below == 0.8
    assert coverage < whole[0] == 100
    assert accuracy > whole[1]
    assert view(view(app, "Calibration"), "Doubtful rows").select_slider[0].value == 0.8
