"""What stands around every page."""

import logging
import os
import traceback
from functools import cache

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.models.storage import load_model
from softmax_lab.ui import later, links
from softmax_lab.ui.components import WEB
from softmax_lab.ui.controls import release_old_widgets
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import KEEP_MINUTES, forget, workspace

LOGO = (WEB / "logo.svg").read_text("utf-8")
STYLE = f"<style>{(WEB / 'page.css').read_text('utf-8')}</style>"
SCRIPT = f"<script>{(WEB / 'page.js').read_text('utf-8')}</script>"

logging.getLogger("streamlit.error_util").disabled = True  # `report_fault` logs in its place


@cache
def shared_model() -> Model | None:
    """The model that the server was started with, for everyone to score files with."""
    path = os.environ.get("SOFTMAX_LAB_MODEL")
    return load_model(path) if path else None


def show(pages: dict[str, StreamlitPage]) -> None:
    st.set_page_config(page_icon=LOGO, layout="wide")  # first, or the browser asks another host for the page's icon
    st.logo(LOGO)
    st.html(STYLE)
    page = st.navigation(list(pages.values()), position="top")
    st.set_page_config(page_title=f"{page.title} · Softmax Lab")
    st.session_state.pages = pages
    connected, known = "arrived" in st.session_state, "arrived" in workspace().kept
    st.session_state.arrived = workspace().kept["arrived"] = True
    if not (connected and known):
        links.follow(st.query_params.to_dict())
    if connected and not known:
        st.toast("The server no longer holds your earlier work: it was left idle, or forgotten in another tab.")
    if not (connected or known or st.query_params or page.url_path) and shared_model():
        st.switch_page(pages["predict"])
    _corner()
    try:
        with later.page():
            page.run()
    except InputError as error:
        st.warning(literal(error), icon=":material/info:")
    links.publish()
    release_old_widgets()


def next_step(page: str, label: str) -> None:
    """Point to another page, named as its file is."""
    st.page_link(st.session_state.pages[page], label=label, icon=":material/arrow_forward:", icon_position="right")


def report_fault(error: Exception) -> bool:
    """A fault of our own. The log gets its kind and place, but not its message, which may quote a visitor's cells."""
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("softmax_lab").error("%s in\n%s", type(error).__name__, place)
    st.error("Something went wrong in Softmax Lab itself. Your work is still here: change a setting or another page.")
    return True


def _corner() -> None:
    """Which table the pages are working on, and the way to be forgotten."""
    name = workspace().table.name or "Your table"
    corner = st.container(key="corner", gap=None)
    corner.html(SCRIPT, unsafe_allow_javascript=True)  # here, where it takes no room on the page
    with corner.popover(literal(name[:28]), icon=":material/table:", type="tertiary"):
        st.caption(
            f"Your files, models and drawings stay in this server's memory until {KEEP_MINUTES:g} minutes after you "
            "last use them. They are never written to its disk, and only this browser can reach them."
        )
        st.button("Forget my data now", icon=":material/delete:", on_click=_forget)


def _forget() -> None:
    forget()
    workspace().kept["arrived"] = True
    for key in st.session_state.keys() - {"visitor", "arrived"}:
        del st.session_state[key]
    st.toast("Your files, models and drawings are forgotten.")
