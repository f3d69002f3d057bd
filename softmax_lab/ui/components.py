"""Our own browser components: the way to load one, and the chart that every page uses."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from softmax_lab.reporting.style import Figure, to_json
from softmax_lab.ui.runtime import internals

WEB = Path(__file__).parent / "web"


def component(name: str, html: str = "", plots: bool = False, shared: tuple[str, ...] = ()) -> Callable[..., Any]:
    """Return the component made of web/NAME.js, with web/NAME.css if there is one. It shares the page's DOM and styles.

    `shared` names further scripts and styles that come before its own. One that `plots` gets web/plotting.js.
    """
    parts = ("plotting", *shared, name) if plots else (*shared, name)
    return _register_component(parts, html, internals.component_registry())


@cache
def _register_component(parts: tuple[str, ...], html: str, _registry: object) -> Callable[..., Any]:
    """Register the component made of these scripts and styles, once for each Streamlit registry.

    `_registry` is only part of the cache's key.
    """

    def joined(suffix: str) -> str:
        paths = (WEB / f"{part}.{suffix}" for part in parts)
        return "\n".join(path.read_text("utf-8") for path in paths if path.exists())

    name = Path(parts[-1]).name
    return st.components.v2.component(name, html=html, js=joined("js"), css=joined("css") or None, isolate_styles=False)


def chart(
    figure: Figure, key: str, about: str, height: int | None = 360, clicks: bool = False
) -> dict[str, Any] | None:
    """Show a figure, with `about` as its description for screen readers.

    With no `height` in pixels, it takes the page's CSS variable --lab-picture. With `clicks`, the run that follows a
    click returns the point's `x`, `y` and `trace`, and its custom data as `number`.
    """
    data = {"figure": to_json(figure), "about": about, "height": height, "clicks": clicks}
    mount = component("chart", '<div class="lab-chart" role="img"></div>', plots=True)
    return mount(key=key, data=data, height=height or "content", on_click_change=lambda: None).click
