"""The Data page's own table. A file replaces the open one only once it has been read, so a bad one loses nothing."""

import time
from dataclasses import replace
from functools import partial

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.exploration.overview import overview
from softmax_lab.io import read
from softmax_lab.progress import Progress
from softmax_lab.schema import suggest_target
from softmax_lab.tables import AUTOMATIC, Dialect
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.data.intake import reading_controls, reading_facts, take_file
from softmax_lab.ui.results import computed
from softmax_lab.ui.sources import File, Source
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import workspace

# Keys of the workspace: the file that waits to be read; how its owner wants it read; how the open one was read.
_WAITING, _WANTED, _CHOSEN = "data_file", "data_wanted", "data_chosen"


def upload() -> None:
    """Take a file and open it, or say why it can't be opened."""
    if (file := take_file("Your own table: CSV, text, Excel or Parquet", _WAITING)) is None:
        return
    mine = workspace()
    digest, dialect = mine.kept.get(_WANTED, ("", AUTOMATIC))
    dialect = dialect if digest == file.digest else AUTOMATIC
    earlier = mine.shelf.get("upload")
    earlier = earlier if earlier and earlier.made_from is file else None
    try:
        work = partial(_read, file, dialect)
        source = computed("reading", (file.digest, dialect), work, "Reading", size=len(file.data))
    except InputError as error:
        st.error(literal(f"{file.name} was not opened. {error}"))
        reading_controls("data_retry", dialect, earlier.table if earlier else None, partial(_read_again, file))
        st.button("Dismiss", on_click=_dismiss, width="stretch")
        return
    source = replace(source, made_from=file)  # the job may have run on an earlier upload of the same bytes
    if earlier and earlier.table.names == source.table.names:
        source = replace(source, spec=earlier.spec)
    mine.open(source)
    mine.kept[_CHOSEN] = dialect
    _dismiss()
    st.rerun()


def upload_controls(file: File) -> None:
    """What was assumed of the open file, and the way to change it."""
    mine = workspace()
    reading_facts(mine.table)
    if _WAITING not in mine.kept:
        reading_controls("data", mine.kept.get(_CHOSEN, AUTOMATIC), mine.table, partial(_read_again, file))


def _read(file: File, dialect: Dialect, progress: Progress) -> Source:
    began = time.perf_counter()
    table = read(file.data, file.name, dialect)
    seconds = time.perf_counter() - began
    progress(0.7, "Looking at the columns")
    target = suggest_target(table) or ""
    overview(table, target)  # now, while progress is on show
    return Source("upload", table, TrainingSpec.of(target), read_seconds=seconds)


def _read_again(file: File, dialect: Dialect) -> None:
    workspace().kept.update({_WAITING: file, _WANTED: (file.digest, dialect)})


def _dismiss() -> None:
    for key in (_WAITING, _WANTED):
        workspace().kept.pop(key, None)
