"""How a page gets the result of slow work: from a job that it waits for, with progress on show."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.progress import Progress
from softmax_lab.training.run import Run, train
from softmax_lab.ui import later, links
from softmax_lab.ui.jobs import Job
from softmax_lab.ui.memory import BUDGET, footprint
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import Record, workspace

T = TypeVar("T")
MOST_SHARED = 200

_shared: OrderedDict[Hashable, tuple[Job, int]] = OrderedDict()  # jobs on public tables and their sizes, oldest first
_lock = threading.Lock()


def computed(
    slot: str, key: Hashable, work: Callable[[Progress], T], label: str, *, size: int = 0, shared: bool = False
) -> T:
    """The result of `work`, which runs once for each `key` and must not call Streamlit.

    A visitor has one result in each slot, and a new key stops the slot's unfinished job. `size` is the input's, in
    bytes. With `shared`, all visitors get the same result, so nothing private may go into it. If the work raises
    InputError, or the visitor stops it, so does this.
    """
    mine, key = workspace(), (slot, key)
    if mine.kept.get("stopped") == key:
        st.button(
            "Start again",
            key=f"again.{slot}",
            icon=":material/play_arrow:",
            on_click=mine.kept.pop,
            args=("stopped", None),
        )
        raise InputError(f"{label} was stopped.")
    job = _job(slot, key, work, size, shared)
    if not job.done.is_set():
        later.catch_up()
    if not job.done.wait(0.5):
        links.publish()  # so that a reload during the wait comes back to this job
        place = st.empty()
        with place.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.empty()
            st.button("Stop", key=f"stop.{slot}", icon=":material/stop:", on_click=_stop, args=(slot,))
        while not job.done.is_set():
            job.watch(id(mine))
            bar.progress(job.share, literal(f"{label}. {job.message}" if job.message else label))
            job.done.wait(0.2)
        place.empty()
    if job.abandoned:  # just as this visitor came back to it
        st.rerun()
    if job.error:
        raise InputError(*job.error.args) if isinstance(job.error, InputError) else job.error
    if shared:
        _account(job)
    return job.result


def derived(slot: str, settings: Hashable, work: Callable[[Progress], T], label: str) -> T:
    """As `computed`, for work that depends only on the present table, its spec and `settings`."""
    source = workspace().source
    key = (source.table.name, source.table.digest, source.spec, settings)
    return computed(slot, key, work, label, size=source.table.nbytes, shared=source.public)


def current_run() -> Run:
    """The run for the table and spec now chosen. If there can't be one, this says why and ends the page."""
    mine = workspace()
    table, spec = mine.table, mine.spec
    try:
        if not spec.target:
            raise InputError("Choose the column to predict on the Data page first.")
        run = derived("run", None, lambda progress: train(table, spec, progress), "Training")
    except InputError as error:
        st.warning(literal(error), icon=":material/info:")
        if earlier := [record.spec for record in mine.history if record.digest == table.digest and record.spec != spec]:
            st.button("Go back to the last settings that worked", on_click=lambda: mine.adjust(**earlier[-1].options))
        later.catch_up()
        links.publish()
        st.stop()
    record = Record(table.name, table.digest, spec, run.choice, run.estimate, run.seconds)
    for same in [old for old in mine.history if (old.digest, old.spec) == (record.digest, spec)]:
        mine.history.remove(same)
    mine.history.append(record)
    return run


def _job(slot: str, key: Hashable, work: Callable[[Progress], T], size: int, shared: bool) -> Job:
    mine = workspace()
    with _lock:
        earlier = mine.jobs.get(slot)
        job = earlier if earlier and earlier.key == key else _shared[key][0] if key in _shared else None
        if earlier and earlier is not job:
            earlier.leave(id(mine))
        fresh = job is None or job.abandoned
        mine.jobs[slot] = job = Job(key) if job is None or fresh else job
        job.watch(id(mine))
        if shared:
            _shared[key] = job, 0 if fresh else _shared.get(key, (job, 0))[1]
            _shared.move_to_end(key)
            while len(_shared) > MOST_SHARED or sum(size for _, size in _shared.values()) > BUDGET // 8:
                _shared.popitem(last=False)
    if fresh:
        job.start(work, size)
    return job


def _account(job: Job) -> None:
    with _lock:
        if _shared.get(job.key) == (job, 0):
            _shared[job.key] = job, footprint(job.result)


def _stop(slot: str) -> None:
    mine = workspace()
    if (job := mine.jobs.get(slot)) and not job.done.is_set():
        mine.jobs.pop(slot).leave(id(mine))
        mine.kept["stopped"] = job.key
