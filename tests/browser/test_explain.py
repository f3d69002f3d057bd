import csv
import io

import numpy as np
import pytest

from tests.support import live

HOSTILE = ["![x](y)", "<b>bold</b>", r"$\frac{1$", "=1+1"]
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
    rows = ([*random.normal(row % 4, 1, 3).round(2), HOSTILE[row % 4]] for row in range(80))
    csv.writer(file).writerows([[*HOSTILE[:3], "class"], *rows])
    page = visit("/data", viewport={"width": 390, "height": 800})
    upload = {"name": "odd.csv", "mimeType": "text/csv", "buffer": file.getvalue().encode()}
    page.locator("input[type=file]").first.set_input_files(upload)
    page.locator(".st-key-corner").get_by_text("odd").first.wait_for()
    page.goto(server.url + "/explain")
    lesson = page.locator(".st-key-lesson")
    for section in range(1, 8):
        turn_to(page, section)
        assert lesson.locator(".katex-display").count() >= 2
        assert lesson.locator(ERRORS).count() == 0
        assert not any("$" in words for words in lesson.get_by_test_id("stMarkdown").all_inner_texts())
        assert (
            lesson.locator("img").count()
            == lesson.locator("b", has_text="bold").filter(has_not_text="<b>").count()
            == 0
        )
        assert sum(name in " ".join(lesson.locator("th").all_text_contents()) for name in HOSTILE) >= 2
        assert page.locator(".katex-display").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth + 2)")
        assert page.locator(".stMain").evaluate("e => e.scrollWidth <= e.clientWidth")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_terms_colours_can_be_read(visit, theme):
    found = contrasts(visit("/explain?data=iris", color_scheme=theme))
    assert len(found) == 7
    assert min(found) >= 4.5


def test_a_copied_link_opens_on_the_same_section_and_row(visit, server):
    page = visit("/explain?data=moons&data_rows=200")
    page.get_by_role("button", name="Worst").click()
    live.settle(page)
    page.get_by_role("button", name="Next: the cost").click()
    live.settle(page)
    assert page.locator(".stMain").evaluate("e => e.scrollTop") == 0
    copy = visit(page.url.removeprefix(server.url))
    assert "mean surprise" in copy.locator(".lab-answer").inner_text()
    assert copy.locator(".lab-sheets").all_inner_texts() == page.locator(".lab-sheets").all_inner_texts()
