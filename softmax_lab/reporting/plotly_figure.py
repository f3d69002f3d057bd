"""Figures as Plotly's own objects, for a notebook, where no page fills in the theme's colours."""

from typing import TYPE_CHECKING, Any

from softmax_lab.reporting.style import ACCENT, FAINT, INK, MUTED, PAPER, Figure

if TYPE_CHECKING:
    import plotly.graph_objects as go

_ON_WHITE = {
    INK: "rgb(29,36,51)",
    MUTED: "rgba(29,36,51,0.62)",
    FAINT: "rgba(29,36,51,0.11)",
    PAPER: "#ffffff",
    ACCENT: "#2b62c9",
}


def plotly_figure(figure: Figure, height: int | None = None) -> "go.Figure":
    """Return one of this package's figures as a `plotly.graph_objects.Figure` in light colours."""
    import plotly.graph_objects as go

    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    look = {"template": "plotly_white", "height": height, "margin": {"l": 8, "r": 8, "t": 40, "b": 8}, "legend": legend}
    converted = go.Figure(_with_colours(figure["data"]), look)
    return converted.update_layout(_with_colours(figure["layout"]))


def _with_colours(part: Any, key: str = "") -> Any:
    """Return a copy of part of a figure, with the theme's placeholder colours replaced by light-theme values.

    Only values under a key that contains "color" are replaced, so text from the data is left alone.
    """
    if isinstance(part, dict):
        return {name: _with_colours(value, name) for name, value in part.items()}
    if isinstance(part, list | tuple):
        return [_with_colours(value, key) for value in part]
    return _ON_WHITE.get(part, part) if isinstance(part, str) and "color" in key else part
