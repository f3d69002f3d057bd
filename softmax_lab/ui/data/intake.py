"""Taking in a visitor's own table, from a file or pasted rows, and letting them change how it is read."""

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from softmax_lab.io import ENCODINGS, SEPARATORS
from softmax_lab.io.assumptions import MARKS, ORDERS, assumptions, header_words
from softmax_lab.tables import Dialect, Table
from softmax_lab.ui.runtime import bound, uploader
from softmax_lab.ui.runtime.widgets import offer
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal
from softmax_lab.wording import counted, quoted

_HEADERS = {line: header_words(line) for line in range(101)}
_WORK_OUT = "automatic"
_MOST_SKIPPED = 30  # lines that are listed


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
    """Show the file's name, and what was assumed in reading it."""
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
    """Show the controls for how a file is read: its sheet, skipped lines, encoding, separator and so on.

    `chosen` holds the visitor's options. `table` is the file as last read, or None if it could not be.
    """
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
    if table is not None:
        _show_skipped_lines(key, chosen, table, on_change)
    with st.expander("Change how it is read", key=f"{key}_reading"):
        if table is None or "encoding" in assumed:
            choice("encoding", "encoding", {name: name for name in ENCODINGS})
            choice("separator", "separator", SEPARATORS)
        if table is None or "header" in assumed:
            choice("header", "header", _HEADERS)
        choice("decimal", "decimal mark", MARKS)
        choice("day_first", "date order", ORDERS)
        tied = bound(
            f"{key}_missing",
            "; ".join(chosen.missing or ()),
            lambda text: on_change(replace(chosen, missing=split_codes(text) or None)),
        )
        st.text_input("Codes for “no answer”, in every column", placeholder="Automatic; or such as 999; -1", **tied)


def split_codes(text: str) -> tuple[str, ...]:
    """Return the codes in text such as "999; -1" or "98, 99"."""
    return tuple(filter(None, map(str.strip, text.split(";" if ";" in text else ","))))


def _show_skipped_lines(key: str, chosen: Dialect, table: Table, on_change: Callable[[Dialect], object]) -> None:
    """List the lines that were not read as rows, each with a checkbox to read it as a row after all."""

    def store(line: int, is_row: bool) -> None:
        on_change(replace(chosen, keep=tuple(sorted({*chosen.keep, line} if is_row else set(chosen.keep) - {line}))))

    skipped = [one for one in table.skipped if one.texts]
    texts = {
        line: f"Line {line:,}, {one.reason}: {quoted(text, 50)}"
        for one in skipped
        for line, text in zip(one.lines.tolist(), one.texts, strict=False)
    }
    if not texts and not chosen.keep:
        return
    count = sum(len(one.lines) for one in skipped)
    with st.expander(f"{counted(count, 'line')} skipped", icon=":material/remove_selection:", key=f"{key}_skipped"):
        st.caption("Tick a line to read it as a row.")
        for line in sorted({*sorted(texts)[:_MOST_SKIPPED], *chosen.keep}):
            tied = bound(f"{key}_keep_{line}", line in chosen.keep, partial(store, line))
            st.checkbox(literal(texts.get(line, f"Line {line:,} is read as a row")), **tied)
        if count > _MOST_SKIPPED:
            st.caption(f"These are the first {_MOST_SKIPPED}.")
