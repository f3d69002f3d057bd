"""A real server, driven without a browser."""

import http.client
import json
import socket
from pathlib import Path

import psutil
import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support import live
from tests.support.samples import mixed_csv
from tests.support.visitor import visitor


@pytest.fixture(scope="module")
def small_server():
    with live.server("--allow-host", "lab.test", SOFTMAX_LAB_MEMORY_MB="25", SOFTMAX_LAB_MAX_MB="5") as running:
        yield running


def said(guest):
    return " ".join(block.body for block in guest.shown("html") if 'class="lab-answer"' in block.body)


def test_it_listens_on_the_loopback_address_only(small_server):
    listening = [c.laddr.ip for c in psutil.Process(small_server.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_each_browser_gets_its_own_secret_cookie_and_pages_may_reach_no_other_host(small_server):
    cookies = set()
    for _ in range(2):
        connection = http.client.HTTPConnection("127.0.0.1", small_server.port)
        connection.request("GET", "/train")
        headers = connection.getresponse().headers
        assert headers["Content-Security-Policy"].startswith("default-src 'self'")
        assert "HttpOnly" in headers["Set-Cookie"]
        assert headers["Cache-Control"] == "no-store"
        cookies.add(headers["Set-Cookie"])
    assert len(cookies) == 2


def test_without_a_model_the_endpoint_says_how_to_get_one(small_server):
    answer = requests.post(f"{small_server.url}/api/predict", json=[{"x": 1}], proxies={"http": ""}, timeout=30)
    assert answer.status_code == 404 and "--model" in answer.json()["error"]


def test_another_sites_websocket_is_refused(small_server):
    address = f"ws://127.0.0.1:{small_server.port}/_stcore/stream"
    with pytest.raises(InvalidStatus, match="403"):
        connect(address, origin=f"http://127.0.0.1:{small_server.port + 1}", proxy=None)


def test_no_site_that_frames_the_app_may_command_it(small_server):
    connection = http.client.HTTPConnection("127.0.0.1", small_server.port)
    connection.request("GET", "/_stcore/host-config")
    assert json.load(connection.getresponse())["allowedOrigins"] == []


def test_a_full_server_refuses_an_upload_and_keeps_the_earlier_one(small_server):
    with visitor(small_server.port) as guest:
        guest.open("data", "data=iris")
        guest.upload("small.csv", mixed_csv(megabytes=0.01))
        before = said(guest)
        assert "102 rows" in before
        guest.upload("large.csv", mixed_csv(megabytes=4.5))
        assert ["MB of memory" in error for error in guest.errors] == [True]
        assert said(guest) == before


def test_the_server_itself_refuses_a_file_past_the_limit(small_server):
    with visitor(small_server.port) as guest, pytest.raises(OSError, match=r"413|Connection"):
        guest.open("data", "data=iris")
        guest.upload("huge.csv", bytes(6 << 20))


def test_streamlit_run_has_the_same_limit_as_the_command():
    """`--port` is the last option that the launcher is given, and Streamlit's own name for it differs."""
    script = "import sys; from streamlit.web import cli; cli.main(['run', 'app.py', f'--server.port={sys.argv[-1]}'])"
    launcher, root = (live.LAUNCHER[0], "-c", script), str(Path(__file__).parents[3])
    with live.server(launcher=launcher, cwd=root, SOFTMAX_LAB_MAX_MB="300") as server, visitor(server.port) as guest:
        guest.open("data", "data=iris")
        offered = guest.widget("file_uploader").max_upload_size_mb
        statuses = [guest.announce_upload(megabytes << 20) for megabytes in (205, 301)]
    assert (offered, statuses) == (300, [None, 413])


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux counts the bytes that a process writes to files.")
def test_an_upload_is_not_written_anywhere(small_server):
    process = psutil.Process(small_server.pid)
    with visitor(small_server.port) as guest:
        guest.open("data", "data=iris")
        guest.upload("warm.csv", mixed_csv(megabytes=0.01))  # Python may write its compiled modules
        before = process.io_counters().write_chars
        guest.upload("private.csv", mixed_csv(megabytes=2))
        assert "20,408 rows" in said(guest)
    assert process.io_counters().write_chars - before < 1_000_000


@pytest.mark.parametrize(
    ("host", "status"),
    [("other.test", 403), ("localhost.other.test", 403), ("localhost:80", 200), ("Lab.test:8500", 200)],
)
def test_only_its_own_names_and_its_proxys_are_answered(small_server, host, status):
    connection = http.client.HTTPConnection("127.0.0.1", small_server.port)
    connection.request("GET", "/", headers={"Host": host})
    answer = connection.getresponse()
    assert (answer.status, "Set-Cookie" in answer.headers) == (status, status == 200)


def test_a_websocket_to_another_name_is_refused(small_server):
    connection = socket.create_connection(("127.0.0.1", small_server.port))
    with pytest.raises(InvalidStatus, match="403"):
        connect("ws://other.test/_stcore/stream", sock=connection, origin="http://other.test", proxy=None)
