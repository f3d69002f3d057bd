import html
import re

import numpy as np
import pytest

from softmax_lab.cli import main
from softmax_lab.io import read, write
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.sources import Source

TERMS, DESIGN = "coefficients_terms", "coefficients_design"


def school(seed=0):
    rng = np.random.default_rng(seed)
    band, mark = rng.choice(["high", "low", "middle"], 300), rng.normal(50, 10, 300).round()
    scores = np.c_[0 * mark, (mark - 50) / 10, band == "low"] + rng.gumbel(size=(300, 3))
    cells = {"band": band, "mark": mark, "age": rng.normal(15, 1, 300).round(1)}
    return write(Table.of("", cells | {"track": np.array(["arts", "science", "trade"])[scores.argmax(1)]}), "csv")


def upload(data, target="track", **spec):
    return Source("upload", read(data, "school.csv"), TrainingSpec.of(target, **spec))


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def choose(app, section, kind, label, value):
    """Set a widget in a folded section, which the test client shuts again at every run."""
    app.session_state[section] = True
    widget(getattr(app.run(), kind), label).set_value(value)
    app.session_state[section] = True
    assert not app.run().exception


def markup(app, kind):
    return next((each.proto.body for each in app.get("html") if f'class="{kind}"' in each.proto.body), "")


def rows(app):
    found = re.findall(r"<tr.*?</tr>", markup(app, "lab-figures"))
    return [html.unescape(re.sub(r"<.*?>", " ", row)).split() for row in found]


def test_the_page_and_the_command_agree(open_page, tmp_path, capsys):
    (path := tmp_path / "school.csv").write_bytes(school())
    options = "--target track --columns band mark --reference trade --baseline band=low"
    assert main(["stats", str(path), *options.split()]) == 0
    opening, *tables = capsys.readouterr().out.strip().split("\n\n")
    app = open_page("coefficients", upload(school()))
    app.multiselect[0].unselect("age").run()
    widget(app.selectbox, "Reference class").select("trade").run()
    choose(app, TERMS, "selectbox", "Baseline of band", "low")
    assert opening.splitlines()[0] in html.unescape(markup(app, "lab-answer"))
    assert "   ".join(f"{metric.label} {metric.value}" for metric in app.metric) == opening.splitlines()[2]
    for tab, printed in zip(["Coefficients", "Joint tests", "Marginal effects"], tables, strict=True):
        app.session_state["coefficients_tab"] = tab
        assert rows(app.run()) == [line.split() for line in printed.splitlines()[1:]]


def test_the_sentence_gives_the_tables_odds_ratio(open_page):
    app = open_page("coefficients", upload(school()))
    widget(app.selectbox, "Reference class").select("arts").run()
    widget(app.selectbox, "Put into words").select("mark · science against arts").run()
    ratio = next(row[7] for row in rows(app) if row[:3] == ["science", "arts", "mark"])
    words = f"Each increase of 1 in “mark” multiplies the odds of “science” rather than “arts” by {ratio},"
    assert app.markdown[0].value.replace("\\", "").startswith(words)


def test_the_columns_can_be_cleared_and_chosen_afresh(open_page):
    app = open_page("coefficients", upload(school()))
    assert app.multiselect[0].set_value([]).run().multiselect[0].value == []
    app.multiselect[0].select("mark").run()
    assert {row[2] for row in rows(app)[1:]} == {"Intercept", "mark"}


def test_choices_do_not_carry_over_to_another_table_or_target(open_page):
    app = open_page("coefficients", upload(school()))
    widget(app.selectbox, "Reference class").select("trade").run()
    app.multiselect[0].set_value(["band"]).run()
    app.mine.adjust(target="band")
    assert app.run().multiselect[0].value == ["mark", "age", "track"]
    assert {row[0] for row in rows(app)[1:]} < {"high", "low", "middle"}
    app.mine.open(upload(school(1), ignore=("age",)))
    assert app.run().multiselect[0].value == ["band", "mark"]


def test_the_predictive_models_settings_change_no_coefficient(open_page):
    plain = open_page("coefficients", upload(school()))
    other = open_page("coefficients", upload(school(), balanced=True, l2=1.0, choose_l2=False))
    assert len(rows(plain)) == 11 and rows(plain) == rows(other)
    assert any("affects only the predictive model" in caption.value for caption in other.caption)


def test_separation_is_explained_and_a_smaller_model_offered(open_page):
    app = open_page("coefficients", data="penguins")
    assert "told apart without error" in markup(app, "lab-answer")
    assert all(row[-2:] == ["estimate:", "separation"] for row in rows(app)[1:])
    widget(app.button, "Use that model").click().run()
    assert len(rows(app)) > 4 and "separation" not in markup(app, "lab-figures")
    assert "p-values are too small" in markup(app, "lab-answer")


def test_one_click_gives_firths_estimates_labelled_as_such(open_page):
    app = open_page("coefficients", data="iris")
    widget(app.button, "Use Firth's estimates").click().run()
    assert len(rows(app)) == 11 and "separation" not in markup(app, "lab-figures")
    assert app.caption[1].value.startswith("Firth") and [metric.label for metric in app.metric].count("AIC") == 0


def test_too_many_columns_are_refused_and_the_weights_stay(open_page):
    rng = np.random.default_rng(0)
    cells = {f"v{i}": rng.normal(size=600).round(2) for i in range(210)} | {"y": np.arange(600) % 10}
    app = open_page(
        "coefficients", Source("upload", Table.of("wide", cells), TrainingSpec.of("y", optimiser="batch", steps=5))
    )
    assert "too large" in app.info[0].value and not rows(app)
    assert widget(app.selectbox, "Weights of")
    app.multiselect[0].set_value(["v3", "v70"]).run()
    assert len(rows(app)) == 1 + 9 * 3 and any("are too small" in caption.value for caption in app.caption)


def test_the_lassos_columns_are_offered_for_a_wide_table_with_a_warning_on_their_p_values(open_page):
    rng = np.random.default_rng(0)
    cells = {f"v{i}": rng.normal(size=90).round(2) for i in range(100)}
    cells["y"] = np.where(2 * cells["v7"] + rng.logistic(size=90) > 0, "yes", "no")
    app = open_page("coefficients", Source("upload", Table.of("wide", cells), TrainingSpec.of("y", max_columns=2)))
    next(button for button in app.button if button.label.endswith("the lasso chose")).click().run()
    assert "v7" in app.multiselect[0].value and "p-values are too small" in markup(app, "lab-answer")


@pytest.mark.parametrize("classes", [2, 26])
def test_few_classes_and_many(open_page, classes):
    app = open_page("coefficients", data="overlapping", data_classes=str(classes), data_rows="1000")
    assert len(rows(app)) == 1 + 3 * (classes - 1)
    assert ("Class" in [box.label for box in app.selectbox]) == (classes > 2)


def test_terms_come_from_menus_and_leave_with_their_columns(open_page):
    app = open_page("coefficients", upload(school()))
    choose(app, TERMS, "multiselect", "Interactions", [("band", "mark")])
    choose(app, TERMS, "multiselect", "Curves", ["mark"])
    assert len(rows(app)) == 1 + 2 * 13
    assert (widget(app.selectbox, "Along").value, widget(app.selectbox, "Split by").value) == ("mark", "band")
    app.mine.adjust(ignore=("mark",))
    assert len(rows(app.run())) == 1 + 2 * 4 and not app.exception


def survey():
    rng = np.random.default_rng(0)
    cells = {"x": rng.normal(size=400).round(2), "pweight": rng.uniform(90, 900, 400).round(1)}
    cells |= {"change": rng.normal(size=400).round(2)}
    cells |= {"psu": rng.integers(1, 3, 400), "stratum": np.arange(400) % 20, "y": rng.choice(["no", "yes"], 400)}
    return write(Table.of("", cells), "csv")


def test_a_surveys_design_is_offered_and_gives_the_commands_table(open_page, tmp_path, capsys):
    (path := tmp_path / "survey.csv").write_bytes(survey())
    main(["stats", str(path), "--target", "y", "--weights", "pweight", "--cluster", "psu", "--strata", "stratum"])
    printed = capsys.readouterr().out.split("\n\n")[1]
    app = open_page("coefficients", upload(survey(), "y"))
    assert app.multiselect[0].value == ["x", "change"] and "looks like a survey" in app.warning[0].value
    widget(app.button, "Use this design").click().run()
    assert rows(app) == [line.split() for line in printed.splitlines()[1:]]
    assert not app.warning and not app.metric


def test_a_design_that_fails_can_be_undone(open_page):
    app = open_page("coefficients", upload(survey(), "y"))
    choose(app, DESIGN, "selectbox", "Sampling weights", "change")
    assert "negative" in app.info[0].value and not rows(app)
    choose(app, DESIGN, "selectbox", "Sampling weights", None)
    assert len(rows(app)) == 4


def test_the_training_group_clusters_the_errors_until_that_is_switched_off(open_page):
    app = open_page("coefficients", upload(survey(), "y", group="stratum"))
    assert "20 clusters" in app.caption[1].value and "t" in rows(app)[0]
    choose(app, DESIGN, "selectbox", "Clusters", None)
    assert "cluster" not in app.caption[1].value and "z" in rows(app)[0]


def test_terms_beyond_a_screenful_can_join_the_plot(open_page):
    rng = np.random.default_rng(0)
    cells = {f"v{i}": rng.normal(size=400).round(2) for i in range(17)} | {"y": np.arange(400) % 3}
    app = open_page(
        "coefficients", Source("upload", Table.of("wide", cells), TrainingSpec.of("y", optimiser="batch", steps=5))
    )

    def drawn():
        return set(re.findall(r"v\d+: ", app.get("bidi_component")[0].proto.json))

    assert len(drawn()) == 15
    app.toggle[0].set_value(True).run()
    assert len(drawn()) == 17
