"""Softmax Lab. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Route

from softmax_lab.ui import frame
from softmax_lab.ui.runtime import server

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
    """Run the page that the address names."""
    folder = Path(__file__).resolve().parent / "pages"
    frame.show({name: st.Page(folder / f"{name}.py", title=name.title(), icon=icon) for name, icon in PAGES.items()})


async def _first_page(request: Request) -> RedirectResponse:
    """Streamlit serves the first page at the root only, and not under its name."""
    return RedirectResponse(f"/?{request.url.query}".removesuffix("?"))


app = st.App(
    main,
    routes=[Route("/data", _first_page), *server.ROUTES],
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=frame.report_fault,
)
