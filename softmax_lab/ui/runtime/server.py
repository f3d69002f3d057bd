"""The web server around the pages: its routes, the visitor's cookie, and what it keeps in and keeps out."""

import asyncio
import gc
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from threadpoolctl import threadpool_limits

from softmax_lab import limits
from softmax_lab.ui.runtime import hosts, internals, memory, workspaces
from softmax_lab.ui.runtime.downloads import serve_download
from softmax_lab.ui.runtime.endpoint import serve_predictions

SCRIPTS = {
    "plotly.js": files("plotly") / "package_data" / "plotly.min.js",
    "plot.js": files("softmax_lab.reporting") / "plot.js",
}
OWN_ADDRESS_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:"
SWEEP_SECONDS = 20


class SessionMiddleware:
    """Refuses other host names and other sites' websockets, and gives each browser its cookie.

    Streamlit's own checks cover websockets alone, let in any port of localhost, and ask an outside service for this
    machine's address before refusing the rest.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        host = request.headers.get("host", "")
        allowed = hosts.host_allowed(host, st.get_option("server.address") or "")
        if scope["type"] == "websocket":
            if not (allowed and hosts.same_origin(request.headers.get("origin"), host)):
                return await send({"type": "websocket.close", "code": 1008})
        elif not allowed:
            return await PlainTextResponse(hosts.REFUSAL, 403)(scope, receive, send)
        internals.send_without_delay(receive)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_page_headers(request, MutableHeaders(scope=message))
            await send(message)

        return await self.app(scope, receive, send_with_headers)


def _add_page_headers(request: HTTPConnection, headers: MutableHeaders) -> None:
    """Add the content security policy, no-store and, if the browser has none, its cookie to an HTML response."""
    if not headers.get("content-type", "").startswith("text/html"):
        return
    headers["Content-Security-Policy"] = OWN_ADDRESS_ONLY
    headers["Cache-Control"] = "no-store"  # a cache must never hand one visitor's cookie to another
    if workspaces.COOKIE not in request.cookies:
        cookie = f"{workspaces.COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
        headers.append("Set-Cookie", f"{cookie}; Secure" if request.url.scheme == "https" else cookie)


async def _serve_script(request: Request) -> FileResponse:
    """Send the JavaScript file in SCRIPTS that the request's path names."""
    return FileResponse(str(SCRIPTS[request.url.path.rpartition("/")[2]]), media_type="text/javascript")


ROUTES = [
    Route("/api/predict", serve_predictions, methods=["POST"]),
    Route("/download/{tab}/{token}", serve_download),
    *(Route(f"/lab/{name}", _serve_script) for name in SCRIPTS),
]
MIDDLEWARE = [Middleware(SessionMiddleware)]


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    """Set the server up, and keep its memory tidy for as long as it runs."""
    internals.set_upload_limit(limits.FILE_MB)
    internals.keep_uploads_in_memory()
    internals.silence_error_log()
    threadpool_limits(1)  # visitors share the cores, and BLAS threads that fight for them are far slower than one
    gc.collect()
    gc.freeze()  # what is imported by now lives for ever, and walking it at each collection would stall every page
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


async def _sweep() -> None:
    """Every SWEEP_SECONDS, drop expired workspaces, trim cached results and collect garbage. Runs until cancelled."""
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        workspaces.expire()
        memory.trim_results()
        gc.collect()  # Streamlit's collection after every run is switched off for speed
