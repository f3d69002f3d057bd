"""The system's Firefox, driven through WebDriver BiDi, which it speaks without a separate driver."""

import itertools
import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from websockets.exceptions import InvalidHandshake
from websockets.sync.client import ClientConnection, connect

from tests.support import live

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE = 120  # seconds


class Firefox:
    """One tab. `errors` collects its uncaught exceptions, and downloads go to the folder that it was started with."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.numbers = socket, itertools.count()
        self.errors: list[str] = []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self.context = self._call("browsingContext.create", type="tab")["context"]
        self._call("browsingContext.setViewport", context=self.context, viewport=live.LAPTOP)

    def open(self, url: str) -> None:
        """Go to an address."""
        self._call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def wait_for(self, expression: str) -> dict[str, Any]:
        """Wait until a JavaScript expression is truthy, and return it as a BiDi value."""
        script = {"expression": f"({expression}) || null", "target": {"context": self.context}, "awaitPromise": False}

        def value() -> dict[str, Any] | None:
            found = self._call("script.evaluate", **script)["result"]
            return None if found["type"] == "null" else found

        return eventually(value, expression)

    def text(self, selector: str, containing: str = "") -> str:
        """Wait for an element that contains these words, and return all its text."""
        return self.wait_for(f"{_element(selector, containing)}?.innerText")["value"]

    def click(self, selector: str, containing: str = "") -> None:
        """Click, with the mouse, on the first such element."""
        origin = {"type": "element", "element": {"sharedId": self.wait_for(_element(selector, containing))["sharedId"]}}
        steps: list[dict[str, Any]] = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._call("input.performActions", context=self.context, actions=[mouse])

    def give_file(self, path: Path) -> None:
        """Hand a file to the page's first uploader."""
        field = {"sharedId": self.wait_for("document.querySelector('input[type=file]')")["sharedId"]}
        self._call("input.setFiles", context=self.context, element=field, files=[str(path)])

    def settle(self) -> None:
        """Wait until the page has stopped running and its charts are drawn."""
        self.wait_for("window.busyAt = performance.now()")
        self.wait_for(f"({live.HAS_SETTLED})()")

    def _call(self, method: str, **parameters: Any) -> Any:
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (reply := json.loads(self.socket.recv(PATIENCE))).get("id") != number:
            if reply["params"]["type"] == "javascript" and reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]


@contextmanager
def firefox(folder: Path) -> Iterator[Firefox]:
    """Start a headless Firefox whose profile and downloads are in `folder`, and which can look up no host name."""
    profile, port = folder / "profile", live.free_port()
    preferences = {"network.dns.disabled": True, "browser.download.folderList": 2, "browser.download.dir": str(folder)}
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [str(FIREFOX), "--headless", "--no-remote", "--profile", str(profile), f"--remote-debugging-port={port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with eventually(lambda: _connection(port), "Firefox to start") as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def eventually(attempt: Callable[[], Any], awaited: str) -> Any:
    """Repeat `attempt` until its result is truthy, and return that. `awaited` is for the message if it never is."""
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise TimeoutError(awaited)
        time.sleep(0.1)
    return result


def _connection(port: int) -> ClientConnection | None:
    with suppress(OSError, InvalidHandshake):
        return connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, ping_interval=None)
    return None


def _element(selector: str, containing: str) -> str:
    matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
    return f"{matches}.find((each) => each.offsetParent && each.innerText.includes({json.dumps(containing)}))"
