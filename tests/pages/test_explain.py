import html
import re

import numpy as np
import pytest
from scipy.special import softmax

from softmax_core import scores
from softmax_lab.features.rows import Rows
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.explain.sections import SECTIONS
from softmax_lab.ui.explain.sheets import number
from softmax_lab.ui.explain.state import ExplainState
from softmax_lab.ui.sources import Source

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(3, size=120)
WORDS = [f"{a}{b}o" for a in "bcdfghklmnprst" for b in "aeiu"]


def upload(cells, **changes):
    spec = TrainingSpec.of("class", **{"optimiser": "batch", "steps": 10} | changes)
    return Source("upload", Table.of("mine.csv", {"class": LABELS} | cells), spec)


def turn_to(app, section):
    app.mine.state(ExplainState).section = section
    app.run()
    assert not (app.exception or app.error)
    return app


def words(app):
    return html.unescape(re.sub("<[^>]*>", "", " ".join(element.proto.body for element in app.main.get("html"))))


def sheet(app, title):
    """The numbers in the rows of the table whose caption starts so."""
    page = "".join(element.proto.body for element in app.get("html"))
    body = re.search(rf"<caption>{re.escape(title)}.*?<tbody>(.*?)</tbody>", page)[1].replace("−", "-")
    rows = (re.findall("<td[^>]*>([^<]+)</td>", row) for row in body.split("</tr>")[:-1])
    return [[float(cell.replace("∞", "inf")) for cell in row] for row in rows]


def near(expected):
    return pytest.approx(np.asarray(expected), abs=6e-4)


@pytest.fixture
def lesson(open_page):
    """The page on row 7 of a small run, with that run, the row's features and its label."""
    app = open_page("explain", data="overlapping", data_rows="200", data_classes="3", steps="20", l2="0.01")
    app.number_input("row").set_value(7).run()
    run = app.mine.jobs["run"].result
    return app, run, run.model.encoder.encode(Rows.of(run.table))[[6]], run.dataset.y[6]


def test_the_journey_shows_the_models_own_numbers(lesson):
    app, run, X, label = lesson
    s = scores(run.model.theta, X)[0]
    *weights, features = sheet(app, "Weights")
    assert weights == near(np.column_stack([run.model.theta, s]))
    assert features == near([1, *X[0]])
    assert f"{run.model.probabilities(Rows.of(run.table))[6, label]:.1%} for its true class" in words(app)

    app.select_slider("temperature").set_value(5.0).run()
    *steps, _, loss = sheet(app, "Softmax")
    assert np.array(steps)[:, -1] == near(softmax(s / 5))
    assert loss == near([-np.log(softmax(s / 5)[label])])
    _, powers, naive, safe = np.transpose(sheet(app, "The same softmax")[:3])
    assert np.isinf(powers).all() and np.isnan(naive).all() and safe == near(softmax(s))


def test_equal_classes_leave_the_intercepts_at_zero_in_the_first_step(open_page):
    app = open_page("explain", data="blobs", data_rows="200", data_classes="5", optimiser="lbfgs")
    assert len(set(np.bincount(app.mine.jobs["run"].result.holdout.train.y))) == 1
    turn_to(app, 4).select_slider[0].set_value(0).run()
    assert [row[0] for row in sheet(app, "+ the step")] == [0] * 5


def test_cost_gradient_and_update_show_the_cores_numbers(lesson):
    app, run, _, label = lesson
    objective, theta, history = run.holdout.objective(run.holdout.train), run.model.theta, run.holdout.fit.history
    turn_to(app, 2)
    assert sheet(app, "One-hot")[0] == np.eye(3)[label].tolist()
    assert sheet(app, "Over") == near(
        [[objective.cross_entropy(theta), objective.penalty(theta), objective.value(theta)]]
    )
    turn_to(app, 3)
    assert sheet(app, "∇J by the formula") == near(objective.gradient(history[1].theta))
    assert sheet(app, "∇J by finite") == near(objective.gradient(history[1].theta))
    turn_to(app, 4)
    assert sheet(app, "Θ before") == near(history[1].theta)
    assert sheet(app, "= Θ after") == near(history[2].theta)
    app.select_slider("step_size").set_value(100.0).run()
    assert "step raises J" in words(app)


def test_the_last_three_sections_show_the_models_numbers(lesson):
    app, run, X, label = lesson
    p = softmax(scores(run.model.theta, X)[0])
    turn_to(app, 5).slider("psi").set_value(-4.0).run()
    assert sheet(app, "Θ − ψ")[:3] == near(np.column_stack([run.model.theta + 4, p, p]))
    app.toggle("pin").set_value(True).run()
    assert sheet(app, "Θ − ψ")[0][:3] == [0, 0, 0]
    shares = np.bincount(run.holdout.train.y) / len(run.holdout.train)
    assert np.array(sheet(turn_to(app, 6), "At λ = 0.01"))[:, :2] == near(np.column_stack([shares, shares]))
    rival = (label + 1) % 3
    turn_to(app, 7).selectbox("rival").set_value(rival).run()
    assert words(app).count(number(p[max(label, rival)] / (p[label] + p[rival]), 6)) == 2


def test_only_the_open_section_is_computed(open_page):
    app = open_page("explain", data="moons", data_rows="100")
    assert {slot for slot in app.mine.jobs if slot.startswith("lesson.")} == {"lesson.row"}


def test_stepping_through_rows_passes_over_those_without_a_label(open_page):
    app = open_page("explain", upload({"x": RANDOM.normal(size=120), "class": ["a", "", "", "b"] * 30}))
    assert (
        app.number_input("row").set_value(1).run().number_input("row").increment().run().number_input("row").value == 4
    )
    assert app.number_input("row").decrement().run().number_input("row").value == 1


def test_a_step_chosen_in_one_run_is_not_shown_for_another(open_page):
    app = open_page("explain", data="moons", data_rows="100", steps="10")
    app.select_slider[0].set_value(3).run()
    app.mine.adjust(steps=20)
    assert app.run().select_slider[0].value == 20


CASES = {
    "two classes": ({"data": "moons", "data_classes": "2", "data_rows": "100"}, "2 classes, 2 features"),
    "26 classes": ({"data": "blobs", "data_classes": "26", "data_rows": "300", "steps": "10"}, "5 of the 26 classes"),
    "diverged": ({"data": "blobs", "data_rows": "100", "rate": "100", "l2": "10"}, "λ = 10"),
    "no penalty": ({"data": "blobs", "data_rows": "100", "l2": "0", "optimiser": "newton"}, "your model has none"),
    "raw powers": ({"data": "rings", "data_rows": "100", "degree": "10", "standardise": "0"}, "of the 65 features"),
    "one feature": ({"source": upload({"x": LABELS + RANDOM.normal(size=120)})}, "1 feature and"),
    "categories": (
        {"source": upload({n: RANDOM.choice(list("pqr"), 120) for n in "abc"}, optimiser="automatic", balanced=True)},
        "features that repeat one another",
    ),
    "text": ({"source": upload({"note": [" ".join(RANDOM.choice(WORDS, 9)) for _ in LABELS]})}, "note has “"),
    "250 classes": (
        {"source": upload({"x": RANDOM.normal(size=1000), "class": [f"c{row % 250}" for row in range(1000)]})},
        "too large to work out here",
    ),
    "one step": ({"data": "xor", "data_rows": "30", "steps": "1", "optimiser": "stochastic"}, "step lowers J"),
    "four rows": ({"source": upload({"x": [1.5, 2.5, 3.5, 5.5], "class": list("aabb")})}, "2 classes"),
}


@pytest.mark.parametrize("case", CASES)
def test_every_section_holds_up(open_page, case):
    opening, expected = CASES[case]
    app, shown = open_page("explain", **opening), []
    for section in SECTIONS:
        shown.append(words(turn_to(app, section)))
        assert "These numbers come from your model" in shown[-1]  # the last line, so nothing ended the page early
        assert "NaN" not in shown[-1].partition("The same softmax")[0]
    assert expected in " ".join(shown)
    assert case != "diverged" or "Training diverged" in app.warning[0].value


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.0, "0"), (-0.0, "0"), (-1.23456, "−1.235"), (4.2e-7, "4.2e−7"), (1234.56, "1234.6"), (-3e12, "−3.0e12")],
)
def test_numbers_are_short_and_never_round_to_nothing(value, shown):
    assert number(value) == shown
