"""The loss surface with the optimiser's path, as contours and in three dimensions."""

from typing import Any

import numpy as np

from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure
from softmax_lab.teaching.landscape import Landscape

DEPTHS = [[0, "#3f83d2"], [0.4, "#8bb8ea"], [1, "#e3eefa"]]
PATH = "#c8470d"
STEP = "Step %{customdata[0]:,}<br>Its real J: %{customdata[1]:.4g}<br>J on the slice here: %{customdata[2]:.4g}"


def contours(landscape: Landscape) -> Figure:
    """The path is dotted and hollow, since this is its shadow: only its end lies on the slice."""
    levels = _levels(landscape)
    ticks = np.linspace(levels.min(), levels.max(), 5)
    bar = {"tickvals": ticks, "ticktext": [f"{10**tick:.3g}" for tick in ticks], "thickness": 10, "outlinewidth": 0}
    ground = {
        "type": "contour",
        "x": landscape.across,
        "y": landscape.up,
        "z": levels,
        "customdata": landscape.heights.astype(np.float32),
        "colorscale": DEPTHS,
        "ncontours": 24,
        "line": {"width": 0.5, "color": "#ffffff"},
        "colorbar": bar | {"title": {"text": "J"}},
        "hovertemplate": "J = %{customdata:.4g}<extra></extra>",
    }
    path = _path(landscape, "Path, projected") | {
        "type": "scatter",
        "line": {"color": PATH, "width": 2, "dash": "dot"},
        "marker": {"symbol": "circle-open", "color": PATH, "size": 6},
    }
    x, y = (
        style.axis(title, range=[values[0], values[-1]], showgrid=False, zeroline=False)
        for title, values in zip(landscape.titles, (landscape.across, landscape.up), strict=True)
    )
    ends = _ends(landscape, "scatter", 11)
    return style.figure([ground, path, *ends], xaxis=x, yaxis=y, uirevision=style.text(landscape.titles, 1000))


def surface(landscape: Landscape) -> Figure:
    """The path runs at its real height, with a stem from each step to the slice."""
    ground = {
        "type": "surface",
        "x": landscape.across,
        "y": landscape.up,
        "z": landscape.heights.astype(np.float32),
        "surfacecolor": _levels(landscape),
        "colorscale": DEPTHS,
        "showscale": False,
        "opacity": 0.8,
        "hovertemplate": "J = %{z:.4g}<extra></extra>",
        **style.MATT,
    }
    path = _path(landscape, "Path, at its real J") | {
        "type": "scatter3d",
        "z": landscape.real,
        "line": {"color": PATH, "width": 5},
        "marker": {"color": PATH, "size": 2.5},
    }
    x, y = np.repeat(landscape.path, 3, axis=0).T
    z = np.column_stack([landscape.real, landscape.beneath, np.full(len(landscape.real), np.nan)]).ravel()
    stems = {"type": "scatter3d", "mode": "lines", "name": "Gap to the slice", "x": x, "y": y, "z": z}
    stems |= {"line": {"color": "#8d8d8d", "width": 2}, "hoverinfo": "skip"}
    ends = [
        end | {"z": [height], "showlegend": False}
        for end, height in zip(_ends(landscape, "scatter3d", 5), landscape.real[[0, -1]], strict=True)
    ]
    heights = np.append(landscape.heights, landscape.real)
    across, up = (style.axis(title[:28]) for title in landscape.titles)
    scene = style.scene(across, up, style.loss_axis("J", heights), eye=(1.2, -1.5, 1.05))
    return style.figure([ground, stems, path, *ends], scene=scene)


def _levels(landscape: Landscape) -> np.ndarray:
    """Colours follow the logarithm, which keeps the flat floor of the valley readable."""
    return np.log10(landscape.heights.clip(1e-9)).astype(np.float32)


def _path(landscape: Landscape, name: str) -> dict[str, Any]:
    return {
        "mode": "lines+markers",
        "name": name,
        "x": landscape.path[:, 0],
        "y": landscape.path[:, 1],
        "customdata": np.column_stack([landscape.steps, landscape.real, landscape.beneath]).tolist(),
        "hovertemplate": f"{STEP}<extra></extra>",
    }


def _ends(landscape: Landscape, kind: str, size: int) -> list[dict[str, Any]]:
    return [
        {"type": kind, "mode": "markers", "name": name, "x": [x], "y": [y], "hoverinfo": "skip"}
        | {"marker": {"symbol": symbol, "size": size, "color": PATH, "line": {"width": 2 * (name == "Start")}}}
        for name, symbol, (x, y) in (
            ("Start", "square-open", landscape.path[0]),
            ("End", "diamond", landscape.path[-1]),
        )
    ]
