"""From releasing the learning-rate slider to the redrawn picture, in Chromium, on the four blobs.

Every move is to a rate and split that the server has not seen, so nothing comes from a cache. With `--baseline`,
another checkout's Train page takes turns with this one, so that both meet the same load.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.timing import duration, parser, print_table
from softmax_lab.ui.links import OPTION_CHOICES
from tests.support import live
from tests.support.sliders import drag

RATES = [rate for rate in OPTION_CHOICES["rate"] if 0.002 <= rate <= 20 and rate != 0.5]
WARM_UPS = 2
# One clock stops after the frame that shows new regions, and one once the loss curves are new as well.
WATCH = """() => {
    const state = () => {
        const [map, losses] = document.querySelectorAll('.js-plotly-plot');
        return [
            map?.querySelector('image')?.href.baseVal,
            losses?.querySelector('.scatterlayer .js-line')?.getAttribute('d'),
        ];
    };
    const before = state();
    const wait = (count) => new Promise((resolve) => addEventListener('pointerup', ({ timeStamp }) => {
        const look = () => state().slice(0, count).every((part, i) => part && part !== before[i])
            ? setTimeout(() => resolve((performance.now() - timeStamp) / 1000))
            : requestAnimationFrame(look);
        look();
    }, { once: true, capture: true }));
    window.redrawn = Promise.all([wait(1), wait(2)]);
}"""


def _moves(page: Page) -> Iterator[list[float]]:
    for rate in [rate for pair in zip(RATES[:8], RATES[8:], strict=True) for rate in pair]:
        page.evaluate(WATCH)
        drag(page, rate)
        page.wait_for_timeout(150)
        page.mouse.up()
        yield page.evaluate("window.redrawn")
        page.wait_for_timeout(300)


def measure(browser: Browser, server: live.Server, seed: int) -> Iterator[tuple[float, float, float, float]]:
    """For each move: the two waits, the server's processor time and the bytes that it sent."""
    page, sizes = browser.new_context(viewport=live.LAPTOP, reduced_motion="reduce").new_page(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
    page.goto(f"{server.url}/train?data=blobs&seed={seed}")
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot .main-svg').length >= 6", timeout=90_000)
    live.settle(page)
    process = psutil.Process(server.pid)
    busy = sum(process.cpu_times()[:2])
    for regions, everything in _moves(page):
        before, busy = busy, sum(process.cpu_times()[:2])
        yield regions, everything, busy - before, sum(sizes)
        sizes.clear()
    page.context.close()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--baseline", type=Path, help="another checkout to compare with")
    arguments.add_argument("--visits", type=int, default=4, help="to each page, with 16 moves in each")
    options = arguments.parse_args()
    with live.browser() as browser, ExitStack() as running:
        servers = {"This checkout": running.enter_context(live.server())}
        if options.baseline:
            servers["The baseline"] = running.enter_context(live.server_from(options.baseline))
        visits = [
            list(zip(*(measure(browser, server, seed) for server in servers.values()), strict=True))
            for seed in range(options.visits)
        ]
    medians = np.median(np.array(visits)[:, WARM_UPS:], axis=(0, 1))  # (servers, figures)
    print_table(
        "Slider release to redrawn picture, four blobs, medians",
        [
            "Train page of",
            "Regions",
            "Loss curves too",
            "Server processor time",
            "Sent",
            "Regions against the last row",
        ],
        [
            [name, *map(duration, own[:3]), f"{own[3] / 1000:.0f} kB", f"{own[0] / medians[-1, 0]:.2f}×"]
            for name, own in zip(servers, medians, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
