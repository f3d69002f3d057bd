"""Short work alone, and beside another visitor's training run of over a minute, on one server on 127.0.0.1.

Each piece of short work has a seed of its own, so that nothing comes from a cache.
"""

import itertools
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed

from benchmarks.timing import duration, parser, print_table
from tests.support import live
from tests.support.samples import mixed_csv
from tests.support.visitor import visitor

LONG_RUN = "data=digits&optimiser=batch&steps=100000"
SHORT_RUN = "data=digits&optimiser=batch&steps=300"
HEAD_START = 3.0  # seconds
REPEATS = 3
_seeds = itertools.count(1)


def _train(port: int) -> float:
    with visitor(port) as guest:
        return guest.open("explain", f"{SHORT_RUN}&seed={next(_seeds)}")


def _upload(port: int) -> float:
    data = mixed_csv(megabytes=15, seed=next(_seeds))
    with visitor(port) as guest:
        guest.open("data", "data=iris")
        seconds = guest.upload("table.csv", data)
        if not any("153,061 rows" in block.body for block in guest.shown("html")):
            raise RuntimeError(f"The table was not opened: {guest.errors}")
        return seconds


@contextmanager
def _long_run(port: int) -> Iterator[None]:
    """Keep a visitor waiting for the long run. It is an error if that ends before the block does."""
    with visitor(port) as guest:

        def wait() -> None:
            with suppress(ConnectionClosed):
                guest.open("explain", LONG_RUN)

        waiting = threading.Thread(target=wait, daemon=True)
        waiting.start()
        time.sleep(HEAD_START)
        yield
        if not waiting.is_alive():
            raise RuntimeError("The long run ended too soon.")


def main() -> None:
    parser(__doc__).parse_args()
    kinds: dict[str, Callable[[int], float]] = {"A short training run": _train, "Uploading 15 MB": _upload}
    with live.server() as server:

        def medians() -> list[float]:
            return [statistics.median(work(server.port) for _ in range(REPEATS)) for work in kinds.values()]

        _train(server.port)  # loads the digits
        alone = medians()
        with _long_run(server.port):
            beside = medians()
    rows = ([name, duration(a), duration(b), f"{b / a:.2f}×"] for name, a, b in zip(kinds, alone, beside, strict=True))
    print_table("Short work beside long work, medians", ["Work", "Alone", "Beside a long run", "Ratio"], rows)


if __name__ == "__main__":
    main()
