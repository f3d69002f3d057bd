import html
import re

import numpy as np
import pytest
from scipy.special import softmax

from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.explain.sections import SECTIONS
from softmax_lab.ui.explain.state import ExplainState
from softmax_lab.ui.explain.tables import number
from softmax_lab.ui.sources import Source

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(3, size=120)
WIDE = {f"x{f}": RANDOM.normal(size=120) + (1.5 * (f == LABELS)) for f in range(300)}
WORDS = [f"{a}{b}o" for a in "bcdfghklmnprst" for b in "aeiu"]


def upload(cells, **changes):
    spec = TrainingSpec.of("class", **{"optimiser": "batch", "steps": 10} | changes)
    return Source("upload", Table.of("mine.csv", {"class": LABELS} | cells), spec)


def turn_to(app, section, **settings):
    app.set(ExplainState, section=section, **settings)
    assert not (app.exception or app.error)
    return app


def words(app):
    return html.unescape(re.sub("<[^>]*>", "", " ".join(element.proto.body for element in app.main.get("html"))))


def table(app, heading):
    """The numbers in the rows of the first table that has these words in its caption or its heads."""
    page = "".join(element.proto.body for element in app.get("html"))
    body = next(body for top, body in re.findall("<table>(.*?)<tbody>(.*?)</tbody>", page) if heading in top)
    rows = (re.findall("<td[^>]*>([^<]+)</td>", row) for row in body.split("</tr>")[:-1])
    return [[as_number(cell) for cell in row] for row in rows]


def as_number(cell):
    return float(re.sub("×10", "e", cell).translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")).replace("∞", "inf"))


def near(expected):
    return pytest.approx(np.asarray(expected), abs=1e-3)


@pytest.fixture
def opened(open_page):
    """The page on row 7 of a small run, with that run, the row's features led by a 1, and its label."""
    app = open_page("explain", data="overlapping", data_rows="200", data_classes="3", steps="20", l2="0.01", row="7")
    run = app.mine.jobs["run"].result
    return app, run, np.append(1, run.model.encoder.encode(run.dataset.rows)[6]), run.dataset.y[6]


def test_a_row_is_followed_from_its_cells_to_its_prediction(opened):
    app, run, x, _ = opened
    s, cells = run.model.theta @ x, np.array(run.table["x1"].cells(), float)
    training = cells[run.holdout.train.rows.index]
    for figure in (cells[6], training.mean(), training.std()):
        assert f"{abs(figure):.6g}"[:4] in words(app)
    *weights, features = table(app, "intercept")
    assert weights == near(np.column_stack([run.model.theta, s]))
    assert features == near(x)
    assert table(app, "exp(s)")[:3] == near(np.column_stack([s, np.exp(s), softmax(s)]))
    assert f"“{s.argmax()}”" in words(app) and f"{softmax(s).max():.1%}" in words(app)
    assert table(app, "· x")[2][-1] == near(np.diff(np.sort(s))[-1])


def test_temperature_and_overflow_wait_under_go_deeper(opened):
    app, run, x, _ = opened
    assert "temperature" not in [slider.key for slider in app.select_slider]
    app.toggle("deeper").set_value(True).run().select_slider("temperature").set_value(5.0).run()
    assert np.array(table(app, "At T = 5"))[:, -1] == near(softmax(run.model.theta @ x / 5))
    _, powers, naive, stable = np.transpose(table(app, "The same softmax"))
    assert np.isinf(powers).all() and np.isnan(naive).all() and stable == near(softmax(run.model.theta @ x))


@pytest.mark.parametrize("step", [None, 3])
def test_every_section_uses_the_one_step_that_it_names(opened, step):
    app, run, x, label = opened
    snapshot = run.holdout.fit.history[-1 if step is None else step]
    objective, theta = run.holdout.objective(run.holdout.train), snapshot.theta
    p = softmax(theta @ x)
    assert np.array(table(turn_to(app, 1, step=step), "exp(s)")[:3])[:, -1] == near(p)
    assert table(turn_to(app, 2), "Probabilities")[0] == near([*p, -np.log(p[label])])
    losses = [objective.cross_entropy(theta), objective.penalty(theta), objective.value(theta)]
    assert table(app, "Over the training set") == near([losses])
    one_hot = np.eye(3)[label]
    assert table(turn_to(app, 3, deeper=True), "one-hot") == near(np.column_stack([p, one_hot, p - one_hot]))
    assert table(app, "∇J") == near(objective.gradient(theta))
    assert table(app, "Finite differences") == near(objective.gradient(theta))
    assert table(turn_to(app, 4), "Θ before") == near(theta)
    assert table(app, "Θ after") == near(theta - run.spec.fit.rate * objective.gradient(theta))
    assert table(turn_to(app, 5, psi=-4.0), "Θ − ψ") == near(np.column_stack([theta + 4, p, p]))
    rival = (label + 1) % 3
    assert words(turn_to(app, 7, rival=rival)).count(number(p[max(label, rival)] / (p[label] + p[rival]), 6)) == 2
    assert "the two are identical" in words(app)
    assert f"Weights after step {snapshot.step} of 20" in words(app)


def test_the_step_alpha_and_lambda_are_the_runs_own_again_when_the_run_changes(opened):
    app, *_ = opened
    turn_to(app, 4, step=3, decay=1.0).select_slider("alpha").set_value(0.01).run()
    assert "step lowers J" in words(app)
    app.mine.adjust(rate=30.0, l2=0.1)
    app.run()
    last = app.mine.jobs["run"].result.holdout.fit.steps
    assert (app.select_slider("alpha").value, app.select_slider("step").value) == (30, last)
    assert "step raises J" in words(app)
    assert turn_to(app, 6).select_slider("decay").value == 0.1


def test_every_feature_of_a_wider_table_can_be_reached(open_page):
    app = open_page("explain", data="wine", optimiser="lbfgs")
    seen = " ".join(words(turn_to(app, 1, features=page)) for page in range(1, 5))
    assert all(name in seen for name in app.mine.jobs["run"].result.model.encoder.feature_names)


def test_only_the_open_section_is_computed(open_page):
    app = open_page("explain", data="moons", data_rows="100")
    assert {slot for slot in app.mine.jobs if "explain" in slot} == {"explain.data", "explain.row", "explain.points"}


def test_stepping_through_rows_passes_over_those_without_a_label(open_page):
    app = open_page("explain", upload({"x": RANDOM.normal(size=120), "class": ["a", "", "", "b"] * 30}))
    app.number_input("row").set_value(1).run().number_input("row").increment().run()
    assert app.number_input("row").value == 4
    assert app.number_input("row").decrement().run().number_input("row").value == 1


def test_a_section_opens_its_own_data_and_then_stops_offering_it(open_page):
    app = open_page("explain", data="iris", section="4")
    app.button("showcase").click().run()
    assert (app.mine.key, app.select_slider("step").value, app.select_slider("alpha").value) == ("bills", 0, 1)
    assert "showcase" not in [button.key for button in app.button]


def test_the_listing_on_the_page_runs_on_the_downloaded_split(opened, tmp_path, monkeypatch, capsys):
    app, *_ = opened
    monkeypatch.chdir(tmp_path)
    (tmp_path / "split.npz").write_bytes(turn_to(app, 9).downloaded("split.npz"))
    exec(app.code[0].value, {})
    printed = [float(value) for value in re.findall(r"= (\S+)", capsys.readouterr().out)]
    assert table(app, "test accuracy") == [printed, printed]
    assert b"nbformat" in app.downloaded("Notebook")


def test_a_presentation_steps_through_every_panel_one_at_a_time(open_page):
    app, titles = open_page("explain", data="bills", present="1"), []
    for _ in range(sum(section.panel_count for section in SECTIONS.values())):
        if titles:
            app.button("next").click().run()
        (title,) = [text.value.partition("\n")[0] for text in app.markdown if text.value.startswith("####")]
        titles.append(title)
    assert len(set(titles)) == len(titles) and "next" not in [button.key for button in app.button]


def test_the_equations_are_numbered_in_order(open_page):
    app = open_page("explain", data="bills")
    text = " ".join(each.value for section in range(1, 8) for each in turn_to(app, section).markdown)
    assert re.findall(r"\\tag\{(\d+)\}", text) == [str(number) for number in range(1, 19)]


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
    "one step": ({"data": "xor", "data_rows": "30", "steps": "1", "optimiser": "stochastic"}, "This step"),
    "lasso": ({"source": upload(WIDE, optimiser="automatic")}, "lasso"),
    "weighted rows": (
        {"source": upload({"x": LABELS + RANDOM.normal(size=120), "w": RANDOM.uniform(1, 5, 120)}, weights="w")},
        "weighted mean",
    ),
    "dates and blanks": (
        {"source": upload({"day": [f"2021-03-{1 + row % 27:02}" if row % 9 else "" for row in range(120)]})},
        "since 1970",
    ),
    "four rows": ({"source": upload({"x": [1.5, 2.5, 3.5, 5.5], "class": list("aabb")})}, "2 classes"),
}


@pytest.mark.parametrize("case", CASES)
def test_every_section_holds_up(open_page, case):
    opening, expected = CASES[case]
    app, shown = open_page("explain", **opening), []
    for section in SECTIONS:
        shown.append(words(turn_to(app, section, deeper=True)))
        assert "previous" in [button.key for button in app.button] or section == 1  # so nothing ended the page early
        assert "NaN" not in shown[-1].partition("The same softmax")[0]
    assert expected in " ".join(shown)
    assert case != "diverged" or "Training diverged" in turn_to(app, 1).warning[0].value


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (-0.0, "0"),
        (4.4e-16, "0"),
        (-1.23456, "−1.235"),
        (4.2e-7, "4.2×10⁻⁷"),
        (1234.56, "1234.6"),
        (-3e12, "−3.0×10¹²"),
    ],
)
def test_numbers_are_short_and_only_rounding_error_is_shown_as_nothing(value, shown):
    assert number(value) == shown
