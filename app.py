"""Softmax Lab. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from softmax_lab.ui import frame
from softmax_lab.ui.runtime import server

# page.css names the two groups in the navigation, before the first page of each.
LEARNERS_PAGES = ("course", "train", "explain", "draw")
ANALYSTS_PAGES = ("data", "evaluate", "coefficients", "predict")
PAGES = (*LEARNERS_PAGES, *ANALYSTS_PAGES)


def main() -> None:
    """Run the page that the address names."""
    folder = Path(__file__).resolve().parent / "pages"
    home = st.Page(folder / "home.py", title="Home", default=True, visibility="hidden")  # the logo leads to it
    others = {name: st.Page(folder / f"{name}.py", title=name.title()) for name in PAGES}
    frame.show({"home": home, **others})


app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=frame.report_fault,
)
