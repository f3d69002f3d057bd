"""A real server on the loopback address and a real browser, for the benchmarks and the browser tests."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import Browser, Download, Locator, Page, ViewportSize, sync_playwright

LAUNCHER = (sys.executable, "-m", "softmax_lab.cli")
LAPTOP: ViewportSize = {"width": 1366, "height": 768}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
CHROMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
# Whether the page has been idle, with its charts drawn, for 400 ms since `window.busyAt`.
HAS_SETTLED = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const waiting = all('.lab-chart:not([data-drawn])').some((chart) => chart.clientWidth);
    const idle = document.querySelector('[data-test-script-state=notRunning]');
    if (waiting || !idle || all('[data-testid=stSkeleton]').length) window.busyAt = performance.now();
    return performance.now() - window.busyAt > 400;
}"""


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(
    *options: str, launcher: Sequence[str] = LAUNCHER, cwd: str | None = None, port: int = 0, **environment: str
) -> Iterator[Server]:
    """Start the app, on a free port unless one is given, and stop it afterwards."""
    port = port or free_port()
    variables = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | environment
    process = subprocess.Popen(
        [*launcher, *options, "--port", str(port)], env=variables, cwd=cwd, stdout=subprocess.DEVNULL
    )
    try:
        wait_for(process, port)
        yield Server(port, process.pid)
    finally:
        process.kill()
        process.wait()


def server_from(checkout: Path) -> AbstractContextManager[Server]:
    """Start the app of another checkout, such as an earlier release, to compare with."""
    return server(cwd=str(checkout), PYTHONPATH=str(checkout.resolve()))


def wait_for(process: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + 90
    while not _answers(port):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError("The server did not start.")
        time.sleep(0.02)


def _answers(port: int) -> bool:
    with suppress(OSError):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status < 500
    return False


def find_chrome() -> str | None:
    return next(filter(None, map(shutil.which, CHROMES)), None)


@contextmanager
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        chrome = playwright.chromium.launch(executable_path=find_chrome(), args=[*QUIET, "--enable-unsafe-swiftshader"])
        yield chrome
        chrome.close()


def settle(page: Page, timeout: float = 120) -> None:
    """Wait until the page has stopped running, and has stayed so for a moment with its charts drawn."""
    page.wait_for_selector(".st-key-corner", timeout=timeout * 1000)
    page.evaluate("window.busyAt = performance.now()")
    page.wait_for_function(
        HAS_SETTLED,
        polling=30,
        timeout=timeout * 1000,
    )


def go_to(page: Page, title: str) -> None:
    """Change page as a visitor would, through the bar at the top."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)


def second_tab(page: Page, path: str | None = None) -> Page:
    """Open another tab in the same browser, on the same address unless a path is given."""
    other = page.context.new_page()
    other.goto(urljoin(page.url, path) if path else page.url)
    settle(other)
    return other


def give_file(page: Page, name: str, data: bytes) -> None:
    """Hand a file to the page's first uploader, without waiting for it to be read."""
    page.locator("input[type=file]").first.set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def upload(page: Page, name: str, data: bytes) -> None:
    """Upload a table, and wait until the page shows it."""
    give_file(page, name, data)
    page.locator(".st-key-corner", has_text=name[:8]).wait_for()
    settle(page)


def answer(page: Page) -> str:
    """Return the sentence that opens the page."""
    return page.locator(".lab-answer").first.inner_text()


def download(page: Page, label: str) -> Download:
    """Press the download button with this label, and return what the browser saved."""
    with page.expect_download() as started:
        page.locator('a[href^="/download/"]:visible', has_text=label).click()
    return started.value


def table_menu(page: Page) -> Locator:
    """Return the button at the top right that names the table."""
    return page.locator(".st-key-corner").get_by_test_id("stPopoverButton").last


def forget(page: Page) -> None:
    """Press "Forget my data now", in the menu at the top right."""
    table_menu(page).click()
    page.get_by_role("button", name="Forget my data now").click()
    page.get_by_text("are forgotten").wait_for()
    settle(page)
