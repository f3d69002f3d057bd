"""Work that runs beside the pages: it takes turns, reports progress, and stops once nobody waits for it."""

import os
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from softmax_lab.errors import InputError
from softmax_lab.progress import Progress

TIME_LIMIT = float(os.environ.get("SOFTMAX_LAB_JOB_SECONDS", "600"))
PATIENCE = 10.0  # seconds that a job outlives the last look at it, which covers a reload or a change of page
QUICK = 1.0  # seconds of processor time that a job may use before it has to take its turn
LARGE = 8_000_000  # bytes of input from which a job takes its turn at once, because it will need much memory

# Large jobs go one at a time, and long jobs on small data have a lane of their own, so neither holds up the other.
_LARGE_LANE = threading.Semaphore(max(1, (os.cpu_count() or 1) // 4))
_LONG_LANE = threading.Semaphore(max(1, (os.cpu_count() or 1) // 2))
# Small jobs are many short NumPy calls, which run several times slower when threads pass the interpreter between them.
# So each has a first moment to itself, in which most of them finish.
_STARTING = threading.Lock()
MOMENT = 0.05  # seconds


class Abandoned(Exception):
    """Nobody is waiting for the job any more."""


@dataclass(eq=False)
class Job:
    key: Hashable
    share: float = 0.0
    message: str = ""
    result: Any = None
    error: BaseException | None = None
    done: threading.Event = field(default_factory=threading.Event)
    watchers: dict[int, float] = field(default_factory=dict)  # when each visitor last looked

    def start(self, work: Callable[[Progress], Any], size: int) -> None:
        with _STARTING:
            threading.Thread(target=self._run, args=(work, size), daemon=True).start()
            self.done.wait(MOMENT)

    def watch(self, visitor: int) -> None:
        self.watchers[visitor] = time.monotonic()

    def leave(self, visitor: int) -> None:
        self.watchers.pop(visitor, None)

    @property
    def abandoned(self) -> bool:
        return isinstance(self.error, Abandoned)

    def _run(self, work: Callable[[Progress], Any], size: int) -> None:
        held: list[threading.Semaphore] = []
        deadline = time.monotonic() + TIME_LIMIT

        def take_turn(lane: threading.Semaphore) -> None:
            nonlocal deadline
            while not lane.acquire(timeout=0.1):
                self.message = "Waiting for a turn: the server is busy with other heavy work"
                self._check_watched()
            held.append(lane)
            self.message, deadline = "", time.monotonic() + TIME_LIMIT

        def progress(share: float, message: str) -> None:
            self._check_watched()
            if not held and time.thread_time() > QUICK:
                take_turn(_LONG_LANE)
            if time.monotonic() > deadline:
                raise InputError(
                    f"This was stopped at the server's time limit of {TIME_LIMIT:g} seconds. "
                    "Use fewer rows, columns or steps, or the softmax-lab command, which has no limit."
                )
            self.share, self.message = min(max(share, self.share), 1.0), message

        try:
            if size >= LARGE:
                take_turn(_LARGE_LANE)
            self.result = work(progress)
        except (InputError, Abandoned) as error:
            self.error = type(error)(*error.args)  # without its traceback, which would keep the work's arrays alive
        except MemoryError:
            self.error = InputError("The server ran out of memory for this. Use fewer rows or columns.")
        except Exception as error:  # noqa: BLE001 (raised again in the page that waits for it)
            self.error = error
        finally:
            for lane in held:
                lane.release()
            self.done.set()

    def _check_watched(self) -> None:
        if time.monotonic() - max(list(self.watchers.values()), default=-float("inf")) > PATIENCE:
            raise Abandoned
