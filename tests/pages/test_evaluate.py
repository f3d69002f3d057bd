import html
import json

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.cli import main
from softmax_lab.io import read
from softmax_lab.models.storage import from_json
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.evaluate.state import ChosenClasses, DecisionState, EvaluateState
from softmax_lab.ui.sources import Source

VIEWS = ["Confusion matrix", "Each class", "Calibration", "Decisions", "Label audit", "Earlier runs"]
RNG = np.random.default_rng(0)
U, NOISE = RNG.normal(size=(2, 400)).round(7)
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
    app.mine.state(DecisionState).target_accuracy = 0.9
    for place, label in enumerate(VIEWS):
        assert [len(tab.children) > 0 for tab in view(app, label).tabs] == [other == place for other in range(6)]
    app.mine.state(EvaluateState).decision = "review"
    view(app, "Decisions")


def test_a_remedy_is_one_click_and_can_be_compared_and_undone(open_page):
    app = open_page("evaluate", upload({"u": U, "outcome": Y, "y": Y}))
    assert "“outcome” may give the answer away" in words(app)
    click(app, "Leave out")
    assert app.mine.spec.data.ignore == ("outcome",)
    assert "All checks passed" in words(app)
    now, before = view(app, "Earlier runs").dataframe[0].value.query("Table == 'mine.csv'").to_dict("records")
    assert 65 < now["Accuracy"] < 85 < before["Accuracy"] == 100
    assert "without “outcome”" in now["Settings"]
    assert any(text.value.startswith("This run is clearly worse") for text in app.markdown)
    click(app, "left out")
    assert app.mine.spec.data.ignore == ()
    click(app, "Go back to it")
    assert app.mine.spec.data.ignore == ("outcome",)


def saved_rule(app):
    return from_json(app.downloaded("Save model")).decision


def test_the_cost_slider_and_the_promise_go_into_the_saved_model(open_page):
    app = view(open_page("evaluate", upload({"u": U, "y": np.where(U + NOISE / 2 > 1.3, "yes", "no")})), "Decisions")
    app.select_slider(key="miss_cost").set_value(5).run()
    assert saved_rule(app).costs == ((0, 1), (5, 0))
    app.mine.state(EvaluateState).decision = "review"
    app.run().select_slider(key="target_accuracy").set_value(0.94).run()
    rule = saved_rule(app)
    assert (rule.costs, rule.target_accuracy) == (((0, 1), (5, 0)), 0.94)
    assert app.select_slider(key="review_below_at_0.94").value == rule.review_below > 0
    app.select_slider(key="review_below_at_0.94").set_value(0.8).run()
    assert (saved_rule(app).review_below, saved_rule(app).target_accuracy) == (0.8, None)


def test_retraining_on_corrections_keeps_the_costs_the_promise_and_the_rejections(open_page):
    u, y = np.r_[3, 2.5, U[2:]], ["no", "no", *np.where(U + NOISE / 2 > 1.3, "yes", "no")[2:]]
    app = open_page("evaluate", upload({"u": u, "y": y}))
    state = app.mine.state(DecisionState)
    state.classes, state.costs, state.target_accuracy = ("no", "yes"), ((0, 1), (5, 0)), 0.94
    view(app, "Label audit").button_group(key="verdict_0").set_value("Accept").run()
    app.button_group(key="verdict_1").set_value("Reject").run()
    next(button for button in app.button if button.label == "Retrain with 1 correction").click().run()
    assert app.mine.table.name == "mine-corrected.csv"
    rule = saved_rule(app)
    assert (rule.costs, rule.target_accuracy) == (((0, 1), (5, 0)), 0.94)
    assert app.button_group(key="verdict_1").value == "Reject"


def test_costs_wait_with_a_warning_while_the_classes_are_others(open_page):
    app = open_page("evaluate", upload({"u": U, "y": [*"cc", *Y[2:]]}))
    state = app.mine.state(DecisionState)
    state.classes, state.costs = ("c", "no", "yes"), ((0, 1, 1), (1, 0, 1), (9, 9, 0))
    app.mine.adjust(drop_below=3)
    assert "the classes have changed" in app.run().warning[0].value
    assert saved_rule(app).costs is None
    app.mine.adjust(drop_below=0)
    assert saved_rule(app.run()).costs == state.costs


def test_every_row_of_a_confusion_cell_can_be_reached(open_page):
    u = RNG.normal(size=12_000)
    app = open_page("evaluate", upload({"u": u, "y": np.where(u > -1.5, "yes", "no")}))
    app.mine.state(ChosenClasses).cell = ("yes", "yes")
    count = int(words(app.run()).partition("of “yes”, ")[2].split()[0].replace(",", ""))
    lines = set()
    for page in (1, 2, 3):
        app.session_state[f"cell_page_(1, 1)_{count}"] = page
        lines |= set(app.run().dataframe[0].value["Line"])
    assert len(lines) == count > 2000
