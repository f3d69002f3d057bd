"""The web server around the pages: its scripts, the visitor's cookie, and what it keeps in and keeps out."""

import asyncio
import gc
import secrets
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from threadpoolctl import threadpool_limits

from softmax_lab.ui.runtime import hosts
from softmax_lab.ui.runtime.downloads import serve_download
from softmax_lab.ui.workspace import COOKIE, expire

SCRIPTS = {
    "plotly.js": files("plotly") / "package_data" / "plotly.min.js",
    "plot.js": files("softmax_lab.reporting") / "plot.js",
}
OWN_ADDRESS_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:"
SWEEP_SECONDS = 20


class Door:
    """Gives each browser its cookie, keeps pages to this address, and turns away other sites' websockets.

    Streamlit would let in any port of localhost, and would ask an outside service before refusing the rest.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        host = request.headers.get("host", "")
        allowed = hosts.host_allowed(host, st.get_option("server.address") or "")
        if scope["type"] == "websocket" and not (allowed and hosts.same_origin(request.headers.get("origin"), host)):
            return await send({"type": "websocket.close", "code": 1008})
        if not allowed:
            return await PlainTextResponse(hosts.REFUSAL, 403)(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers["Content-Security-Policy"] = OWN_ADDRESS_ONLY
                    headers["Cache-Control"] = "no-store"  # a cache must never hand one visitor's cookie to another
                    if COOKIE not in request.cookies:
                        secure = "; Secure" if request.url.scheme == "https" else ""
                        headers.append(
                            "Set-Cookie", f"{COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax{secure}"
                        )
            await send(message)

        return await self.app(scope, receive, send_with_headers)


async def _script(request: Request) -> FileResponse:
    return FileResponse(str(SCRIPTS[request.url.path.rpartition("/")[2]]), media_type="text/javascript")


async def _home(request: Request) -> RedirectResponse:
    return RedirectResponse(f"/?{request.url.query}".removesuffix("?"))


ROUTES = [
    Route("/data", _home),
    Route("/download/{token}", serve_download),
    *(Route(f"/lab/{name}", _script) for name in SCRIPTS),
]
MIDDLEWARE = [Middleware(Door)]


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    MultiPartParser.spool_max_size = sys.maxsize  # or Starlette would write uploads of over 1 MB to disk
    threadpool_limits(1)  # visitors share the cores, and BLAS threads that fight for them are far slower than one
    _send_at_once()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


def _send_at_once() -> None:
    """Switch off Nagle's algorithm, which would hold back the end of every page for 40 ms.

    Connections inherit this from the listening socket, which Streamlit has opened by now but does not hand out.
    """
    for found in gc.get_objects():
        if type(found) is socket.socket:
            with suppress(OSError):  # not every socket is one of TCP
                found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


async def _sweep() -> None:
    """Streamlit's collection after every run is switched off for speed, so it happens here instead."""
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        expire()
        gc.collect()
