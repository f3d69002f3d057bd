import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support import live

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
AWKWARD = ["![x](y)", "<b>bold</b>", r"$\frac{1$", "=1+1"]
# KaTeX marks a formula that it can't parse, but shows an unknown command in its error colour and carries on.
ERRORS = ".katex-error, .katex [mathcolor='#cc0000']"


def turn_to(page, section):
    page.locator(".st-key-section button").nth(section - 1).click()
    live.settle(page)


def contrasts(page):
    """The contrast with the page of each colour that the formulas use."""
    paper, *inks = page.evaluate(
        """() => {
            const inks = [...document.querySelectorAll('.katex [style*=color]')].map(e => getComputedStyle(e).color);
            return [getComputedStyle(document.querySelector('.stApp')).backgroundColor, ...new Set(inks)];
        }"""
    )

    def light(colour):
        parts = np.array(colour[4:-1].split(","), float) / 255
        return np.where(parts < 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]

    return [(max(light(ink), light(paper)) + 0.05) / (min(light(ink), light(paper)) + 0.05) for ink in inks]


def test_every_section_renders_and_names_stay_text_on_a_phone(visit, server):
    random, file = np.random.default_rng(0), io.StringIO()
    rows = ([*random.normal(row % 4, 1, 3).round(2), AWKWARD[row % 4]] for row in range(80))
    csv.writer(file).writerows([[*AWKWARD[:3], "class"], *rows])
    page = visit("/data", viewport={"width": 390, "height": 800})
    upload = {"name": "odd.csv", "mimeType": "text/csv", "buffer": file.getvalue().encode()}
    page.locator("input[type=file]").first.set_input_files(upload)
    page.locator(".st-key-corner").get_by_text("odd").first.wait_for()
    page.goto(server.url + "/explain?deeper=1")
    explain = page.locator(".st-key-explain")
    for section in range(1, 8):
        turn_to(page, section)
        assert explain.locator(".katex-display").count() >= 1
        assert explain.locator(ERRORS).count() == 0
        assert not any("$" in words for words in explain.get_by_test_id("stMarkdown").all_inner_texts())
        assert (
            explain.locator("img").count()
            == explain.locator("b", has_text="bold").filter(has_not_text="<b>").count()
            == 0
        )
        assert any(name in explain.inner_text() for name in AWKWARD)
        assert page.locator(".katex-display").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth + 2)")
        assert page.locator(".stMain").evaluate("e => e.scrollWidth <= e.clientWidth")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_terms_colours_can_be_read(visit, theme):
    found = contrasts(visit("/explain?data=iris&section=3&deeper=1", color_scheme=theme))
    assert len(found) == 7
    assert min(found) >= 4.5


def numbers(page):
    return page.locator(".lab-answer, .lab-numbers, .lab-row").all_inner_texts()


def slide(page, key, share):
    """Tap a slider, that far along it."""
    track = page.locator(f".st-key-{key} [data-orientation=horizontal]").last
    track.scroll_into_view_if_needed()
    box = track.bounding_box()
    page.touchscreen.tap(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    live.settle(page)


def picture(page, script):
    return page.locator(".st-key-explain_picture .lab-chart").evaluate(script)


@pytest.mark.parametrize("touch", [False, True])
def test_a_point_chooses_the_row_and_the_next_sections_keep_its_probability(visit, touch):
    page = visit("/explain?data=bills", **(PHONE if touch else {}))
    page.locator(".st-key-explain_picture").scroll_into_view_if_needed()
    row, x, y = picture(
        page,
        """chart => {
            const { x, y, width, height } = chart.querySelector('.point').getBoundingClientRect();
            const all = [...chart.querySelectorAll('.trace')[0].querySelectorAll('.point')];
            const boxes = all.map((point) => point.getBoundingClientRect());
            const left = boxes.reduce((best, box, i) => (box.x < boxes[best].x ? i : best), 0);
            return [chart.data[0].customdata[left], boxes[left].x + width / 2, boxes[left].y + height / 2];
        }""",
    )
    (page.touchscreen.tap if touch else page.mouse.click)(x, y)
    expect(page.locator(".lab-row")).to_contain_text(f"Row {row} ", timeout=60_000)
    live.settle(page)
    assert f"row={row}" in page.url
    probability = page.locator(".marked .bar").first.inner_text()
    turn_to(page, 3)
    assert page.locator(".marked .bar").first.inner_text() == probability


def test_a_copied_address_gives_a_second_browser_the_same_numbers(visit, server):
    page, seen = visit("/explain?data=moons&data_rows=200&deeper=1", **PHONE), {}
    slide(page, "step", 0.3)
    for section, key in {1: "temperature", 4: "alpha", 5: "psi", 6: "decay"}.items():
        turn_to(page, section)
        before = numbers(page)
        slide(page, key, 0.85)
        seen[section] = numbers(page)
        assert seen[section] != before
    copy = visit(page.url.removeprefix(server.url))
    for section in reversed(seen):
        turn_to(copy, section)
        assert numbers(copy) == seen[section]


def test_an_update_shows_the_boundary_before_and_after_and_next_starts_at_the_top(visit):
    page = visit("/explain?data=bills&section=3")
    page.get_by_role("button", name="Next: one update").click()
    live.settle(page)
    assert page.locator(".stMain").evaluate("e => e.scrollTop") == 0
    page.get_by_role("button", name="Go back to the start").click()
    live.settle(page)
    dotted, solid = "chart => chart.layout.images[2].source", "chart => chart.layout.images[1].source"
    before, after = picture(page, dotted), picture(page, solid)
    assert len(before) > 2000  # so there are dots in it
    page.locator(".st-key-alpha input").press("ArrowRight")
    live.settle(page)
    assert picture(page, dotted) == before and picture(page, solid) != after


def test_a_section_of_a_lessons_run_has_that_runs_learning_rate(visit, server):
    page = visit("/explain?data=bills&section=4", **PHONE)
    slide(page, "alpha", 0.3)
    page.goto(f"{server.url}/explain?data=overlapping&data_rows=500&data_classes=3&rate=30&steps=20&l2=0.1&section=4")
    live.settle(page)
    expect(page.locator(".lab-answer")).to_contain_text("raises J")
