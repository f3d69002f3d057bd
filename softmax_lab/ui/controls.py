"""Widgets whose values live in the workspace, so that they outlast a change of page and a reload."""

from collections.abc import Callable, Container
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from softmax_lab import limits
from softmax_lab.ui.sources import File
from softmax_lab.ui.workspace import make_room, workspace

GROWTH = 3  # a file, its table and its results take about this many times its size


def bound(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Keyword arguments that make a widget show `value` and hand each change to `store`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def setting(name: str) -> dict[str, Any]:
    """Keyword arguments that tie a widget to a field of the spec: `st.toggle("…", **setting("balanced"))`."""
    return bound(f"spec_{name}", workspace().spec.options[name], lambda value: workspace().adjust(**{name: value}))


def kept(key: str, default: Any, among: Container[Any] | None = None) -> dict[str, Any]:
    """Keyword arguments that keep a widget's value. One that is no longer `among` the options gives way."""
    value = workspace().kept.get(key, default)
    value = value if among is None or value in among else default
    return bound(key, value, lambda value: workspace().kept.update({key: value}))


def uploader(label: str, key: str, **options: Any) -> File | None:
    """A file uploader, and the last file that it was given, which stays in the workspace as `kept[key]`."""
    widget = f"{key}_{st.session_state.get('uploads', 0)}"
    st.file_uploader(
        label, key=widget, max_upload_size=limits.FILE_MB, on_change=_receive, args=(widget, key), **options
    )
    if st.session_state.pop(f"{key}_refused", False):
        st.error("The server's memory is full, so this file was not taken. Try again later, or use a smaller file.")
    return workspace().kept.get(key)


def release_old_widgets() -> None:
    """Streamlit keeps the callback of every widget that it has ever shown, and with it whatever table that holds."""
    if context := get_script_run_ctx():
        known = context.session_state._state._new_widget_state.widget_metadata
        shown = context.shared.widget_ids_this_run.snapshot()
        for other in known.keys() - shown:
            if not any(widget in other for widget in shown):  # a component's events have an id made from its own
                del known[other]


def _receive(widget: str, key: str) -> None:
    """Move the file out of Streamlit's hands, so that forgetting the workspace leaves no copy."""
    upload, context = st.session_state[widget], get_script_run_ctx()
    if upload is None or context is None:
        return
    if make_room(GROWTH * upload.size):
        workspace().kept[key] = File(upload.name, upload.getvalue())
    else:
        st.session_state[f"{key}_refused"] = True
    st.session_state.uploads = st.session_state.get("uploads", 0) + 1
    Runtime.instance().uploaded_file_mgr.remove_session_files(context.session_id)
