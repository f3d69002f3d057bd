"""Each visitor's work. It lives in the server's memory, under a key that only their browser's cookie holds."""

import gc
import os
import secrets
import threading
import time
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from softmax_lab.models.model import HoldoutMetrics
from softmax_lab.tables import Table
from softmax_lab.training.search import Choice
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.jobs import Job
from softmax_lab.ui.memory import BUDGET, footprint
from softmax_lab.ui.sources import Generator, Origin, Source, generated

COOKIE = "softmax_lab"
KEEP_MINUTES = float(os.environ.get("SOFTMAX_LAB_KEEP_MINUTES", "120"))
MOST_VISITORS = 1000
BUSY_SECONDS = 60  # a visitor who was here this recently keeps their results, however full the server is


@dataclass(frozen=True)
class Record:
    """An earlier run, small enough to keep for comparison."""

    table: str
    digest: str
    spec: TrainingSpec
    choice: Choice
    estimate: HoldoutMetrics
    seconds: float


@dataclass(eq=False)
class Workspace:
    shelf: dict[Origin, Source] = field(default_factory=lambda: {"generated": generated(Generator())})
    origin: Origin = "generated"  # which of the shelf's sources the pages work on
    kept: dict[str, Any] = field(default_factory=dict)  # whatever a page keeps: choices, files, drawings
    jobs: dict[str, Job] = field(default_factory=dict)  # the latest of each kind of work, with its result
    history: deque[Record] = field(default_factory=lambda: deque(maxlen=30))
    seen: float = 0.0

    @property
    def source(self) -> Source:
        return self.shelf[self.origin]

    @property
    def table(self) -> Table:
        return self.source.table

    @property
    def spec(self) -> TrainingSpec:
        return self.source.spec

    def open(self, source: Source) -> None:
        """Work on this source. Those of other origins stay on the shelf, so trying an example loses no upload."""
        self.shelf[source.origin] = source
        self.origin = source.origin

    def adjust(self, **changes: Any) -> None:
        """Change fields of the spec."""
        self.open(replace(self.source, spec=self.spec.updated(**changes)))


_workspaces: dict[str, Workspace] = {}
_lock = threading.Lock()


def workspace() -> Workspace:
    """The present visitor's."""
    key = _key()
    with _lock:
        if key not in _workspaces:
            _make_way()
            _workspaces[key] = Workspace()
        _workspaces[key].seen = time.monotonic()
        return _workspaces[key]


def forget() -> None:
    """Drop everything of the present visitor's, and stop their jobs."""
    with _lock:
        _drop(_key())
    gc.collect()


def expire() -> None:
    """Drop the work of visitors who have been away too long."""
    with _lock:
        for key in [key for key, work in _workspaces.items() if time.monotonic() - work.seen > 60 * KEEP_MINUTES]:
            _drop(key)
    make_room()


def make_room(size: int = 0) -> bool:
    """Whether `size` more bytes fit the budget. To that end idle visitors give up results, which can be made again."""
    seen: set[int] = set()
    latest_first = sorted(_workspaces.copy().values(), key=lambda work: -work.seen)
    size += sum(footprint(part, seen) for work in latest_first for part in (work.shelf, work.kept))
    for work in latest_first:
        results = footprint(work.jobs, seen)
        if size + results > BUDGET and time.monotonic() - work.seen > BUSY_SECONDS:
            work.jobs = {slot: job for slot, job in work.jobs.copy().items() if not job.done.is_set()}
        else:
            size += results
    return size <= BUDGET


def _key() -> str:
    if "visitor" not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        # Without a cookie, the work lasts as long as the connection.
        st.session_state.visitor = cookie if isinstance(cookie, str) and len(cookie) >= 32 else secrets.token_urlsafe()
    return st.session_state.visitor


def _make_way() -> None:
    """At the limit, the longest-idle visitor who has no data of their own gives way."""
    if len(_workspaces) >= MOST_VISITORS:
        _drop(
            min(
                _workspaces,
                key=lambda key: (not all(s.public for s in _workspaces[key].shelf.values()), _workspaces[key].seen),
            )
        )


def _drop(key: str) -> None:
    if work := _workspaces.pop(key, None):
        for job in work.jobs.values():
            job.leave(id(work))
