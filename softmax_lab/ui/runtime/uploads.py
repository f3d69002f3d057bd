"""Opening a visitor's file as a table. Every page waits for it, and a file that can't be read changes nothing."""

import time
from dataclasses import replace
from functools import partial

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.exploration.overview import overview
from softmax_lab.io import read
from softmax_lab.progress import Progress, part
from softmax_lab.schema import suggest_target
from softmax_lab.tables import Dialect
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.runtime import memory
from softmax_lab.ui.runtime.results import computed
from softmax_lab.ui.runtime.session import tab
from softmax_lab.ui.runtime.tabs import PendingUpload, Tab
from softmax_lab.ui.sources import File, Source
from softmax_lab.wording import quoted

SLOT = "reading"


def own_tables() -> list[Source]:
    """Return the browser's uploaded and painted tables, the most recently shown first."""
    return list(tab().workspace.tables.values())[::-1]


def open_file(file: File, sheet: str | None = None) -> None:
    """Turn this tab to a file, or to one sheet of it. One that is open already comes back with its choices."""
    mine = tab()
    for source in own_tables():
        same_file = isinstance(source.made_from, File) and source.made_from.digest == file.digest
        if same_file and sheet in (None, source.sheet):
            mine.pending = None
            mine.show(source.key)
            return
    mine.pending = PendingUpload(file, Dialect(sheet=sheet))


def read_again(dialect: Dialect) -> None:
    """Read with other options the file that could not be opened or, if there is none, the table on show."""
    mine = tab()
    if mine.pending:
        mine.pending = replace(mine.pending, dialect=dialect, error="")
    elif isinstance(file := mine.source.made_from, File):
        mine.pending = PendingUpload(file, replace(dialect, sheet=mine.source.sheet), rereads=mine.key)


def dismiss() -> None:
    """Give up on the file that is being read, or that could not be."""
    tab().pending = None


def finish_reading() -> None:
    """Wait for the tab's pending file and show its table, or else leave the reason in `tab().pending.error`."""
    mine = tab()
    if (pending := mine.pending) is None or pending.error:
        return
    file, label = pending.file, f"Reading {quoted(pending.file.name)}"
    work = partial(_read_source, file, pending.dialect)
    try:
        source = computed(
            SLOT, (file.digest, pending.dialect), work, label, size=file.job_size, on_stop=_cancel_reading
        )
    except InputError as error:
        mine.pending = replace(pending, error=str(error))
        return
    source = replace(source, made_from=file)  # the job may have run on another upload of the same bytes
    for removed in memory.force_out(mine.workspace, file):
        mine.notify(f"The server's memory is full, so {quoted(removed.title)} was closed to make room.")
    _show_table(mine, source, mine.workspace.tables.get(pending.rereads))
    mine.pending = None
    mine.leave_job(SLOT)
    st.rerun()  # the bar at the top names the table


def _read_source(file: File, dialect: Dialect, progress: Progress) -> Source:
    """Read an uploaded file and suggest its target. Return it as a Source that has no key yet."""
    began = time.perf_counter()
    table = read(file.data, file.name, dialect, progress=part(progress, 0, 0.7))
    seconds = time.perf_counter() - began
    progress(0.7, "Looking at the columns")
    target = suggest_target(table) or ""
    overview(table, target)  # now, while progress is on show
    return Source("upload", table, TrainingSpec.of(target), read_seconds=seconds, dialect=dialect)


def _show_table(mine: Tab, source: Source, earlier: Source | None) -> None:
    """Store a newly read table and show it.

    If it is another reading of `earlier`, it takes that one's key, and the choices last made for the same columns.
    """
    if earlier is None:
        mine.open(source)
        return
    specs = {**earlier.other_specs, earlier.table.names: earlier.spec}
    spec = specs.get(source.table.names, source.spec)
    mine.workspace.store(replace(source, key=earlier.key, made_at=earlier.made_at, spec=spec, other_specs=specs))
    mine.show(earlier.key)


def _cancel_reading() -> None:
    """Handle the Stop button while a file is being read: drop the pending upload and say so."""
    mine = tab()
    if mine.pending:
        mine.notify(f"Reading {quoted(mine.pending.file.name)} was stopped.")
    mine.pending = None
