"""A visitor without a browser, who speaks Streamlit's own protocol to a server on the loopback address."""

import secrets
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.NewSession_pb2 import NewSession
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

PATIENCE = 300  # seconds


class Visitor:
    """Each action returns the seconds until the server had sent the whole page."""

    def __init__(self, url: str, web: requests.Session, socket: ClientConnection) -> None:
        self.url, self.web, self.socket = url, web, socket
        self.page, self.query, self.session = "", "", NewSession()
        self.elements: list[Any] = []  # of the latest run
        self.cached: dict[str, ForwardMsg] = {}  # large messages, which a browser too is sent only once

    def open(self, page: str, query: str | None = None) -> float:
        self.page, self.query = page, self.query if query is None else query
        return self._run()

    def choose(self, kind: str, label: str, option: str) -> float:
        """Set a "slider", a "button_group" or a "selectbox" to the option with that text."""
        state = WidgetState(id=self.widget(kind, label).id)
        if kind == "selectbox":
            state.string_value = option
        else:
            state.string_array_value.data.append(option)
        return self._run(state)

    def upload(self, name: str, data: bytes) -> float:
        """Give a file to the page's first uploader."""
        began, message = time.perf_counter(), BackMsg()
        asked = message.file_urls_request
        asked.request_id, asked.session_id = secrets.token_hex(), self.session.initialize.session_id
        asked.file_names.append(name)
        self.socket.send(message.SerializeToString())
        urls = next(m for m in self._messages() if m.HasField("file_urls_response")).file_urls_response.file_urls[0]
        token = {"X-Xsrftoken": self.web.cookies["_streamlit_xsrf"] or ""}
        self.web.put(self.url + urls.upload_url, files={"file": (name, data)}, headers=token).raise_for_status()
        state = WidgetState(id=self.widget("file_uploader").id)
        files = state.file_uploader_state_value.uploaded_file_info
        files.add(name=name, size=len(data), file_id=urls.file_id, file_urls=urls)
        self._run(state)
        return time.perf_counter() - began

    def announce_upload(self, size: int) -> int | None:
        """Send only the headers of an upload of that size. Return the status, or None if the server awaits the body."""
        cookies = self.web.cookies.get_dict()
        headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
            "X-Xsrftoken": cookies["_streamlit_xsrf"] or "",
            "Content-Type": "multipart/form-data; boundary=edge",
            "Content-Length": str(size),
        }
        with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=3)) as connection:
            connection.request(
                "PUT", f"/_stcore/upload_file/{self.session.initialize.session_id}/file", headers=headers
            )
            try:
                return connection.getresponse().status
            except TimeoutError:
                return None

    def shown(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    def widget(self, kind: str, label: str = "") -> Any:
        return next(widget for widget in self.shown(kind) if widget.label.startswith(label))

    @property
    def errors(self) -> list[str]:
        return [alert.body for alert in self.shown("alert") if alert.format == Alert.ERROR]

    def _run(self, *states: WidgetState) -> float:
        began, message = time.perf_counter(), BackMsg()
        client = message.rerun_script
        client.page_name, client.query_string = self.page, self.query
        client.widget_states.widgets.extend(states)
        client.cached_message_hashes.extend(self.cached)
        self.socket.send(message.SerializeToString())
        used: dict[str, ForwardMsg] = {}
        for received in self._messages():
            reply = self.cached.get(received.ref_hash, received)
            if reply.metadata.cacheable:
                used[reply.hash] = reply
            match reply.WhichOneof("type"):
                case "new_session":
                    self.session, self.elements = reply.new_session, []
                case "delta":
                    self.elements.append(reply.delta.new_element)
                case "page_info_changed":
                    self.query = reply.page_info_changed.query_string
                case "script_finished" if reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    break
        self.cached = used
        return time.perf_counter() - began

    def _messages(self) -> Iterator[ForwardMsg]:
        while True:
            yield ForwardMsg.FromString(self.socket.recv(PATIENCE, decode=False))


@contextmanager
def visitor(port: int) -> Iterator[Visitor]:
    with requests.Session() as web:
        url, web.trust_env = f"http://127.0.0.1:{port}", False
        for path in ("/", "/_stcore/health"):  # each sets a cookie
            web.get(url + path).raise_for_status()
        with connect(
            f"ws://127.0.0.1:{port}/_stcore/stream",
            subprotocols=[Subprotocol("streamlit")],
            additional_headers={"Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in web.cookies)},
            compression=None,
            max_size=None,
            proxy=None,
        ) as socket:
            yield Visitor(url, web, socket)
