"""Softmax Lab. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from softmax_lab.ui import frame, server

PAGES = {
    "data": ":material/table:",
    "train": ":material/tune:",
    "explain": ":material/function:",
    "evaluate": ":material/fact_check:",
    "coefficients": ":material/balance:",
    "predict": ":material/label:",
    "draw": ":material/draw:",
}


def main() -> None:
    folder = Path(__file__).resolve().parent / "pages"
    frame.show({name: st.Page(folder / f"{name}.py", title=name.title(), icon=icon) for name, icon in PAGES.items()})


app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=frame.report_fault,
)
