import json

import numpy as np
import pytest

from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runs import RunHistory
from softmax_lab.ui.runtime.state import linked_options
from softmax_lab.ui.sources import Source
from softmax_lab.ui.train.state import TrainAxes, TrainState

VIEWS = linked_options(TrainState) | linked_options(TrainAxes)
OSCILLATING = {"data": "overlapping", "data_rows": "500", "data_classes": "3", "rate": "30", "steps": "50"}
RANDOM = np.random.default_rng(0)
Y = np.arange(120) % 3
NOISY = np.where(RANDOM.random(120) < 0.2, RANDOM.integers(3, size=120), Y)
HOSTILE = "![x](y) <b>$x$"
COLUMNS = {
    "one feature": {HOSTILE: (Y + RANDOM.normal(size=120)).round(2)},
    "categories": {"size": np.array(["S", "M", "L"])[NOISY], "shade": RANDOM.choice(["red", "blue"], 120)},
    "text": {
        "note": [f"the {['cat purrs', 'dog barks', 'cow moos'][y]} at gate number {i}" for i, y in enumerate(NOISY)]
    },
    "dates and blanks": {
        "day": [f"2024-{1 + i // 10:02}-{1 + i % 10 + 12:02}" for i in range(120)],
        "shop": [f"shop {i % 8}" for i in range(120)],
        "size": ["" if i % 7 == 0 else f"{y + i % 5 / 3:.2f}" for i, y in enumerate(Y)],
    },
}


def uploaded(name, **settings):
    table = Table.of(name, COLUMNS[name] | {"class": np.array(["<b>", "$x$", "=1+1"])[Y]})
    return Source("upload", table, TrainingSpec.of("class", **settings))


def words(app):
    return " ".join(
        [element.proto.body for element in app.get("html")] + [c.value.replace("\\", "") for c in app.caption]
    )


def pictures(app):
    return [json.loads(element.proto.json) for element in app.get("bidi_component")]


def look(app, **fields):
    for name, value in fields.items():
        setattr(app.mine.state(TrainState if hasattr(TrainState, name) else TrainAxes), name, value)
    app.run()
    assert (list(app.exception), list(app.error), list(app.warning)) == ([], [], [])
    return app


@pytest.mark.parametrize("name", COLUMNS)
def test_every_view_holds_up_on_odd_tables(open_page, name):
    app = open_page("train", uploaded(name, shape="plain"))
    for view in VIEWS["view"]:
        for other in (False, True):
            choices = {key: VIEWS[key][other] for key in ("plane", "slice", "race", "shown")}
            drawn = pictures(look(app, view=view, **choices))
            assert drawn
            assert "<b>$x$" not in json.dumps(drawn)


@pytest.mark.parametrize(
    "query",
    [
        {"data": "blobs", "data_rows": "300", "data_classes": "26", "steps": "1"},
        {"data": "xor", "data_rows": "30", "data_classes": "2", "degree": "10", "l2": "0", "optimiser": "newton"},
        {"data": "moons", "data_rows": "30", "rate": "100", "l2": "10", "degree": "10", "standardise": "0"},
    ],
)
def test_every_view_holds_up_on_extreme_settings(open_page, query):
    app = open_page("train", **query)
    for view in VIEWS["view"]:
        assert pictures(look(app, view=view))


def test_pictures_show_their_weights_as_pictures(open_page):
    app = open_page("train", data="digits", optimiser="batch", steps="3")
    [replay] = pictures(app)
    assert json.loads(replay["weights"]["frames"])["shape"] == "4,10,28,28"
    assert "A projection of all 784 features" in words(app)
    app.session_state["train_more"] = True
    assert app.run().selectbox(key="spec_shape").options[1:] == ["Raw pixels", "Stroke directions"]


def test_the_sliders_offer_what_links_carry_and_retrain(open_page):
    app = open_page("train", data="moons", data_rows="200", data_classes="2", optimiser="mini-batch")
    for slider in app.select_slider:
        offered = [float(option.replace(",", "")) for option in slider.options]
        assert offered == list(OPTION_CHOICES[slider.key.removeprefix("spec_")])
    app.select_slider(key="spec_steps").set_value(5).run()
    assert "Mini-batch gradient descent took 5 steps" in words(app)


def test_real_data_opens_on_two_named_columns_and_says_that_it_is_a_slice(open_page):
    app = open_page("train", data="iris", optimiser="batch")
    assert "A slice along “petal" in words(app)
    first, _, _, last, _ = app.mine.table.names
    assert f"A slice along “{first}” and “{last}”" in words(look(app, across=0, up=3))
    assert "A projection of all 4 features" in words(look(app, plane="projection"))


def test_automatic_training_shows_its_choice_and_obeys_the_controls(open_page):
    app = look(open_page("train", uploaded("dates and blanks")), view="validation")
    choice = app.mine.state(RunHistory).records[-1].choice
    *curves, chosen = json.loads(pictures(app)[0]["figure"])["data"]
    assert [curve["y"] for curve in curves] == [list(curve.losses) for curve in choice.curves]
    assert chosen["x"] == [choice.l2]
    assert "refitted on all 120 labelled rows" in words(app)

    app.selectbox(key="spec_shape").set_value("curves")
    app.toggle(key="spec_choose_l2").set_value(False)
    app.toggle(key="spec_balanced").set_value(True).run()
    assert "It uses curves with λ = 0.001" in words(app)
    assert "overstate the rare ones" in words(app)

    for key, column, said in (("latest", "day", "the latest by “day”"), ("group", "shop", "each “shop” kept together")):
        app.mine.adjust(latest=None)
        app.session_state["train_testing"] = True
        app.run().selectbox(key=f"spec_{key}").set_value(column).run()
        assert said in words(app)


def test_a_refused_setting_leaves_the_controls(open_page):
    app = open_page("train", data="wine", optimiser="batch", degree="9")
    assert "Lower the degree" in app.warning[0].value
    assert pictures(app.select_slider(key="spec_degree").set_value(1).run())
    app.select_slider(key="spec_degree").set_value(9).run()
    assert "Lower the degree" in app.warning[0].value
    assert pictures(app.select_slider(key="spec_degree").set_value(2).run())


def test_a_remedy_is_one_click(open_page):
    app = open_page("train", **OSCILLATING)
    assert "The loss oscillates." in words(app)
    app.button(key="train_remedy").click().run()
    assert 'class="lab-note"' not in words(app) and app.mine.spec.options["rate"] < 30


def test_a_homework_link_hides_the_diagnosis_and_stays_one(open_page):
    app = open_page("train", **OSCILLATING, l2="0.1", homework="1")
    assert "diverged" not in words(app) and "train_remedy" not in [button.key for button in app.button]
    assert app.select_slider(key="spec_rate").set_value(50.0).run().mine.address["homework"] == "1"
    assert "The run diverged." in words(open_page("train", **OSCILLATING, l2="0.1"))


def test_the_address_carries_the_races_learning_rate(open_page):
    app = open_page("train", data="blobs", data_rows="100", optimiser="lbfgs", view="race")
    app.select_slider(key="race_rate").set_value(0.02).run()
    assert "The descents use α = 0.02" in words(open_page("train", **app.mine.address))


def test_the_previous_loss_curve_stays_only_for_the_same_table(open_page):
    def names():
        return [curve["name"] for curve in json.loads(pictures(app)[0]["losses"]["figure"])["data"]]

    app = open_page("train", data="blobs", data_rows="100")
    assert "Previous run" not in names()
    app.select_slider(key="spec_rate").set_value(0.1).run()
    assert "Previous run" in names()
    app.mine.show("bills")
    app.run()
    assert "Previous run" not in names()
