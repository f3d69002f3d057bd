"""Download buttons, and the route that serves them to their own visitor alone."""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from softmax_lab.ui import workspace

GONE = "This file is no longer here. Reload the page."


def download(label: str, name: str, make: Callable[[], bytes | str], **look: Any) -> None:
    """Show a button that saves the result of `make` as a file called `name`."""
    tab = st.session_state.setdefault("tab", secrets.token_hex(8))
    token = tab + hashlib.sha256(label.encode()).hexdigest()[:12]
    workspace.workspace().kept.setdefault("downloads", {})[token] = name, make
    st.link_button(label, f"/download/{token}", icon=":material/download:", **look)


def serve_download(request: Request) -> Response:
    """Make and send the file that a download button offers."""
    headers = {"Cache-Control": "no-store"}
    mine = workspace._workspaces.get(request.cookies.get(workspace.COOKIE, ""))
    offer = mine and mine.kept.get("downloads", {}).get(request.path_params["token"])
    if not offer:
        return PlainTextResponse(GONE, 404, headers)
    name, make = offer
    headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(make(), headers=headers, media_type="application/octet-stream")
