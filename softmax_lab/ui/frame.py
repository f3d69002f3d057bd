"""What stands around every page: the navigation, the table's name, and notices."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from softmax_lab.errors import InputError
from softmax_lab.ui.components import WEB
from softmax_lab.ui.gone import explain_loss
from softmax_lab.ui.learn import modes
from softmax_lab.ui.runtime import session, settings, shared_model, tab, uploads
from softmax_lab.ui.runtime.faults import log_fault
from softmax_lab.ui.text import literal
from softmax_lab.wording import quoted

LOGO = (WEB / "logo.svg").read_text("utf-8")
STYLE = f"<style>{(WEB / 'page.css').read_text('utf-8')}</style>"
SCRIPT = f"<script>{(WEB / 'page.js').read_text('utf-8')}</script>"
LONGEST_NAME = 28  # characters of the table's name that fit the corner
NOTICE_SECONDS = 15
TAUGHT_PAGES = ("Course", "Train", "Explain")  # those that can be presented or set as homework


def show(pages: dict[str, StreamlitPage]) -> None:
    """Run the page that the address names, inside the frame. `pages` are keyed by the names of their files."""
    st.set_page_config(page_icon=LOGO, layout="wide")  # first, or the browser asks another host for the page's icon
    st.logo(LOGO)
    st.html(STYLE)
    page = st.navigation(list(pages.values()), position="top")
    at_home = page is pages["home"]
    st.set_page_config(page_title="Softmax Lab" if at_home else f"{page.title} · Softmax Lab")
    st.session_state.pages = pages
    st.session_state.arrived_at = None if "page" in st.session_state else page.title
    if at_home and (further := _redirect_from_home()):
        st.switch_page(pages[further])
    with session.running(page.title, addressed=not at_home) as mine:
        _show_corner_menus(teaching=page.title in TAUGHT_PAGES)
        with st.container():
            uploads.finish_reading()
            lost = mine.table_is_gone or mine.lost_files
            if mine.pending and (lost or page is not pages["data"]):  # the Data page has controls for trying again
                _show_failed_upload(mine.pending.file.name, mine.pending.error)
        while mine.notices:
            st.toast(literal(mine.notices.pop(0)), icon=":material/info:", duration=NOTICE_SECONDS)
        try:
            if lost:
                explain_loss()
            else:
                page.run()
        except InputError as error:
            st.warning(literal(error), icon=":material/info:")


def next_step(page: str, label: str) -> None:
    """Show a link to another page, named as its file is."""
    st.page_link(st.session_state.pages[page], label=label, icon=":material/arrow_forward:", icon_position="right")


def report_fault(error: Exception) -> bool:
    """Log an exception that a page raised, and apologise in its place. True tells Streamlit that it is dealt with."""
    st.error(log_fault(error))
    return True


def _redirect_from_home() -> str | None:
    """Return the page to redirect to from Home, or None to stay.

    That is "data" for an upload or a link, and "predict" for a first visit to a server that shares a model.
    """
    mine, arriving = tab(), st.session_state.arrived_at is not None
    if (mine.pending and not mine.pending.error) or (arriving and st.query_params):
        return "data"
    if arriving and shared_model() and len(mine.workspace.tabs) == 1:
        return "predict"
    return None


def _show_failed_upload(name: str, reason: str) -> None:
    """Show why the file `name` could not be opened, with a Dismiss button."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(literal(f"{quoted(name)} was not opened, so this page is not about it. {reason}"))
        st.button("Dismiss", key="dismiss_upload", on_click=uploads.dismiss)


def _show_corner_menus(teaching: bool) -> None:
    """Show the top-right menus: Teach, if `teaching`, and the table's name with "Forget my data now"."""
    name = "No table" if tab().table_is_gone else tab().source.title
    corner = st.container(key="corner", horizontal=True, wrap=False, gap="small", width="content")
    corner.html(SCRIPT, unsafe_allow_javascript=True)  # here, where it takes no room on the page
    if teaching:
        with corner:
            modes.show()
    shown = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
    with corner.popover(literal(shown), icon=":material/table:", type="tertiary"):
        st.caption(
            f"Your files, models and drawings stay in this server's memory until {settings.KEEP_MINUTES:g} minutes "
            "after you last use them. They are never written to its disk, and only this browser can reach them."
        )
        st.button("Forget my data now", icon=":material/delete:", on_click=session.forget)
