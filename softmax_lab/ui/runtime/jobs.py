"""Work that runs beside the pages. It reports progress, gives way to shorter work, and stops once nobody waits."""

import os
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from softmax_lab.errors import InputError
from softmax_lab.limits import MEGABYTE
from softmax_lab.progress import Progress
from softmax_lab.ui.runtime import settings

PATIENCE = 10.0  # seconds that a job keeps running after a tab last polled it, to survive a reload or a page change
FIRST_MOMENT = 0.05  # seconds for which a new job blocks others from starting; most finish within it
LEAD = 0.25  # seconds that a job may have run longer than others before it pauses for them
AT_ONCE = max(1, (os.cpu_count() or 1) // 2)  # jobs that run side by side; the other cores serve pages
SMALL_INPUT = MEGABYTE  # a job with a smaller input never waits for memory
SIDE_INPUT = 64 * MEGABYTE  # the most input that all jobs but the largest may work on together
WAITING = "Waiting for a turn: the server is busy with other work"

_started: set["Job"] = set()
_lock = threading.Lock()
# Small jobs are many short NumPy calls, which run several times slower when threads contend for the GIL.
_starting = threading.Lock()


class Abandoned(Exception):
    """Nobody is waiting for the job any more."""


@dataclass(eq=False)
class Job:
    """One computation in a thread of its own. When `done` is set, it has either a result or an error."""

    key: Hashable
    size: int = 0  # of its input, in bytes
    fraction: float = 0.0
    message: str = ""
    result: Any = None
    error: BaseException | None = None
    done: threading.Event = field(default_factory=threading.Event)
    watchers: dict[str, float] = field(default_factory=dict)  # when each tab last looked
    _began: float = 0.0  # moved forward by the length of each pause

    def start(self, work: Callable[[Progress], Any]) -> None:
        """Run `work` in a new thread, and return when it finishes or after FIRST_MOMENT seconds."""
        with _starting:
            threading.Thread(target=self._run, args=(work,), daemon=True).start()
            self.done.wait(FIRST_MOMENT)

    def run_to_end(self, work: Callable[[Progress], Any]) -> None:
        """Run `work`, and wait for it however long it takes. This is for a request, which no tab is watching."""
        self.watch("request")
        self.start(work)
        while not self.done.wait(PATIENCE / 2):
            self.watch("request")

    def watch(self, tab_id: str) -> None:
        """Note that a tab is waiting for the job."""
        self.watchers[tab_id] = time.monotonic()

    def leave(self, tab_id: str) -> None:
        """Note that a tab no longer wants the job."""
        self.watchers.pop(tab_id, None)

    def outcome(self) -> Any:
        """Return the result of a finished job, or raise its error."""
        if isinstance(self.error, InputError):
            raise _without_traceback(self.error)
        if self.error:
            raise self.error
        return self.result

    @property
    def abandoned(self) -> bool:
        """Whether it stopped because nobody was waiting."""
        return isinstance(self.error, Abandoned)

    @property
    def _seconds_run(self) -> float:
        """How long the job has been running, not counting pauses."""
        return time.monotonic() - self._began

    @property
    def _wanted(self) -> bool:
        """Whether any watcher has polled the job in the last PATIENCE seconds."""
        return any(time.monotonic() - looked <= PATIENCE for looked in list(self.watchers.values()))

    def _run(self, work: Callable[[Progress], Any]) -> None:
        """The thread's body: wait for memory, run `work`, store its result or error, and set `done`."""
        try:
            while not self._claim_memory():
                self._pause()
            self.message = ""
            self.result = work(self._report)
        except (InputError, Abandoned) as error:
            self.error = _without_traceback(error)
        except MemoryError:
            self.error = InputError("The server ran out of memory for this. Use fewer rows or columns.")
        except Exception as error:  # noqa: BLE001 (raised again in the page that waits for it)
            self.error = error
        except BaseException as error:  # noqa: BLE001 (such as a Rust library's panic, which a page would not catch)
            self.error = RuntimeError(f"The job died of {type(error).__name__}.").with_traceback(error.__traceback__)
        finally:
            _started.discard(self)
            self.done.set()

    def _report(self, fraction: float, message: str) -> None:
        """The work's progress callback, and so the place where it pauses or stops."""
        if not self._wanted:
            raise Abandoned
        while self._is_ahead():
            self._pause()
        if self._seconds_run > settings.JOB_SECONDS:
            raise InputError(
                f"This was stopped at the server's time limit of {settings.JOB_SECONDS:g} seconds. "
                "Use fewer rows, columns or steps, or the softmax-lab command, which has no limit."
            )
        self.fraction, self.message = min(max(fraction, self.fraction), 1.0), message

    def _claim_memory(self) -> bool:
        """Join the started jobs if there is memory for it. One large job leaves room for smaller ones beside it."""
        with _lock:
            sizes = [self.size, *(job.size for job in _started.copy())]
            if self.size >= SMALL_INPUT and sum(sizes) - max(sizes) > SIDE_INPUT:
                return False
            self._began = time.monotonic()
            _started.add(self)
            return True

    def _is_ahead(self) -> bool:
        """Whether this job should pause, because at least AT_ONCE others have run for LEAD seconds less than it."""
        most = self._seconds_run - LEAD
        return sum(FIRST_MOMENT < job._seconds_run < most and job._wanted for job in _started.copy()) >= AT_ONCE

    def _pause(self) -> None:
        """Sleep briefly, without counting that as running time. Raises Abandoned if nobody is waiting."""
        if not self._wanted:
            raise Abandoned
        self.message, paused = WAITING, time.monotonic()
        time.sleep(FIRST_MOMENT)
        self._began += time.monotonic() - paused


def _without_traceback(error: Exception) -> Exception:
    """A copy of an error and its attributes. A traceback would keep the arrays of every frame alive."""
    copy = type(error).__new__(type(error), *error.args)
    vars(copy).update(vars(error))
    return copy
