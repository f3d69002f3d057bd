"""The Explain page in Chromium: opening each section, and each slider from release to new numbers on the screen."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page

from benchmarks.timing import duration, parser, print_table
from tests.support import live

LINKS = {"four blobs": "data=blobs", "26 blobs": "data=blobs&data_classes=26&data_rows=20000", "digits": "data=digits"}
FILES = ("letter-recognition.data", "adult.data", "spam.csv")
PLACES = (0.3, 0.7, 0.2, 0.6, 0.4)
WATCH = """() => {
    addEventListener("pointerup", () => (window.released = performance.now()), true);
    new MutationObserver((changes) => {
        const drawn = changes.some(({ target }) => target.closest(".stHtml, .lab-chart"));
        if (drawn) requestAnimationFrame(() => (window.changed = performance.now()));
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-drawn"] });
}"""


def answer_time(page: Page, control: Locator, place: float = 0.5) -> float:
    """Seconds from a click, that far along the control, to the last change in a table or a chart."""
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    assert box
    page.mouse.click(box["x"] + place * box["width"], box["y"] + box["height"] / 2)
    time.sleep(0.2)
    live.settle(page)
    return page.evaluate("(window.changed - window.released) / 1000")


def sections(page: Page) -> Iterator[tuple[str, ...]]:
    page.evaluate(WATCH)
    tabs = page.locator(".st-key-section button").all()
    for tab in [*tabs[1:], tabs[0]]:
        opening, medians = answer_time(page, tab), []
        for slider in page.get_by_test_id("stSlider").all():
            track = slider.locator("[data-orientation=horizontal]").last
            times = [answer_time(page, track, place) for place in PLACES]
            name = slider.get_by_test_id("stWidgetLabel").inner_text()
            medians.append(f"{name}: {duration(median(t for t in times if t > 0))}")
        yield tab.inner_text(), duration(opening), "; ".join(medians)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", help="run only the tables whose names hold this")
    chosen = options.parse_args()
    files = {name: chosen.tables / name for name in FILES} if chosen.tables else {}
    with live.server() as server, live.browser() as browser:
        for name, source in (LINKS | files).items():
            if chosen.only and chosen.only not in name:
                continue
            page = browser.new_context(viewport=live.LAPTOP).new_page()
            if isinstance(source, Path):
                page.goto(f"{server.url}/data")
                page.locator("input[type=file]").first.set_input_files(source)
                page.locator(".st-key-corner").get_by_text(name[:4]).first.wait_for()
                live.go_to(page, "Explain")
            else:
                page.goto(f"{server.url}/explain?{source}")
            live.settle(page, 600)
            print_table(name, ["Section", "First opening", "Sliders, at the median"], sections(page))
            page.context.close()


if __name__ == "__main__":
    main()
