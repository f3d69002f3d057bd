"""How soon the Draw page answers a stroke."""

import statistics
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from playwright.sync_api import Page

from benchmarks.timing import duration, parser, print_table
from softmax_lab.drawing.handwriting import write_on_pad
from tests.support import live
from tests.support.pad import choose, drag

STROKES = 20

# From the lifting of the pointer to the frame after the last of the watched elements has changed.
STOPWATCH = """(selectors) => {
    const state = () => selectors.map((selector) => document.querySelector(selector).outerHTML);
    window.answered = new Promise((resolve) => addEventListener("pointerup", ({ timeStamp }) => {
        const before = state();
        const watcher = new MutationObserver(() => {
            if (state().some((now, i) => now === before[i])) return;
            watcher.disconnect();
            requestAnimationFrame(() => resolve((performance.now() - timeStamp) / 1000));
        });
        watcher.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
    }, { once: true }));
}"""


def _answer_times(page: Page, strokes: Iterable[Iterable[Sequence[float]]], watched: list[str]) -> list[str]:
    times = []
    for stroke in strokes:
        page.evaluate(STOPWATCH, watched)
        drag(page, stroke)
        times.append(page.evaluate("window.answered"))
        page.wait_for_timeout(150)
    return [str(len(times)), duration(statistics.median(times)), duration(max(times))]


def _digits(page: Page, rng: np.random.Generator) -> Iterator[Iterable[Sequence[float]]]:
    for _ in range(STROKES * 3 // 4):
        yield from (stroke[::2] for stroke in write_on_pad(int(rng.integers(10)), rng))
        choose(page, "Clear")


def _sprays(page: Page, rng: np.random.Generator) -> Iterator[Iterable[Sequence[float]]]:
    """Overlapping strokes of three classes, which no degree separates, so that every degree is tried."""
    for number in range(STROKES):
        if number < 3 or number % 5 == 0:
            choose(page, str(number % 3))
        yield rng.uniform((0.3, 0.3), (1.2, 0.7)) + np.linspace(0, rng.uniform(-0.2, 0.2, 2), 6)


def latencies() -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    with live.server() as server, live.browser() as browser:
        page = browser.new_context(viewport=live.LAPTOP).new_page()
        page.goto(f"{server.url}/draw")
        live.settle(page)
        yield ["Pen-up to new prediction", *_answer_times(page, _digits(page, rng), [".lab-pad", ".lab-cards"])]
        choose(page, "Points")
        yield ["Stroke to new regions, from blank", *_answer_times(page, _sprays(page, rng), [".lab-pad"])]
        choose(page, "Start from")
        choose(page, "The generated set")
        yield ["Stroke to new regions, on 5,000 points", *_answer_times(page, _sprays(page, rng), [".lab-pad"])]


def main() -> None:
    parser(__doc__).parse_args()
    print_table("The Draw page in Chromium", ["Action", "Strokes", "Median", "Slowest"], latencies())


if __name__ == "__main__":
    main()
