"""The Data page's own tables: taking a file in, saying why one can't be opened, and changing how one is read."""

from functools import partial

import streamlit as st

from softmax_lab.ui.data.intake import reading_controls, reading_facts, take_file
from softmax_lab.ui.runtime import tab, uploads
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal


def upload() -> None:
    """Show the uploader and, under it, why the last file could not be opened and the way to try again."""
    label = "Your own table: CSV, Excel, SPSS and more"
    take_file(label, "data_file", uploads.open_file, replaces=uploads.own_tables)
    if pending := tab().pending:
        st.error(literal(f"{pending.file.name} was not opened. {pending.error}"))
        table = tab().table if tab().source.made_from is pending.file else None
        on_sheet = partial(uploads.open_file, pending.file)
        reading_controls("data_retry", pending.dialect, table, uploads.read_again, on_sheet)
        st.button("Dismiss", on_click=uploads.dismiss, width="stretch")


def upload_controls(file: File) -> None:
    """Show what was assumed of the open file, and the way to change it."""
    source = tab().source
    reading_facts(source.table)
    if not tab().pending:
        on_sheet = partial(uploads.open_file, file)
        reading_controls(f"data_{source.key}", source.dialect, source.table, uploads.read_again, on_sheet)
