import csv
import io
import re
from xml.etree import ElementTree

import docx
import numpy as np
import pytest
import statsmodels.api as sm
from playwright.sync_api import expect

from tests.support import live

NUMBER, CATEGORY = "=1+1", "<b>$x$</b>"
LEVELS, CLASSES = ["![x](http://127.0.0.1:1/y)", "*plain*"], ["<i>a</i>", "@b %{x}", ":red[c]"]


def choose(page, box, option):
    box.click()
    page.get_by_role("option", name=option, exact=True).click()
    live.settle(page)


def downloaded(page, button):
    with page.expect_download() as waiting:
        button.click()
    return waiting.value.path().read_text("utf-8-sig")


def test_from_a_file_with_odd_names_to_a_table_and_a_plot_to_publish(visit):
    rng, file = np.random.default_rng(0), io.StringIO()
    x, level = rng.normal(size=300).round(2), rng.choice(2, 300, p=[0.7, 0.3])
    y = (np.c_[0 * x, x, level] + rng.gumbel(size=(300, 3))).argmax(1)
    rows = zip(x, np.array(LEVELS)[level], np.array(CLASSES)[y], strict=True)
    csv.writer(file).writerows([[NUMBER, CATEGORY, "class"], *rows])
    peer = sm.MNLogit(y, np.c_[np.ones(300), x, level == 0]).fit(disp=0)

    page = visit(color_scheme="dark")
    page.set_input_files("input[type=file]", {"name": "odd.csv", "mimeType": "", "buffer": file.getvalue().encode()})
    page.locator(".st-key-corner").get_by_text("odd").first.wait_for()
    live.go_to(page, "Coefficients")
    choose(page, page.get_by_role("combobox", name="Reference class"), CLASSES[0])
    page.get_by_text("Terms", exact=True).click()
    live.settle(page)
    choose(page, page.get_by_role("combobox", name="Baseline of"), LEVELS[1])

    plot = page.locator(".st-key-coefficients_forest")
    box = plot.bounding_box()
    assert box["y"] + box["height"] <= live.LAPTOP["height"]
    assert plot.locator(".ytick").all_text_contents() == [NUMBER, f"{CATEGORY}: {LEVELS[0]} vs {LEVELS[1]}"]
    assert set(plot.locator(".legendtext").all_text_contents()) == {f"{c} against {CLASSES[0]}" for c in CLASSES[1:]}
    drawn = sorted(float(text.split()[0]) for text in plot.locator(".y2tick").all_text_contents())
    assert drawn == pytest.approx(np.sort(np.exp(peer.params[1:]), None), abs=0.006)

    mark = plot.locator(".scatterlayer .point").nth(1).bounding_box()
    page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    opening = f"Where “{CATEGORY}” is “{LEVELS[0]}”, the odds of"
    expect(page.get_by_text(re.compile("\u2060?".join(map(re.escape, opening))))).to_be_visible(timeout=60_000)
    live.settle(page)
    plot.hover()
    picture = ElementTree.fromstring(downloaded(page, plot.locator('[data-title^="Save"]')))
    assert f"{CATEGORY}: {LEVELS[0]} vs {LEVELS[1]}" in picture.itertext()

    cells = set(page.locator(".lab-figures td").all_text_contents())
    assert {NUMBER, f"{CATEGORY}={LEVELS[0]}", LEVELS[1], *CLASSES} <= cells
    text = downloaded(page, page.get_by_role("link", name="Download coefficients"))
    saved = [row for row in csv.DictReader(io.StringIO(text)) if row["class"] == f"'{CLASSES[1]}"]
    assert saved[1]["term"] == f"'{NUMBER}"
    assert [float(row["std_error"]) for row in saved] == pytest.approx(peer.bse[:, 0])

    page.get_by_role("tab", name="For a paper").click()
    expect(page.locator(".lab-paper th[scope=row]")).to_have_text(2 * [NUMBER, CATEGORY, *LEVELS], timeout=60_000)
    assert r"\$x\$" in downloaded(page, page.get_by_role("link", name="Download LaTeX"))
    document = docx.Document(live.download(page, "Download Word").path().open("rb"))
    assert [row.cells[0].text for row in document.tables[0].rows[2:]] == [NUMBER, CATEGORY, *LEVELS]

    choose(page, page.get_by_role("combobox", name="Interactions"), f"{NUMBER} × {CATEGORY}")
    curves = page.locator(".st-key-coefficients_adjusted")
    expect(curves.locator(".legendtext")).to_have_text(LEVELS, timeout=60_000)
    assert set(curves.locator(".annotation-text").all_text_contents()) == set(CLASSES)


def test_separation_on_a_phone(visit):
    page = visit("/coefficients?data=iris", viewport={"width": 390, "height": 800})
    expect(page.get_by_text("“setosa” is completely separated")).to_be_visible()
    assert page.locator(".lab-figures tr.withheld td:first-child").all_text_contents() == ["setosa"] * 5
    assert page.locator(".st-key-coefficients_narrow .y2tick").count() == 4
    for part in (".st-key-coefficients_narrow", ".lab-sheet"):
        assert page.locator(part).evaluate("part => part.scrollWidth <= part.clientWidth")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
