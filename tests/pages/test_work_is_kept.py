"""Choices stay with their table, sheet or tab, and each has one value on every page."""

import html
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from softmax_lab.models.storage import from_json
from softmax_lab.ui.evaluate.state import EvaluateState
from softmax_lab.ui.predict.state import PredictState
from softmax_lab.ui.runtime import settings, workspaces
from tests.support.pages import open_tab
from tests.support.samples import mixed_csv


def shop(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    price, age = rng.normal(size=(2, rows)).round(2)
    plan = np.where(price + rng.normal(size=rows) > 0, "plus", "basic")
    return pd.DataFrame({"price": price, "age": age, "floor": rng.integers(1, 9, rows), "plan": plan})


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def upload(app, name, data, label=""):
    next(box for box in app.file_uploader if box.label.startswith(label)).set_value((name, data, "text/csv")).run()
    assert not app.exception
    return app


def choose(app, label, value):
    next(box for box in app.selectbox if box.label == label).set_value(value).run()
    assert not app.exception


def press(app, label):
    next(button for button in app.button if label in button.label).click().run()


def said(app):
    return html.unescape(next(each.proto.body for each in app.get("html") if 'class="lab-answer"' in each.proto.body))


def reloaded(app, page):
    return open_tab(dict(app.query_params), app.session_state["cookie"]).go_to(page)


@pytest.fixture
def app(open_page):
    """The Data page, on an upload with one column left out and one made a category."""
    app = upload(open_page("data", data="iris"), "shop.csv", as_csv(shop()))
    choose(app, "Kind of age", "leave out")
    choose(app, "Kind of floor", "category")
    return app


@pytest.mark.parametrize(
    "data",
    [
        b"x,kind\n1,a\n2,a\n3,a\n",
        b'<svg xmlns="http://www.w3.org/2000/svg">\n<g/>\n</svg>',
        b"\n",
        as_csv(shop(seed=1)),
    ],
    ids=["one class", "picture", "empty", "same name and columns"],
)
def test_no_upload_destroys_an_earlier_one_or_its_choices(app, data):
    first = app.mine.source
    upload(app, "shop.csv", data)
    if app.mine.key != first.key:
        choose(app, "Your tables", first.key)
    assert (app.mine.table, app.mine.spec) == (first.table, first.spec)
    assert first.spec.data.ignore == ("age",)


def test_the_same_file_again_comes_back_with_its_choices(app):
    upload(upload(app, "other.csv", as_csv(shop(seed=1))), "shop.csv", as_csv(shop()))
    assert (len(app.mine.workspace.tables), app.mine.spec.data.ignore) == (2, ("age",))


def test_choices_come_back_after_a_look_at_another_separator(app):
    spec = app.mine.spec
    choose(app, "Separator", ";")
    assert len(app.mine.table.names) == 1
    choose(app, "Separator", ",")
    assert app.mine.spec == spec


def test_each_sheet_keeps_its_own_header_and_columns(open_page):
    with pd.ExcelWriter(book := io.BytesIO(), engine="xlsxwriter") as writer:
        shop(30).to_excel(writer, sheet_name="one", index=False, startrow=2)
        shop(20).to_excel(writer, sheet_name="two", index=False)
    app = upload(open_page("data", data="iris"), "book.xlsx", book.getvalue())
    choose(app, "Sheet", "one")
    choose(app, "Header", 3)
    choose(app, "Kind of age", "leave out")
    choose(app, "Sheet", "two")
    assert (len(app.mine.table), app.mine.table.names[0], app.mine.spec.data.ignore) == (20, "price", ())
    choose(app, "Sheet", "one")
    assert (len(app.mine.table), app.mine.source.dialect.header, app.mine.spec.data.ignore) == (30, 3, ("age",))


def test_each_example_keeps_its_choices(open_page):
    app = open_page("data", data="penguins")
    choose(app, "Column to predict", "island")
    app.radio(key="data_example").set_value("iris").run()
    assert app.mine.spec.target == "species"
    app.radio(key="data_example").set_value("penguins").run()
    assert app.mine.spec.target == "island"


def test_sliders_are_as_they_were_after_automatic_training_and_a_reload(app):
    app.go_to("train").selectbox(key="spec_optimiser").set_value("batch").run()
    app.select_slider(key="spec_rate").set_value(0.02).run()
    app.selectbox(key="spec_optimiser").set_value("automatic").run()
    app = reloaded(app, "train")
    app.selectbox(key="spec_optimiser").set_value("batch").run()
    assert app.select_slider(key="spec_rate").value == 0.02


def test_tabs_on_one_upload_share_its_columns_but_not_their_settings(app):
    other = reloaded(app, "train")
    other.selectbox(key="spec_optimiser").set_value("newton").run()
    choose(app, "Kind of age", "number")
    assert (app.mine.spec.fit.optimiser, other.run().mine.spec.fit.optimiser) == ("automatic", "newton")
    assert other.mine.spec.data.ignore == ()


def test_a_page_drawn_before_another_tabs_change_is_out_of_date_for_downloads(app):
    other = reloaded(app, "predict")
    assert not other.mine.is_out_of_date
    choose(app, "Kind of age", "number")
    assert other.mine.is_out_of_date and not other.run().mine.is_out_of_date


def test_a_lesson_outlasts_expiry_with_a_word_on_what_did_not(app):
    lesson = open_tab({"data": "moons", "data_rows": "100", "degree": "3"}, app.session_state["cookie"]).go_to("train")
    lesson.mine.workspace.seen -= 1e9
    workspaces.expire()
    assert "no longer holds" in lesson.run().toast[0].value
    assert lesson.mine.spec.fit.degree == 3


def test_a_visitor_is_told_which_table_made_way(open_page, monkeypatch):
    monkeypatch.setattr(workspaces, "_workspaces", {})
    app = upload(open_page("data", data="iris"), "first.csv", mixed_csv(megabytes=0.3))
    monkeypatch.setattr(settings, "MEMORY_BYTES", 1.2 * app.mine.source.made_from.memory)
    upload(app, "second.csv", mixed_csv(megabytes=0.29, seed=1))
    assert "“first\\.csv” was closed" in app.toast[0].value
    assert [source.title for source in app.mine.workspace.tables.values()] == ["second.csv"]


def test_the_review_threshold_has_one_value_on_both_pages_and_in_the_downloads(app):
    app.go_to("evaluate").set(EvaluateState, evaluate_view="Decisions", decision="review")
    app.select_slider(key="review_below").set_value(0.8).run()
    for page in ("predict", "evaluate", "predict"):
        assert app.go_to(page).select_slider(key="review_below").value == 0.8
    scored = pd.read_csv(io.BytesIO(app.downloaded("Download CSV")))
    assert scored["needs_review"].any() and scored["needs_review"].equals(scored["confidence"] < 0.8)
    assert from_json(app.downloaded("Save model")).decision.review_below == 0.8


def test_a_column_that_is_left_out_on_data_leaves_the_coefficients(app):
    app.go_to("coefficients").multiselect[0].set_value(["floor", "price"]).run()
    assert b"floor" in app.downloaded("Download coefficients")
    choose(app.go_to("data"), "Kind of floor", "leave out")
    table = app.go_to("coefficients").downloaded("Download coefficients")
    assert b"price" in table and b"floor" not in table


def test_the_search_for_a_column_stays_with_its_table(open_page):
    def wide(prefix):
        return as_csv(pd.DataFrame({f"{prefix} {n}": [n, 0.5, 3, 7] for n in range(30)} | {"k": list("abab")}))

    def search(app):
        return next(box for box in app.text_input if box.label == "Find a column")

    app = upload(open_page("data", data="iris"), "genes.csv", wide("gene"))
    search(app).set_value("gene 2").run()
    assert search(upload(app, "sensors.csv", wide("sensor"))).value == ""


def test_a_typed_row_outlasts_opening_another_model(app):
    model = app.go_to("predict").downloaded("Save model")
    app.set(PredictState, predict_view="row")
    next(box for box in app.number_input if box.label.startswith("price")).set_value(7.5).run()
    upload(app, "other.json", model, "A model")
    assert next(box for box in app.number_input if box.label.startswith("price")).value == 7.5


def test_after_a_new_upload_predict_scores_it_and_not_the_old_file(app):
    upload(app.go_to("predict"), "new rows.csv", as_csv(shop(7).drop(columns="plan")), "Rows")
    assert "Scored 7 rows" in said(app)
    upload(app.go_to("data"), "customers.csv", mixed_csv(megabytes=0.01))
    assert "Scored 102 rows" in said(app.go_to("predict"))


def test_a_file_to_score_outlasts_a_reload_and_its_loss_is_explained(open_page):
    app = upload(open_page("predict", data="moons", data_rows="100"), "rows.csv", b"x1,x2\n1,2\n3,4\n", "Rows")
    app = reloaded(app, "predict")
    assert "Scored 2 rows" in said(app)
    workspaces.forget(app.mine.workspace)
    assert "Your upload is gone" in said(app.run())
    press(app, "Start again")
    assert "Scored 100 rows" in said(app)


def test_a_refused_photo_does_not_keep_the_last_verdict(open_page):
    app = open_page("draw")
    assert "That is" in said(app)
    Image.new("L", (200, 200), 255).save(blank := io.BytesIO(), "PNG")
    assert "That is" not in said(upload(app, "blank.png", blank.getvalue()))
