"""The Data page, without a browser."""

import io

import pandas as pd
import pytest

from softmax_lab.training.specs import inputs
from softmax_lab.ui.runs import RunHistory
from softmax_lab.ui.sources import Generator

NASTY = ["![x](y)", "<b>", "$x$", "=1+1"]
SHOP = "Shop export\nid;price;day;plan\n" + "".join(
    f"{100 + i};{i % 7 + 1}.250;0{i % 9 + 1}/02/2024;{'basic' if i % 3 else 'plus'}\n" for i in range(30)
)


def shown(app):
    return "\n".join(element.proto.body for element in app.get("html") if not element.proto.body.startswith("<style"))


def box(app, label):
    return next(widget for widget in app.selectbox if widget.label == label)


def upload(app, data, name="shop.csv"):
    app.file_uploader[0].set_value((name, data if isinstance(data, bytes) else data.encode(), "text/csv")).run()
    assert not app.exception
    return app


@pytest.fixture
def shop(open_page):
    return upload(open_page("data"), SHOP)


def test_it_opens_on_four_blobs_already_trained(open_page):
    app = open_page("data")
    assert "5,000 rows in 4 classes." in shown(app)
    assert shown(app).count("1,250 · 25%") == 4
    accuracy = app.mine.state(RunHistory).records[-1].estimate.accuracy
    assert accuracy > 0.99
    assert f"{accuracy:.1%}" in shown(app)


def test_sliders_generate_other_data_under_the_same_settings(open_page):
    app = open_page("data", data="blobs", steps="20")
    box(app, "Shape").set_value("rings").run()
    app.select_slider(key="data_generator_rows").set_value(100).run()
    assert app.mine.source.made_from == Generator("rings", rows=100)
    assert (len(app.mine.table), app.mine.spec.fit.steps) == (100, 20)


@pytest.mark.parametrize(
    ("name", "licence", "first"),
    [("iris", "CC BY 4", "Two of the columns"), ("penguins", "CC0", "Two of"), ("digits", "CC BY\\-SA 3", "28 × 28")],
)
def test_examples_are_credited_and_previewed(open_page, name, licence, first):
    captions = " ".join(caption.value for caption in open_page("data", data=name).caption)
    assert licence in captions
    assert first in captions


def test_an_upload_shows_what_was_assumed(shop):
    assert shop.mine.spec.target == "plan"
    for words in (
        "30 rows in 2 classes",
        "semicolon",
        "line 2",
        "Shop export",
        "day first",
        "Named like an identifier",
    ):
        assert words in shown(shop)
    assert shop.dataframe[0].value.loc[3].tolist() == ["100", "1.250", "01/02/2024", "plus"]


def test_an_assumption_can_be_changed_and_other_choices_stay(shop):
    box(shop, "Kind of day").set_value("leave out").run()
    box(shop, "Decimal mark").set_value(",").run()
    assert "Whole numbers from 1250 to 7250" in shown(shop)
    box(shop, "Decimal mark").set_value(".").run()
    assert "Numbers from 1.25 to 7.25" in shown(shop)
    assert shop.mine.spec.data.ignore == ("day",)


def test_kinds_and_the_target_reach_the_recipe(shop):
    box(shop, "Kind of price").set_value("category").run()
    box(shop, "Kind of id").set_value("number").run()
    box(shop, "Kind of day").set_value("leave out").run()
    assert inputs(shop.mine.table, shop.mine.spec.data)[0] == {"id": "number", "price": "category"}
    box(shop, "Column to predict").set_value("day").run()
    assert "in 9 classes" in shown(shop)
    assert shop.mine.spec.data.ignore == ()


def test_a_target_that_cannot_be_used_is_explained(shop):
    box(shop, "Column to predict").set_value("id").run()
    assert "different in every row" in shop.warning[0].value


def test_leaving_out_every_column_is_explained(open_page):
    assert "No column is left" in shown(open_page("data", data="blobs", ignore="0-1"))


def test_a_bad_file_or_choice_loses_nothing(shop):
    table = shop.mine.table
    box(shop, "Header").set_value(90).run()
    assert "Line 90" in shop.error[0].value
    upload(shop, b"%PDF-1.4\n\0", "a.pdf")
    assert "a\\.pdf was not opened" in shop.error[0].value
    next(button for button in shop.button if button.label == "Dismiss").click().run()
    assert not shop.error
    assert shop.mine.table is table


def test_an_upload_outlasts_a_look_at_an_example(shop):
    shop.button_group(key="data_origin").set_value("example").run()
    assert "342 rows in 3 classes" in shown(shop)
    shop.button_group(key="data_origin").set_value("upload").run()
    assert "30 rows in 2 classes" in shown(shop)


def test_rows_left_out_are_listed_by_line(open_page):
    app = upload(open_page("data"), "x,y,k\n" + "1,2,a\n2,1,b\n" * 3 + "3,b\n4,4,\n")
    doubts = next(frame.value for frame in app.dataframe if " why " in frame.value)
    assert doubts.index.tolist() == [8, 9]
    assert [why[:19] for why in doubts[" why "]] == ["Line 8 has 2 fields", "It has no label."]


def test_a_sheet_can_be_chosen(open_page):
    with pd.ExcelWriter(out := io.BytesIO(), engine="xlsxwriter") as book:
        for name, size in {"one": 4, "two": 6}.items():
            pd.DataFrame({"x": range(size), "k": ["a", "b"] * (size // 2)}).to_excel(book, sheet_name=name, index=False)
    app = upload(open_page("data"), out.getvalue(), "book.xlsx")
    box(app, "Sheet").set_value("two").run()
    assert "6 rows in 2 classes" in shown(app)


def test_many_columns_are_paged_and_can_be_searched(open_page):
    frame = pd.DataFrame({f"gene {n}": [n, 0.5, 3, 7] for n in range(40)} | {"k": list("abab")})
    app = upload(open_page("data"), frame.to_csv(index=False))
    assert shown(app).count('class="lab-card') == 24
    next(box for box in app.text_input if box.label == "Find a column").set_value("GENE 3").run()
    assert shown(app).count('class="lab-card') == 11


def test_names_and_classes_stay_text(open_page):
    frame = pd.DataFrame({name: [f"{other}!" for other in NASTY] * 3 for name in NASTY})
    app = upload(open_page("data"), frame.to_csv(index=False), "<i>.csv")
    assert app.mine.table.names == tuple(NASTY)
    assert "&lt;b&gt;" in shown(app)
    assert "&lt;i&gt;.csv" in shown(app)
    assert ">$x$!<" in shown(app)
    assert not any("![x]" in widget.label for widget in app.selectbox)


def test_a_skipped_line_can_be_taken_back(open_page):
    app = upload(open_page("data"), "x,k\n" + "1,a\n2,b\n" * 4 + "Total,12\n")
    next(box for box in app.checkbox if "Line 10, total" in box.label.replace("\\", "")).check().run()
    assert app.mine.table.lines[-1] == 10
    next(box for box in app.checkbox if "Line 10" in box.label).uncheck().run()
    assert app.mine.table.lines[-1] == 9


def test_the_headline_counts_only_labelled_rows_as_in_classes(open_page):
    app = upload(open_page("data"), "x,label\n" + "1,a\n2,b\n3,\n" * 4)
    assert "12 rows, of which 8 are labelled, in 2 classes" in shown(app)


def test_a_card_shows_its_missing_codes_and_can_overrule_them(open_page):
    app = upload(
        open_page("data"), "age,k\n" + "".join(f"{20 + n if n % 4 else 999},{'ab'[n % 2]}\n" for n in range(40))
    )
    codes = next(box for box in app.text_input if box.label == "Codes for “no answer”")
    assert codes.value == "999" and "25% missing" in shown(app)
    codes.set_value("").run()
    assert app.mine.spec.data.missing == (("age", ()),)
    assert "25% missing" not in shown(app) and "from 21 to 999" in shown(app)


def test_a_card_and_the_notices_follow_a_changed_kind(open_page):
    app = upload(open_page("data"), "size,k\n" + "1,a\n2,b\nbig,a\nsmall,b\n" * 5)
    box(app, "Kind of size").set_value("number").run()
    assert "50% missing" in shown(app) and "could not be read as a number" in shown(app)


def test_a_column_of_counts_says_so_and_can_be_made_an_input(open_page):
    rows = "".join(f"{town},{k},{n}\n" for n, (town, k) in enumerate([(t, k) for t in "xyz" for k in "ab"], 11))
    app = upload(open_page("data"), "town,label,Freq\n" + rows)
    assert box(app, "Kind of Freq").value == "counts the rows" and "from 1 column" in shown(app)
    box(app, "Kind of Freq").set_value("number").run()
    assert "from 2 columns" in shown(app)
