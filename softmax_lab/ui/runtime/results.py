"""How a page gets the result of slow work: from a job that it waits for, with progress and a Stop button."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.progress import Progress
from softmax_lab.ui.runtime import settings
from softmax_lab.ui.runtime.jobs import Job
from softmax_lab.ui.runtime.memory import footprint
from softmax_lab.ui.runtime.session import publish, tab
from softmax_lab.ui.runtime.tabs import Tab
from softmax_lab.ui.text import literal

T = TypeVar("T")
MOST_SHARED = 200
SHARED_PART = 1 / 8  # of the memory budget
QUIET_SECONDS = 0.5  # a job that ends sooner shows no progress

_shared: OrderedDict[Hashable, tuple[Job, int]] = OrderedDict()  # jobs on public tables and their sizes, oldest first
_lock = threading.Lock()
_postponed: ContextVar[Callable[[], None] | None] = ContextVar("postponed", default=None)


def computed(
    slot: str,
    key: Hashable,
    work: Callable[[Progress], T],
    label: str,
    *,
    size: int = 0,
    shared: bool = False,
    on_stop: Callable[[], None] | None = None,
) -> T:
    """Return the result of `work`, which runs once for each `key` and must not call Streamlit.

    A tab has one result in each `slot`, and a new key stops the slot's unfinished job. `label` names the work beside
    its progress bar, and `size` is the input's, in bytes. With `shared`, all visitors get the same result, so nothing
    private may go into it. An InputError of the work is raised here. So is one after the visitor has pressed Stop,
    unless `on_stop` is given, which must then see to it that the page no longer asks for this result.
    """
    mine, key = tab(), (slot, key)
    if mine.stopped == key:
        st.button("Start again", key=f"again.{slot}", icon=":material/play_arrow:", on_click=_start_again)
        raise InputError(f"{label} was stopped.")
    job = _find_or_start(mine, slot, Job(key, size), work, shared)
    if not job.done.wait(QUIET_SECONDS):
        _draw_postponed()
        publish()
        place = st.empty()
        with place.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.empty()
            st.button("Stop", key=f"stop.{slot}", icon=":material/stop:", on_click=_stop, args=(slot, on_stop))
        while not job.done.is_set() and tab() is mine:
            job.watch(mine.id)
            bar.progress(job.fraction, literal(f"{label}. {job.message}" if job.message else label))
            job.done.wait(0.2)
        place.empty()
    if job.abandoned or tab() is not mine:  # it stopped just as this tab came back, or another tab pressed Forget
        job.leave(mine.id)
        st.rerun()
    if shared:
        _record_size(job)
    return job.outcome()


@contextmanager
def postponed(draw: Callable[[], None]) -> Iterator[None]:
    """Call `draw` once: when the block ends, or before a long wait in it, which would fade what is not yet drawn."""
    _postponed.set(draw)
    try:
        yield
    finally:
        _draw_postponed()


def _draw_postponed() -> None:
    """Draw what `postponed` is holding back, if anything."""
    if draw := _postponed.get():
        _postponed.set(None)
        draw()


def derived(slot: str, inputs: Hashable, work: Callable[[Progress], T], label: str) -> T:
    """As `computed`, for work that depends only on the tab's table, its spec and `inputs`."""
    source = tab().source
    key = (source.table.name, source.table.digest, source.spec, inputs)
    return computed(slot, key, work, label, size=source.table.nbytes, shared=source.public)


def _find_or_start(mine: Tab, slot: str, new: Job, work: Callable[[Progress], object], shared: bool) -> Job:
    """The job with the key of `new`, from this tab, another of the browser's or the shared ones, or else `new`."""
    with _lock:
        known = [each.jobs.get(slot) for each in (mine, *mine.workspace.tabs_by_recency())]
        if shared and new.key in _shared:
            known.append(_shared[new.key][0])
        job = next((job for job in known if job and job.key == new.key and not job.abandoned), new)
        if mine.jobs.get(slot) is not job:
            mine.leave_job(slot)
        mine.jobs[slot] = job
        job.watch(mine.id)
        if shared:
            _share(job)
    if job is new:
        job.start(work)
    return job


def _share(job: Job) -> None:
    """Put a job at the recent end of the shared ones. Its size counts as 0 until it has finished."""
    earlier, size = _shared.pop(job.key, (job, 0))
    _shared[job.key] = job, size if earlier is job else 0
    while len(_shared) > MOST_SHARED:
        _shared.popitem(last=False)


def _record_size(job: Job) -> None:
    """Note the size of a shared job's result, and drop the oldest shared jobs until they fit their memory."""
    with _lock:
        if _shared.get(job.key) != (job, 0):
            return
        _shared[job.key] = job, footprint(job.result)
        excess = sum([size for _, size in _shared.values()]) - SHARED_PART * settings.MEMORY_BYTES
        while excess > 0:
            _, (_, size) = _shared.popitem(last=False)
            excess -= size


def _stop(slot: str, on_stop: Callable[[], None] | None) -> None:
    """Handle the Stop button of the job in this slot."""
    mine = tab()
    job = mine.jobs.get(slot)
    if on_stop:
        mine.leave_job(slot)
        on_stop()
    elif job and not job.done.is_set():
        mine.leave_job(slot)
        mine.stopped = job.key


def _start_again() -> None:
    """Handle the "Start again" button, by letting the stopped job be started on the next run."""
    tab().stopped = None
