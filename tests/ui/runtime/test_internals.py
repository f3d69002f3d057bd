"""Each reach into a library, checked by its effect, so that a change in the library fails here.

The upload limit and the spooling of uploads are checked in test_server.py, and the error log in test_log.py.
"""

import ast
import socket
import threading
import time
from pathlib import Path

import uvicorn
from streamlit.testing.v1 import AppTest
from websockets.sync.client import connect

from softmax_lab import ui
from softmax_lab.ui.runtime import internals
from tests.support import live
from tests.support.visitor import visitor

# On a real server, a page that reports what the runtime knows of its sessions and their uploads.
PROBE = """
import streamlit as st
from streamlit.runtime import Runtime
from softmax_lab.cli import main
from softmax_lab.ui import frame
from softmax_lab.ui.runtime import internals

sessions = []

def show(pages):
    sessions.append(internals.session_id())
    st.file_uploader("File")
    held = [Runtime.instance().uploaded_file_mgr.file_storage.get(sessions[-1], {}).copy()]
    internals.discard_uploads()
    held.append(Runtime.instance().uploaded_file_mgr.file_storage.get(sessions[-1], {}))
    st.text(f"{[len(files) for files in held]} {[internals.is_connected(each) for each in dict.fromkeys(sessions)]}")

frame.show = show
main()
"""


def test_sessions_are_known_as_connected_or_closed_and_their_uploads_can_be_discarded():
    with live.server(launcher=(live.LAUNCHER[0], "-c", PROBE)) as server, visitor(server.port) as staying:
        staying.open("")
        with visitor(server.port) as leaving:
            leaving.open("")
            assert leaving.shown("text")[0].body == "[0, 0] [True, True]"
        staying.upload("a.csv", b"1")
        assert staying.shown("text")[0].body == "[1, 0] [True, False]"


def test_the_callbacks_of_old_widgets_are_released():
    def page():
        import gc
        import weakref

        import streamlit as st

        from softmax_lab.ui.runtime import internals

        def callback():
            pass

        callbacks = st.session_state.setdefault("callbacks", [])
        callbacks.append(weakref.ref(callback))
        st.button(f"Button {len(callbacks)}", on_click=callback)
        internals.release_old_widgets()
        gc.collect()
        st.text([each() is not None for each in callbacks])

    assert AppTest.from_function(page, default_timeout=60).run().run().text[0].value == "[False, True]"


def test_each_runtime_has_its_own_registry_of_components():
    def page():
        import streamlit as st

        from softmax_lab.ui.runtime import internals

        st.components.v2.component("probe", html="<p></p>")
        st.text(internals.component_registry().get("probe").name)

    assert AppTest.from_function(page, default_timeout=60).run().text[0].value == "probe"


def test_a_websocket_can_be_made_to_send_without_delay():
    delays = []

    async def app(scope, receive, send):
        connection = receive.__self__.transport.get_extra_info("socket")
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 0)
        internals.send_without_delay(receive)
        delays.append(not connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
        await receive()
        await send({"type": "websocket.accept"})
        await receive()

    server = uvicorn.Server(uvicorn.Config(app, port=live.free_port(), lifespan="off", log_config=None))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    while thread.is_alive() and not server.started:
        time.sleep(0.01)
    with connect(f"ws://127.0.0.1:{server.config.port}/", proxy=None):
        server.should_exit = True
    assert delays == [False]


def test_no_other_module_imports_streamlits_runtime_or_uses_its_shared_stores():
    root = Path(ui.__file__).parents[2]
    scripts = [*Path(ui.__file__).parent.rglob("*.py"), *(root / "pages").glob("*.py"), root / "app.py"]
    offenders = []
    for path in set(scripts) - {Path(internals.__file__)}:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            private = isinstance(node, ast.ImportFrom) and (node.module or "").startswith("streamlit.runtime")
            shared = isinstance(node, ast.Attribute) and node.attr in {
                "download_button",
                "cache_data",
                "cache_resource",
            }
            if private or shared:
                offenders.append(f"{path.name}:{node.lineno}")
    assert offenders == []
