"""The loss surface with the optimiser's path, as contours and in three dimensions.

A `plain` figure is for beginners: it has no legend, and says "Loss" for J.
"""

from typing import Any

import numpy as np

from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure
from softmax_lab.teaching.loss_surface import LossSurface

DEPTHS = [[0, "#3f83d2"], [0.4, "#8bb8ea"], [1, "#e3eefa"]]
PATH = "#c8470d"
LABELS = "#1d2433"  # they lie on the contours, which are the same in both themes
STEP = "Step %{customdata[0]:,}<br>Its real J: %{customdata[1]:.4g}<br>J on the slice here: %{customdata[2]:.4g}"


def contours(losses: LossSurface, plain: bool = False) -> Figure:
    """Return the contours of J. The path is dotted and hollow, because it is projected onto the slice."""
    levels = _log_heights(losses)
    ticks = np.linspace(levels.min(), levels.max(), 5)
    bar = {"tickvals": ticks, "ticktext": [f"{10**tick:.3g}" for tick in ticks], "thickness": 10, "outlinewidth": 0}
    ground = {
        "type": "contour",
        "x": losses.across,
        "y": losses.up,
        "z": levels,
        "customdata": losses.heights.astype(np.float32),
        "colorscale": DEPTHS,
        "ncontours": 24,
        "line": {"width": 0.5, "color": "#ffffff"},
        "colorbar": bar | {"title": {"text": "Loss" if plain else "J"}},
        "hovertemplate": "J = %{customdata:.4g}<extra></extra>",
    }
    path = _path_trace(losses, "Path, projected") | {
        "type": "scatter",
        "line": {"color": PATH, "width": 2, "dash": "dot"},
        "marker": {"symbol": "circle-open", "color": PATH, "size": 6},
    }
    x, y = (
        style.axis(title, range=[values[0], values[-1]], showgrid=False, zeroline=False)
        for title, values in zip(losses.titles, (losses.across, losses.up), strict=True)
    )
    ends = _end_markers(losses, "scatter", 11, LABELS)
    zoom = style.text(losses.titles, 1000)  # lasts while the axes do
    return style.figure([ground, path, *ends], xaxis=x, yaxis=y, showlegend=not plain, uirevision=zoom)


def surface(losses: LossSurface, plain: bool = False) -> Figure:
    """Return J in 3-D. The path runs at its real height, with a stem from each step to the slice."""
    ground = {
        "type": "surface",
        "x": losses.across,
        "y": losses.up,
        "z": losses.heights.astype(np.float32),
        "surfacecolor": _log_heights(losses),
        "colorscale": DEPTHS,
        "showscale": False,
        "opacity": 0.8,
        "hovertemplate": "J = %{z:.4g}<extra></extra>",
        **style.MATT,
    }
    path = _path_trace(losses, "Path, at its real J") | {
        "type": "scatter3d",
        "z": losses.path_losses,
        "line": {"color": PATH, "width": 5},
        "marker": {"color": PATH, "size": 2.5},
    }
    x, y = np.repeat(losses.path, 3, axis=0).T
    z = np.column_stack([losses.path_losses, losses.projected_losses, np.full(len(losses.path_losses), np.nan)]).ravel()
    stems = {"type": "scatter3d", "mode": "lines", "name": "Gap to the slice", "x": x, "y": y, "z": z}
    stems |= {"line": {"color": "#8d8d8d", "width": 2}, "hoverinfo": "skip"}
    ends = [
        end | {"z": [height]}
        for end, height in zip(
            _end_markers(losses, "scatter3d", 5, style.INK), losses.path_losses[[0, -1]], strict=True
        )
    ]
    heights = np.append(losses.heights, losses.path_losses)
    height = style.loss_axis("Loss" if plain else "J", heights)
    if height["type"] == "linear":
        del height["range"]  # from zero, a bowl would look flat
    across, up = (style.axis(title[:28], nticks=5) for title in losses.titles)
    scene = style.scene(across, up, height, eye=(1.35, -1.7, 1.05))
    return style.figure([ground, stems, path, *ends], scene=scene, showlegend=not plain)


def _log_heights(losses: LossSurface) -> np.ndarray:
    """log10 of J on the grid. Colours follow it, which keeps the flat floor of the bowl readable."""
    return np.log10(losses.heights.clip(1e-9)).astype(np.float32)


def _path_trace(losses: LossSurface, name: str) -> dict[str, Any]:
    """Return the settings of the optimiser's path that the 2-D and 3-D traces share."""
    return {
        "mode": "lines+markers",
        "name": name,
        "x": losses.path[:, 0],
        "y": losses.path[:, 1],
        "customdata": np.column_stack([losses.steps, losses.path_losses, losses.projected_losses]).tolist(),
        "hovertemplate": f"{STEP}<extra></extra>",
    }


def _end_markers(losses: LossSurface, kind: str, size: int, ink: str) -> list[dict[str, Any]]:
    """Return two labelled marker traces, of Plotly type `kind`, for the start and the end of the path."""
    return [
        {"type": kind, "mode": "markers+text", "x": [x], "y": [y], "hoverinfo": "skip", "showlegend": False}
        | {"text": [name], "textposition": "top center", "textfont": {"color": ink}, "cliponaxis": False}
        | {"marker": {"symbol": symbol, "size": size, "color": PATH, "line": {"width": outline}}}
        for name, symbol, outline, (x, y) in (
            ("Start", "square-open", 2, losses.path[0]),
            ("End", "diamond", 0, losses.path[-1]),
        )
    ]
