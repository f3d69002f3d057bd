"""The server's memory budget: what visitors' work takes up, which files are admitted, and what gives way."""

import sys
import time
from collections import deque
from collections.abc import Iterable
from types import ModuleType

import numpy as np
import pyarrow as pa
from msgspec import Struct, structs

from softmax_lab.errors import InputError
from softmax_lab.limits import MEGABYTE
from softmax_lab.tables import Table
from softmax_lab.ui.runtime import settings
from softmax_lab.ui.runtime.workspaces import Workspace, all_workspaces
from softmax_lab.ui.sources import File, Source

BUSY_SECONDS = 60  # a tab that was used this recently keeps its results, however full the server is
SMALL_PART = 0.01  # of the budget: a file that needs less is small
RESERVED_PART = 0.1  # of the budget, kept for small files, so that large ones can't shut everyone else out
SAMPLED = 200  # a longer container's size is estimated from about this many of its items


def footprint(value: object, seen: set[int] | None = None) -> int:
    """Return roughly how many bytes a value takes. Objects whose id is in `seen` count as 0, and the rest join it."""
    seen = set() if seen is None else seen
    if id(value) in seen or callable(value) or isinstance(value, ModuleType):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray | pa.Array | Table):
        return value.nbytes
    if isinstance(value, dict):
        parts = list(value.values())
    elif isinstance(value, list | tuple | deque):
        parts = list(value)
    elif isinstance(value, Struct):
        parts = list(structs.astuple(value))
    else:
        parts = list(getattr(value, "__dict__", {}).values())
    sample = parts[:: 1 + len(parts) // SAMPLED]
    return sys.getsizeof(value) + sum(footprint(part, seen) for part in sample) * len(parts) // max(len(sample), 1)


def admit(workspace: Workspace, file: File, replaceable: Iterable[object] = ()) -> None:
    """Raise InputError unless there is memory to read a file, counting that of the `replaceable` objects as free."""
    replaceable = list(replaceable)
    if _room_after(workspace, file, replaceable) < 0:
        workspace.close_tabs(keep=0)
    if (room := _room_after(workspace, file, replaceable)) < 0:
        needed, free = max(file.memory / MEGABYTE, 1), max(room + file.memory, 0) / MEGABYTE
        raise InputError(
            f"“{file.name}” was not taken. Reading it needs about {needed:,.0f} MB of memory, and the server has "
            f"{free:,.0f} MB free. Try again later, or use a smaller file."
        )
    workspace.took_files = True


def force_out(workspace: Workspace, file: File) -> list[Source]:
    """Remove as few of a visitor's uploads as leaves room for this file, the longest unused first, and return them."""
    removed = []
    for source in list(workspace.tables.values()):
        if _room_after(workspace, file) >= 0:
            break
        if source.origin == "upload" and source.made_from is not file:
            workspace.remove(source.key, "The server's memory was full, so it made way for your later upload.")
            removed.append(source)
    return removed


def trim_results(needed: int = 0) -> None:
    """Make idle tabs give up results, which can be computed again, until `needed` more bytes fit the budget."""
    seen: set[int] = set()
    used = needed + _bytes_held(seen)
    tabs = [tab for workspace in all_workspaces() for tab in workspace.tabs_by_recency()]
    for tab in sorted(tabs, key=lambda tab: -tab.seen):
        results = footprint(tab.jobs, seen)
        if used + results > settings.MEMORY_BYTES and time.monotonic() - tab.seen > BUSY_SECONDS:
            tab.drop_results()
        else:
            used += results


def _room_after(workspace: Workspace, file: File, free: Iterable[object] = ()) -> float:
    """The bytes that would be left after reading a file. The visitor's own results will be replaced, so are free."""
    seen = {id(file), id(file.data), *map(id, free)}
    used = file.memory + _bytes_held(seen)
    if file.memory <= SMALL_PART * settings.MEMORY_BYTES:
        return settings.MEMORY_BYTES - used
    trim_results(file.memory)
    others = [tab.jobs for other in all_workspaces() if other is not workspace for tab in other.tabs_by_recency()]
    return (1 - RESERVED_PART) * settings.MEMORY_BYTES - used - sum(footprint(jobs, seen) for jobs in others)


def _bytes_held(seen: set[int]) -> int:
    """The bytes of everything that can't be computed again, and of the files that are being read."""
    total = 0
    for workspace in all_workspaces():
        total += footprint(workspace.tables, seen) + footprint(workspace.states, seen)
        for tab in workspace.tabs_by_recency():
            if (pending := tab.pending) and not pending.error and id(pending.file) not in seen:
                total += pending.file.memory
            total += footprint(tab.states, seen) + footprint(pending, seen)
    return total
