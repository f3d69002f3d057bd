"""Download buttons, and the route that serves them to their own visitor alone.

Streamlit's own store of downloads and pictures is shared by all visitors, asks for no cookie, and identifies a large
file by samples of it. So nothing of a visitor's goes into it.
"""

import asyncio
import base64
import hashlib
import io
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from softmax_lab.errors import InputError
from softmax_lab.ui.runtime.faults import log_fault
from softmax_lab.ui.runtime.jobs import Job
from softmax_lab.ui.runtime.session import tab
from softmax_lab.ui.runtime.workspaces import COOKIE, find_workspace

NO_STORE = {"Cache-Control": "no-store"}
GONE = "This file is no longer here. Reload the page to see why, or to make it again."
BUSY = "The page is still working. Download the file once it has finished."
WAIT_SECONDS = 3.0  # for a page that is being redrawn to offer the file again
POLL_SECONDS = 0.02


def download(label: str, name: str, make: Callable[[], bytes | str], **look: Any) -> None:
    """Show a button that saves the result of `make` as a file called `name`.

    `make` runs only when the button is pressed, and must not call Streamlit. Its InputError is shown to the visitor.
    `look` is passed to `st.link_button`. The offer lasts until the tab's next run.
    """
    mine, token = tab(), hashlib.sha256(f"{label}\n{name}".encode(errors="replace")).hexdigest()[:12]
    mine.downloads[token] = name, make
    st.link_button(label, f"/download/{mine.id}/{token}", icon=":material/download:", **look)


def picture_url(grey: NDArray[Any]) -> str:
    """Return a data URL for `st.image`, of a picture (height, width) whose values run from 0, black, to 1, white."""
    file = io.BytesIO()
    Image.fromarray((255 * np.clip(grey, 0, 1)).astype(np.uint8)).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


async def serve_download(request: Request) -> Response:
    """Make and send a file that the cookie's workspace offers in one of its tabs."""
    workspace, token = find_workspace(request.cookies.get(COOKIE, "")), request.path_params["token"]
    owner = workspace.tabs.get(request.path_params["tab"]) if workspace else None
    if owner is None:
        return PlainTextResponse(GONE, 404, NO_STORE)
    deadline = time.monotonic() + WAIT_SECONDS
    while owner.running and token not in owner.downloads and time.monotonic() < deadline:
        await asyncio.sleep(POLL_SECONDS)
    if token not in owner.downloads:
        return PlainTextResponse(BUSY if owner.running else GONE, 404, NO_STORE)
    if owner.is_out_of_date:
        return PlainTextResponse("The table was changed in another tab. Reload this page first.", 409, NO_STORE)
    owner.workspace.seen = owner.seen = time.monotonic()
    name, make = owner.downloads[token]
    job = Job(token, owner.table.nbytes)
    await run_in_threadpool(job.run_to_end, lambda _: make())
    if owner.id not in owner.workspace.tabs:  # forgotten while the file was being made
        return PlainTextResponse(GONE, 404, NO_STORE)
    if isinstance(job.error, InputError):
        return PlainTextResponse(str(job.error), 422, NO_STORE)
    if job.error:
        return PlainTextResponse(log_fault(job.error), 500, NO_STORE)
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}
    return Response(job.result, headers=NO_STORE | disposition, media_type="application/octet-stream")
