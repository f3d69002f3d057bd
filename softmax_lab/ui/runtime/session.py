"""From the Streamlit session that is running to its workspace and tab."""

import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import NoReturn, TypeVar

import streamlit as st

from softmax_lab.ui.runtime import address, internals, workspaces
from softmax_lab.ui.runtime.state import State
from softmax_lab.ui.runtime.tabs import Tab

S = TypeVar("S", bound=State)
SHORTEST_COOKIE = 32  # characters: a shorter one was not made here, and might be guessed


class _PageEnded(Exception):
    """The page has nothing more to show."""


def tab() -> Tab:
    """Return the tab that this run or callback belongs to. If the server has dropped it, its address remakes it."""
    session = st.session_state
    workspace = workspaces.workspace_for(_cookie())
    found = workspace.tabs.get(session.get("tab_id", ""))
    if found is None:
        found = address.new_tab(workspace, session.get("address") or st.query_params.to_dict())
        reason = workspaces.reason_lost(workspace.cookie, session.get("workspace_id", ""))
        if reason and not (found.table_is_gone or found.lost_files):  # or else the whole page says so
            found.notify(f"The server no longer holds your earlier work. {reason}")
        found.session_id, session.tab_id, session.workspace_id = internals.session_id(), found.id, workspace.id
        workspace.tabs[found.id] = found
    found.seen = time.monotonic()
    return found


def current(kind: type[S]) -> S:
    """Return the present instance of a page's state class. Assign to its fields to change it."""
    return tab().state(kind)


def follow(query: Mapping[str, str]) -> None:
    """Make this tab show what a link's query names: its data, its training options and its linked fields."""
    address.go_to(tab(), query)


@contextmanager
def running(page: str, addressed: bool = True) -> Iterator[Tab]:
    """Bracket one run of the named page, and yield its tab. A page that is not `addressed` keeps a bare address."""
    mine = tab()
    mine.refresh()
    has_arrived = st.session_state.get("page") != page
    if st.session_state.get("page", page) != page:
        mine.shows_own_files = False
    st.session_state.page, st.session_state.addressed = page, addressed
    mine.running, mine.downloads = True, {}
    if has_arrived:  # a change of page clears the address. Otherwise it can wait, as it delays the browser's drawing
        publish()
    st.fragment(_rerun_on_reconnecting, run_every=timedelta(days=1))()
    with suppress(_PageEnded):
        yield mine
    publish()
    mine.running = False
    internals.release_old_widgets()


def end_page() -> NoReturn:
    """End the page here. Unlike `st.stop`, this lets the run finish its bookkeeping."""
    raise _PageEnded


def publish() -> None:
    """Make the address bar name what the tab shows."""
    mine = tab()
    st.session_state.address = mine.address = address.query_of(mine)
    query = mine.address if st.session_state.get("addressed", True) else {}
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)


def forget() -> None:
    """Erase the present visitor's workspace, and whatever this session's widgets hold."""
    workspaces.forget(tab().workspace)
    for key in st.session_state.keys() - {"cookie", "address", "uploads"}:
        del st.session_state[key]
    tab().notify("Your files, models and drawings are forgotten.")


def _rerun_on_reconnecting() -> None:
    """An empty fragment with a timer, since only a page that has one is run again when its connection comes back.

    That run tells a new session the tab's address, which a change of page would otherwise clear before it was read.
    """


def _cookie() -> str:
    """Return the key of this session's workspace: its browser's cookie, or else a made-up one."""
    if "cookie" not in st.session_state:
        sent = st.context.cookies.get(workspaces.COOKIE)
        usable = isinstance(sent, str) and len(sent) >= SHORTEST_COOKIE
        st.session_state.cookie = sent if usable else workspaces.NO_COOKIE + secrets.token_urlsafe()
    return st.session_state.cookie
