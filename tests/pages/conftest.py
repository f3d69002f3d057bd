from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from softmax_lab.ui import workspace
from softmax_lab.ui.links import from_link

HERE = Path(__file__).parent


@pytest.fixture
def open_page():
    """Run a page without a browser, on a source or a link's query. `app.workspace` is that visitor's."""

    def run(name, source=None, **query):
        app = AppTest.from_file(str(HERE / "script.py"), default_timeout=120).run()
        app.workspace = workspace._workspaces[app.session_state["visitor"]]
        if source := source or from_link(query):
            app.workspace.open(source)
        app.switch_page(str(HERE.parents[1] / "pages" / f"{name}.py")).run()
        assert not app.exception
        return app

    return run
