"""Our own browser components: the way to load one, and the chart that every page uses."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from softmax_lab.reporting.style import Figure, to_json
from softmax_lab.ui.runtime import internals

WEB = Path(__file__).parent / "web"


def component(name: str, html: str = "", plots: bool = False) -> Callable[..., Any]:
    """The component made of web/NAME.js, with web/NAME.css if there is one. It shares the page's DOM and styles.

    One that `plots` can call the functions of web/plotting.js.
    """
    return _registered(name, html, plots, internals.component_registry())


@cache
def _registered(name: str, html: str, plots: bool, _registry: object) -> Callable[..., Any]:
    css = WEB / f"{name}.css"
    parts = ["plotting", name] if plots else [name]
    script = "\n".join((WEB / f"{part}.js").read_text("utf-8") for part in parts)
    style = css.read_text("utf-8") if css.exists() else None
    return st.components.v2.component(name, html=html, js=script, css=style, isolate_styles=False)


def chart(figure: Figure, key: str, about: str, height: int = 360, clicks: bool = False) -> dict[str, Any] | None:
    """Show a figure, with `about` as its description for screen readers.

    With `clicks`, the run that follows a click returns the point's `x`, `y` and `trace`.
    """
    data = {"figure": to_json(figure), "about": about, "height": height, "clicks": clicks}
    mount = component("chart", '<div class="lab-chart" role="img"></div>', plots=True)
    return mount(key=key, data=data, height=height, on_click_change=lambda: None).click
