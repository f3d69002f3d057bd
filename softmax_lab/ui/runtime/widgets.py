"""Tying widgets to their values' owners, and actions to the table that they were made on."""

from collections.abc import Callable, Container, Hashable, Iterable
from typing import Any

import streamlit as st

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import internals, memory
from softmax_lab.ui.runtime.session import current, tab
from softmax_lab.ui.runtime.state import State, TableState
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal

DROPPED = "That was not applied, because the table that it was meant for has changed or is gone."


def bind(
    kind: type[State], name: str, *, default: Any = None, among: Container[Any] | None = None, key: str = ""
) -> dict[str, Any]:
    """Return keyword arguments that tie a widget to a field of a state class: `**bind(ExplainState, "section")`.

    While the field is None, or is not `among` the widget's options, the widget shows `default`, or else the field's
    own default. The widget's key is the field's name unless `key` is given.
    """
    value = getattr(current(kind), name)
    if value is None or (among is not None and value not in among):
        value = getattr(kind, name) if default is None else default

    def store(value: Any) -> None:
        setattr(current(kind), name, value)

    if issubclass(kind, TableState):
        return bound(key or name, value, store)
    return _widget_arguments(key or name, value, store)


def setting(name: str) -> dict[str, Any]:
    """Return keyword arguments that tie a widget to a training option: `st.toggle("…", **setting("balanced"))`."""
    return bound(f"spec_{name}", tab().spec.options[name], lambda value: tab().adjust(**{name: value}))


def bound(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Return keyword arguments that make a widget show `value`, and hand each change to `store`.

    The change is dropped, with a notice, if by then the table or its target is another.
    """
    return _widget_arguments(key, value, _guarded(store, _table_identity))


def action(callback: Callable[..., object], /, *args: Any, **kwargs: Any) -> Callable[[], None]:
    """Return an `on_click` that calls `callback` with these arguments.

    It is dropped, with a notice, if by then the table or any choice of its columns has changed.
    """
    return _guarded(lambda: callback(*args, **kwargs), lambda: (_table_identity(), _column_choices()))


def adjusting(**changes: Any) -> Callable[[], None]:
    """Return an `on_click` that changes training options, as a remedy does. It is guarded as an `action` is."""
    return action(lambda: tab().adjust(**changes))


def uploader(
    label: str,
    key: str,
    on_file: Callable[[File], object],
    *,
    replaces: Callable[[], Iterable[object]] = tuple,
    **options: Any,
) -> None:
    """Show a file uploader that hands each file to `on_file`, and then is empty again.

    A file for which there is no memory, or for which `on_file` raises InputError, is refused under the uploader.
    `replaces` returns what the file may take the place of, whose memory counts as free.
    """
    taken = st.session_state.get("uploads", 0)
    widget = f"{key}_{taken}"

    def receive() -> None:
        # While a page waits for a file, the browser goes on reporting the uploader that it came through.
        if st.session_state.get("uploads", 0) == taken and (upload := st.session_state[widget]):
            st.session_state.uploads = taken + 1
            internals.discard_uploads()
            offer(File(upload.name, upload.getvalue()), key, on_file, replaces)

    st.file_uploader(label, key=widget, max_upload_size=limits.FILE_MB, on_change=receive, **options)
    if refusal := st.session_state.pop(f"{key}_refusal", None):
        st.error(literal(refusal))


def offer(file: File, key: str, on_file: Callable[[File], object], replaces: Callable[[], Iterable[object]]) -> None:
    """Treat a file that came another way, such as pasted rows, as if the uploader with this key had been given it."""
    try:
        memory.admit(tab().workspace, file, replaces())
        on_file(file)
    except InputError as error:
        st.session_state[f"{key}_refusal"] = str(error)


def _widget_arguments(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Return the `key` and `on_change` that make a widget show `value` and pass its changes to `store`."""
    session = st.session_state
    # A widget on another page may have left the same value under this key, which this one has not been sent.
    pages = session.setdefault("widget_pages", {})
    if key not in session or session[key] != value or pages.get(key) != session.page:
        session[key], pages[key] = value, session.page
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def _guarded(callback: Callable[..., object], identify: Callable[[], Hashable]) -> Callable[..., None]:
    """Wrap a callback so that it runs only if `identify()` still gives what it gives now."""
    made_on = identify()

    def call(*args: Any) -> None:
        tab().refresh()
        if identify() == made_on:
            callback(*args)
        else:
            tab().notify(DROPPED)

    return call


def _table_identity() -> Hashable:
    """Return the table's key, its target and, for an upload, its digest.

    Generated and painted points change all the time but keep their columns, so their digest is left out.
    """
    mine = tab()
    if mine.table_is_gone:
        return None
    return mine.key, mine.spec.target, mine.table.digest if mine.source.origin == "upload" else None


def _column_choices() -> Hashable:
    """Return the values of the training options that belong to the table."""
    mine = tab()
    if mine.table_is_gone:
        return None
    return tuple(value for name, value in mine.spec.options.items() if name not in OPTION_CHOICES)
