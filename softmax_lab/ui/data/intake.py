"""Taking in a visitor's own table, from a file or pasted rows, and letting them change how it is read."""

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from softmax_lab.io import ENCODINGS, SEPARATORS
from softmax_lab.io.assumptions import MARKS, ORDERS, assumptions, header_words
from softmax_lab.tables import Dialect, Table
from softmax_lab.ui.runtime import (
    bound,
    uploader,
)
from softmax_lab.ui.runtime.widgets import offer
from softmax_lab.ui.sources import File

_HEADERS = {line: header_words(line) for line in range(101)}
_WORK_OUT = "automatic"


def take_file(
    label: str, key: str, on_file: Callable[[File], object], replaces: Callable[[], Iterable[object]]
) -> None:
    """Show an uploader and a box to paste into, which both hand a file to `on_file`. See `uploader` for `replaces`."""

    def paste() -> None:
        st.session_state[f"{key}_box"] = False  # or it would cover what is said about the rows
        if data := st.session_state[f"{key}_pasted"].encode(errors="replace"):
            offer(File("Pasted rows", data), key, on_file, replaces)

    with st.container(key=f"{key}_intake", gap="xsmall"):
        uploader(label, key, on_file, replaces=replaces)
        icon = ":material/content_paste:"
        with st.popover("Or paste rows", icon=icon, type="tertiary", key=f"{key}_box", on_change="rerun"):
            form = st.form(f"{key}_paste", border=False)
            form.text_area("Rows copied from a spreadsheet", key=f"{key}_pasted", height=180, width=420)
            form.form_submit_button("Use these rows", type="primary", on_click=paste)


def reading_facts(table: Table) -> None:
    """The file's name, and what was assumed in reading it."""
    facts = {"file": table.name} | assumptions(table.dialect)
    rows = "".join(f"<dt>{key.capitalize()}</dt><dd>{html.escape(value)}</dd>" for key, value in facts.items())
    st.html(f'<dl class="lab-facts">{rows}</dl>')


def reading_controls(
    key: str,
    chosen: Dialect,
    table: Table | None,
    on_change: Callable[[Dialect], object],
    on_sheet: Callable[[str], object],
) -> None:
    """Show a choice of sheet, and one for each assumption. `table` is the file as last read, if it could be."""
    assumed = assumptions(table.dialect if table is not None else None)

    def choice(field: str, setting: str, options: Mapping[Any, str]) -> None:
        def store(option: Any) -> None:
            changes: dict[str, Any] = {field: None if option == _WORK_OUT else option}
            on_change(replace(chosen, **changes))

        value = getattr(chosen, field)
        automatic = f"Automatic: {assumed[setting]}" if value is None and setting in assumed else "Automatic"
        words = {_WORK_OUT: automatic, **options}
        # The browser answers with an option's label, so other labels need another widget.
        tied = bound(f"{key}_{field}_{automatic}", _WORK_OUT if value is None else value, store)
        st.selectbox(setting.capitalize(), list(words), format_func=words.__getitem__, **tied)

    if table is not None and table.dialect and len(table.sheets) > 1:
        st.selectbox("Sheet", table.sheets, **bound(f"{key}_sheet", chosen.sheet or table.dialect.sheet, on_sheet))
    with st.expander("Change how it is read"):
        if table is None or "encoding" in assumed:
            choice("encoding", "encoding", {name: name for name in ENCODINGS})
            choice("separator", "separator", SEPARATORS)
        if table is None or "header" in assumed:
            choice("header", "header", _HEADERS)
        choice("decimal", "decimal mark", MARKS)
        choice("day_first", "date order", ORDERS)
