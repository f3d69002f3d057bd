"""A room of visitors on one server, each moving the learning-rate slider about every three seconds.

Each has four blobs with a seed of their own, so that nobody is answered from another's result. The load goes only to
the servers that this starts on 127.0.0.1, and it ends by itself.
"""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import numpy as np
import psutil

from benchmarks.timing import duration, parser, print_table
from tests.support import live, proxy
from tests.support.samples import mixed_csv
from tests.support.visitor import visitor

ROOM = 30
PAUSE = 3.0
SLIDER = "Learning rate"
HEADER = ["Load", "Answers", "Median", "95th percentile", "Slowest", "Errors"]


def _learner(port: int, seed: int, over: Event) -> list[tuple[float, float, bool]]:
    """When each answer came, how long it took, and whether it held an error."""
    rng, answers = random.Random(seed), []
    over.wait(rng.uniform(0, PAUSE))
    with visitor(port) as guest:
        guest.open("train", f"data=blobs&data_seed={seed}")
        rates = list(guest.widget("slider", SLIDER).options)
        rng.shuffle(rates)
        while not over.wait(rng.uniform(0.5, 1.5) * PAUSE):
            rates.append(rates.pop(0))
            taken = guest.choose("slider", SLIDER, rates[0])
            answers.append((time.monotonic(), taken, bool(guest.errors)))
    return answers


@contextmanager
def _room(port: int, visitors: int, row: list[object]) -> Iterator[None]:
    """Keep the room busy, and add to `row` the figures of the answers that came while the block ran."""
    over = Event()
    with ThreadPoolExecutor(visitors) as pool:
        learners = [pool.submit(_learner, port, seed, over) for seed in range(visitors)]
        try:
            time.sleep(3 * PAUSE)  # everyone has arrived
            began = time.monotonic()
            yield
        finally:
            over.set()
        _, taken, errors = np.array([one for learner in learners for one in learner.result() if one[0] > began]).T
    row += [len(taken), *map(duration, np.percentile(taken, [50, 95, 100])), int(errors.sum())]


def _analyst(port: int, data: bytes) -> float:
    """Upload a table and have it trained, then leave."""
    with visitor(port) as guest:
        guest.open("data", "data=iris")
        taken = guest.upload("table.csv", data) + guest.open("evaluate")
        if guest.errors or not any("lab-answer" in block.body for block in guest.shown("html")):
            raise RuntimeError(f"The table was not trained: {[alert.body for alert in guest.shown('alert')]}")
    return taken


def _load(name: str, port: int, visitors: int, meanwhile: Callable[[], object]) -> list[object]:
    row: list[object] = [name]
    with _room(port, visitors, row):
        meanwhile()
    return row


def crowds(seconds: float) -> Iterator[list[object]]:
    large, taken = mixed_csv(megabytes=90), []
    with live.server() as one:
        yield _load(f"{ROOM} visitors", one.port, ROOM, lambda: time.sleep(seconds))
        row = _load("", one.port, ROOM - 1, lambda: taken.append(_analyst(one.port, large)))
        yield [f"{ROOM - 1}, while one more uploads and trains 90 MB in {duration(taken[0])}", *row[1:]]
        yield _load(f"{2 * ROOM} visitors", one.port, 2 * ROOM, lambda: time.sleep(seconds))
    if proxy.NGINX:
        with proxy.replicas() as two:
            for visitors in (2 * ROOM, 3 * ROOM):
                yield _load(f"{visitors} visitors, two replicas", two.port, visitors, lambda: time.sleep(seconds))


def beside(baseline: Path, seconds: float) -> Iterator[list[object]]:
    """The same room on this checkout's server and on another's, one after the other."""
    for name, start in (("This checkout", live.server), ("The baseline", lambda: live.server_from(baseline))):
        with start() as one:
            yield _load(f"{name}, {ROOM} visitors", one.port, ROOM, lambda: time.sleep(seconds))


def soak(minutes: int) -> None:
    """The room, and every 20 seconds a newcomer who trains a new 1 MB table. Idle work is kept for two minutes."""
    with live.server(SOFTMAX_LAB_KEEP_MINUTES="2") as one:
        process, memory = psutil.Process(one.pid), []

        def newcomers() -> None:
            began = time.monotonic()
            for turn in range(3 * minutes):
                _analyst(one.port, mixed_csv(megabytes=1, seed=turn))
                time.sleep(max(0, began + 20 * (turn + 1) - time.monotonic()))
                memory.append(round(process.memory_info().rss / 1e6))

        print_table("Soak", HEADER, [_load(f"{ROOM} visitors and newcomers, {minutes} min", one.port, ROOM, newcomers)])
    print_table("Memory in the soak", ["Minute", *map(str, range(1, minutes + 1))], [["MB", *memory[2::3]]])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=float, default=30, help="of each load; 0 leaves them out")
    arguments.add_argument("--minutes", type=int, default=10, help="of the soak; 0 leaves it out")
    arguments.add_argument("--baseline", type=Path, help="another checkout: compare one room with it, and do no more")
    options = arguments.parse_args()
    if options.baseline:
        print_table("A crowd, beside the baseline", HEADER, beside(options.baseline, options.seconds))
        return
    if options.seconds:
        print_table("A crowd", HEADER, crowds(options.seconds))
    if options.minutes:
        soak(options.minutes)


if __name__ == "__main__":
    main()
