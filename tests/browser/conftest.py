import os

import pytest
from playwright.sync_api import expect

from tests.support import live

FAULT = "Something went wrong in Softmax Lab"

expect.set_options(timeout=30_000)  # the tests share the cores with one another


@pytest.fixture(scope="session")
def chrome():
    if live.find_chrome() is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "Browser tests need Chromium or Chrome on PATH."
        )
    with live.browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(chrome):
    with live.server() as running:
        yield running


@pytest.fixture
def visit(chrome, server):
    """Open a path as a new visitor. Every visit must end with no fault shown and no request to another address."""
    visits, strays, errors = [], [], []

    def open_path(path="/data?data=blobs", at=server, **context):
        page = chrome.new_context(**{"viewport": live.LAPTOP, "reduced_motion": "reduce", **context}).new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda r: r.url.startswith((at.url, "data:", "blob:")) or strays.append(r.url))
        page.on("pageerror", lambda error: errors.append(f"{page.url}: {error.stack or error}"))
        page.on("console", lambda message: "Content Security Policy" in message.text and strays.append(message.text))
        visits.append(page)
        page.goto(at.url + path)
        live.settle(page)
        return page

    yield open_path
    faults = [page.url for page in visits if not page.is_closed() and page.get_by_text(FAULT).count()]
    for page in visits:
        page.context.close()
    assert (faults, strays, errors) == ([], [], [])
