"""Everything that reaches into Streamlit, Starlette or uvicorn where they offer no public way.

Each function gives its reason. tests/ui/runtime/test_internals.py fails when a library changes under one of them.
"""

import logging
import socket
import sys
from contextlib import suppress
from typing import Any

from starlette.formparsers import MultiPartParser
from starlette.types import Receive
from streamlit import config
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def session_id() -> str:
    """Return the id of the session that is running, which the functions below need."""
    return _context().session_id


def is_connected(session: str) -> bool:
    """Whether a browser tab is still connected to that session. It tells a reload from a second tab."""
    return Runtime.exists() and bool(Runtime.instance().is_active_session(session))


def discard_uploads() -> None:
    """Drop Streamlit's copy of this session's uploads, which it would keep after the visitor's are forgotten."""
    Runtime.instance().uploaded_file_mgr.remove_session_files(session_id())


def release_old_widgets() -> None:
    """Drop the callbacks of widgets that this run did not show. Streamlit keeps them, and the tables they refer to."""
    context = _context()
    known = context.session_state._state._new_widget_state.widget_metadata
    shown = context.shared.widget_ids_this_run.snapshot()
    for other in known.keys() - shown:
        if not any(widget in other for widget in shown):  # a component's events have an id made from its own
            del known[other]


def component_registry() -> object:
    """Return the present runtime's registry of components. Page tests make a new one, which must be filled again."""
    return Runtime.instance().bidi_component_registry


def set_upload_limit(megabytes: int) -> None:
    """Make the server enforce our limit on uploads, however it was started. `st.set_option` refuses this option."""
    config.set_option("server.maxUploadSize", megabytes)


def keep_uploads_in_memory() -> None:
    """Stop Starlette from spooling uploads of over 1 MB to disk."""
    MultiPartParser.spool_max_size = sys.maxsize


def silence_error_log() -> None:
    """Stop Streamlit from logging a page's exception, whose message may quote a visitor's cells."""
    logging.getLogger("streamlit.error_util").disabled = True


def send_without_delay(receive: Receive) -> None:
    """Switch off Nagle's algorithm on a connection, given the `receive` that uvicorn passed for it.

    It holds back the end of every page, and of every answer of /api/predict, for 40 ms. asyncio would switch it off,
    but does not recognise the socket that Streamlit opens as one of TCP.
    """
    connection: Any = receive
    with suppress(OSError):  # the other end has hung up already
        connection.__self__.transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _context() -> Any:
    return get_script_run_ctx()
