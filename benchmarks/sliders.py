"""From releasing the learning-rate slider to the redrawn picture, in Chromium, against plain st.plotly_chart.

The peer is the same page on the four blobs, with the same regions, points, loss curves and weights. Every move is to a
rate and split that the server has not seen, so nothing comes from a cache. The two take turns, so that both meet the
same load.
"""

import sys
from collections.abc import Iterator

import numpy as np
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.timing import duration, parser, print_table
from softmax_lab.ui.links import OPTION_CHOICES
from tests.support import live
from tests.support.sliders import drag

RATES = [rate for rate in OPTION_CHOICES["rate"] if 0.002 <= rate <= 20 and rate != 0.5]
WARM_UPS = 2
VISITS = 4
PEER = (sys.executable, "-m", "benchmarks.plain_charts")
# One clock stops after the frame that shows new regions, and one once the loss curves and weights are new as well.
WATCH = """() => {
    const state = () => {
        const [map, losses, weights] = document.querySelectorAll('.js-plotly-plot');
        return [
            map?.querySelector('image')?.href.baseVal,
            losses?.querySelector('.scatterlayer .js-line')?.getAttribute('d'),
            weights?.querySelector('.heatmaplayer')?.textContent,
        ];
    };
    const before = state();
    const wait = (count) => new Promise((resolve) => addEventListener('pointerup', ({ timeStamp }) => {
        const look = () => state().slice(0, count).every((part, i) => part && part !== before[i])
            ? setTimeout(() => resolve((performance.now() - timeStamp) / 1000))
            : requestAnimationFrame(look);
        look();
    }, { once: true, capture: true }));
    window.redrawn = Promise.all([wait(1), wait(3)]);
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
    page, sizes = browser.new_context(viewport=live.LAPTOP).new_page(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
    page.goto(f"{server.url}/train?data=blobs&seed={seed}")
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot .main-svg').length >= 9", timeout=90_000)
    process = psutil.Process(server.pid)
    busy = sum(process.cpu_times()[:2])
    for regions, everything in _moves(page):
        before, busy = busy, sum(process.cpu_times()[:2])
        yield regions, everything, busy - before, sum(sizes)
        sizes.clear()
    page.context.close()


def main() -> None:
    parser(__doc__).parse_args()
    with live.browser() as browser, live.server() as server, live.server(launcher=PEER) as peer:
        visits = np.array(
            [
                list(zip(measure(browser, server, seed), measure(browser, peer, seed), strict=True))
                for seed in range(VISITS)
            ]
        )
    ours, plain = np.median(visits[:, WARM_UPS:], axis=(0, 1))
    print_table(
        "Slider release to redrawn picture, four blobs, medians",
        ["Drawn by", "2-D picture", "All three figures", "Server processor time", "Sent", "Speed-up (picture, all)"],
        [
            [
                name,
                *map(duration, result[:3]),
                f"{result[3] / 1000:.0f} kB",
                f"{plain[0] / result[0]:.1f}×, {plain[1] / result[1]:.1f}×",
            ]
            for name, result in (("The Train page", ours), ("st.plotly_chart", plain))
        ],
    )


if __name__ == "__main__":
    main()
