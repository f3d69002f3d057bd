"""The Explain page in Chromium: each slider, from its release to new numbers and pictures on the screen."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page

from benchmarks.timing import duration, parser, print_table
from tests.support import live

LINKS = {"four blobs": "data=blobs", "26 blobs": "data=blobs&data_classes=26&data_rows=20000", "digits": "data=digits"}
# Each slider's section, and its place among that section's sliders.
SLIDERS = {
    "Training step, in section 1": (1, 0),
    "Temperature": (1, 1),
    "ε": (3, 1),
    "Training step, in section 4": (4, 0),
    "Learning rate": (4, 1),
    "ψ": (5, 1),
    "Weight decay": (6, 0),
}
PLACES = (0.3, 0.7, 0.2, 0.6, 0.4)
WATCH = """() => {
    addEventListener("pointerup", () => (window.released = performance.now()), true);
    new MutationObserver((changes) => {
        const drawn = changes.some(({ target }) => target.closest(".stHtml, .lab-chart"));
        if (drawn) requestAnimationFrame(() => (window.changed = performance.now()));
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-drawn"] });
}"""


def answer_time(page: Page, control: Locator, place: float) -> float:
    """Return the seconds from a click, that far along the control, to the last change in a table or a chart."""
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    assert box
    page.mouse.click(box["x"] + place * box["width"], box["y"] + box["height"] / 2)
    time.sleep(0.05)
    live.settle(page)
    return page.evaluate("(window.changed - window.released) / 1000")


def slider_time(page: Page, section: int, position: int) -> float:
    """Return the median seconds that a section's slider takes."""
    page.locator(".st-key-section button").nth(section - 1).click()
    live.settle(page, 600)
    deeper = page.locator(".st-key-deeper")
    if deeper.count() and deeper.locator("input").is_checked() != (section in (1, 3) and position > 0):
        deeper.locator("label").click()
        live.settle(page)
    track = page.get_by_test_id("stSlider").nth(position).locator("[data-orientation=horizontal]").last
    return median(seconds for place in PLACES if (seconds := answer_time(page, track, place)) > 0)


def sliders(pages: list[Page]) -> Iterator[list[str]]:
    """Yield each slider's time on the first page and, if there is a second, its time there and the ratio."""
    for name, place in SLIDERS.items():
        ours, *others = (slider_time(page, *place) for page in pages)
        yield [name, duration(ours), *(f"{duration(other)} ({ours / other:.2f}×)" for other in others)]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", default="", help="run only the tables whose names hold this")
    options.add_argument("--baseline", type=Path, help="a checkout of another release, to time in the same run")
    chosen = options.parse_args()
    with ExitStack() as stack:
        servers, header = [stack.enter_context(live.server())], ["Slider", "Median"]
        if chosen.baseline:
            servers.append(stack.enter_context(live.server(cwd=chosen.baseline, PYTHONPATH=str(chosen.baseline))))
            header.append("Baseline (ours ÷ it)")
        browser = stack.enter_context(live.browser())
        for name, link in LINKS.items():
            if chosen.only not in name:
                continue
            pages = [browser.new_context(viewport=live.LAPTOP).new_page() for _ in servers]
            for page, server in zip(pages, servers, strict=True):
                page.goto(f"{server.url}/explain?{link}")
                live.settle(page, 600)
                page.evaluate(WATCH)
            print_table(name, header, sliders(pages))
            for page in pages:
                page.context.close()


if __name__ == "__main__":
    main()
