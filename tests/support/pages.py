"""Pages without a browser: one browser tab, driven through Streamlit's AppTest."""

from pathlib import Path
from typing import Any

from streamlit.testing.v1 import AppTest

from softmax_lab.ui.runtime.tabs import Tab
from softmax_lab.ui.runtime.workspaces import find_workspace

ROOT = Path(__file__).parents[2]


class PageTest(AppTest):
    """An AppTest that knows its visitor. Make one with `open_tab`."""

    @property
    def mine(self) -> Tab:
        """The server's side of this tab: its `table`, `spec`, `jobs` and `workspace`."""
        workspace = find_workspace(self.session_state["cookie"])
        assert workspace is not None
        return workspace.tabs[self.session_state["tab_id"]]

    def go_to(self, page: str) -> "PageTest":
        """Change to the page with that file name, and run it."""
        self.switch_page(str(ROOT / "pages" / f"{page}.py")).run()
        return self

    def set(self, kind: type, **fields: Any) -> "PageTest":
        """Assign to fields of a state class, and run the page."""
        for name, value in fields.items():
            assert hasattr(self.mine.state(kind), name)
            setattr(self.mine.state(kind), name, value)
        self.run()
        return self

    def downloaded(self, label: str) -> bytes | str:
        """Return the file that the download button with this label gives."""
        button: Any = next(button for button in self.get("link_button") if button.proto.label == label)
        _, make = self.mine.downloads[button.proto.url.rpartition("/")[2]]
        return make()


def open_tab(query: dict[str, str], cookie: str | None = None) -> PageTest:
    """Arrive at the first page with this query, as a new visitor or in the browser that has this cookie."""
    app = PageTest(str(ROOT / "tests" / "pages" / "script.py"), default_timeout=120)
    app.query_params.update(query)
    if cookie:
        app.session_state["cookie"] = cookie
    app.run()
    return app
