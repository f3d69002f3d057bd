"""What every page shows in place of itself when the tab's own table or files are no longer on the server."""

import streamlit as st

from softmax_lab.examples import FIRST_EXAMPLE
from softmax_lab.ui.runtime import tab, uploader, uploads
from softmax_lab.ui.text import answer, literal

MOST_OFFERED = 5  # of the visitor's other tables


def explain_loss() -> None:
    """Say what is gone and why, and offer ways to go on. No other data is shown until the visitor picks some."""
    mine = tab()
    if not mine.table_is_gone:
        answer("Your upload is gone.", mine.workspace.why_gone(mine.lost_files))
        st.button("Start again", type="primary", on_click=_open_table, args=(mine.key,))
        return
    answer("Your upload is gone.", mine.workspace.why_gone(mine.key))
    with st.container(width=520):
        uploader("Upload it again, or another table", "gone_file", uploads.open_file, replaces=uploads.own_tables)
    with st.container(horizontal=True):
        for source in uploads.own_tables()[:MOST_OFFERED]:
            st.button(
                literal(f"Open {source.title}"), key=f"open.{source.key}", on_click=_open_table, args=(source.key,)
            )
        st.button("Open an example", on_click=_open_table, args=(FIRST_EXAMPLE,))


def _open_table(key: str) -> None:
    """Switch the tab to the table with this key."""
    tab().show(key)
