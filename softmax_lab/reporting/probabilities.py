"""Each class's probability over a plane with two axes, as maps and as surfaces."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from softmax_lab.exploration.plane import Plane
from softmax_lab.reporting import style
from softmax_lab.reporting.regions import MOST_IN_LEGEND, frame, jittered, plotly_axis, points
from softmax_lab.reporting.style import Figure
from softmax_lab.teaching.scene import Scene

MOST_TOGETHER = 30  # classes
FLOOR = "#c9d0dc"  # every surface fades to it, so it does not matter which is on top where all are near zero
DOTS = "#3a4256"  # they lie on a surface, which is the same in both themes


def maps(scene: Scene, theta: np.ndarray, classes: Sequence[str]) -> Figure:
    """Return a small heatmap of each class's probability under `theta`, all on the same axes."""
    classes = classes[:MOST_TOGETHER]
    x, y, percentages = _probability_grid(scene.plane, theta, len(classes))
    across = min(len(classes), math.ceil(math.sqrt((1 if len(classes) == 4 else 1.9) * len(classes))))
    down = math.ceil(len(classes) / across)
    positions = jittered(scene.plane, scene.y, len(classes))
    traces, titles, layout = [], [], frame(scene.plane)
    axes = layout["xaxis"], layout["yaxis"]
    for index, name in enumerate(classes):
        number = str(index + 1) if index else ""
        on, class_points = {"xaxis": f"x{number}", "yaxis": f"y{number}"}, positions[scene.y == index]
        traces.append(
            {"type": "heatmap", "zsmooth": "best", **_heatmap_settings(index, name, x, y, percentages[index]), **on}
        )
        dots: Figure = {"marker": {"size": 2.5, "color": style.INK, "opacity": 0.45}, "hoverinfo": "skip"}
        traces.append(
            {"type": "scatter", "mode": "markers", "x": class_points[:, 0], "y": class_points[:, 1], **dots, **on}
        )
        outer = index + across >= len(classes), index % across == 0
        for letter, settings, labelled in zip("xy", axes, outer, strict=True):
            bare = {} if labelled and down <= 2 else {"title": {"text": ""}, "showticklabels": False}
            layout[f"{letter}axis{number}"] = (
                settings | bare | {"matches": letter, "showline": True, "mirror": True, "ticks": ""}
            )
        place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0, "y": 1}
        title = {"text": f"<b>{style.text(name, 60 // across)}</b>", "font": {"color": style.colour(index)}}
        titles.append(title | place | {"showarrow": False, "xanchor": "left", "yanchor": "bottom", "borderpad": 0})
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.06, "ygap": 0.06 * down + 0.02}
    return style.figure(traces, **layout, grid=grid, annotations=titles, showlegend=False, margin={"t": 24})


def one_map(scene: Scene, theta: np.ndarray, classes: Sequence[str], label: int) -> Figure:
    """Return a heatmap of the probability of class index `label`, with its contours, under all the rows."""
    x, y, percentages = _probability_grid(scene.plane, theta, 1)
    shade = _heatmap_settings(label, classes[label], x, y, percentages[label])
    bar = {"thickness": 10, "outlinewidth": 0, "ticksuffix": "%"}
    traces = [shade | {"type": "heatmap", "zsmooth": "best", "showscale": True, "colorbar": bar}]
    if not (scene.plane.x.levels or (scene.plane.y and scene.plane.y.levels)):
        levels = {"start": 10, "end": 90, "size": 40, "coloring": "none", "showlabels": True}
        lines = {"contours": levels | {"labelfont": {"color": style.INK}}, "line": {"color": style.MUTED, "width": 1}}
        traces.append(shade | lines | {"type": "contour", "showlegend": False})
    return style.figure([*traces, *points(scene.plane, classes, scene.y, scene.in_test_set)], **frame(scene.plane))


def surfaces(scene: Scene, theta: np.ndarray, classes: Sequence[str], label: int | None) -> Figure:
    """Return the 3-D probability surfaces of all classes, or only of the class index `label`.

    With one class, its rows are drawn as dots at 100% and all other rows at 0%.
    """
    plane, labels = scene.plane, range(min(len(classes), MOST_TOGETHER)) if label is None else [label]
    x, y, percentages = _probability_grid(plane, theta, len(labels))
    traces: list[dict[str, Any]] = []
    for index in labels:
        name, colour = style.text(classes[index], 24), style.colour(index)
        hill = {"type": "surface", "x": x, "y": y, "z": percentages[index], "cmin": 0, "cmax": 100, "showscale": False}
        hill |= {"colorscale": [[0, FLOOR], [0.4 if label is None else 1, colour], [1, colour]], **style.MATT}
        traces.append(hill | {"legendgroup": str(index), "hovertemplate": f"{name}: %{{z:.1f}}%<extra></extra>"})
        key = {"type": "scatter3d", "mode": "markers", "x": [None], "y": [None], "z": [None], "name": name}
        shown = {"legendgroup": str(index), "showlegend": len(labels) <= MOST_IN_LEGEND}
        traces.append(key | shown | {"marker": {"color": colour, "symbol": "square"}})
    if label is not None:
        positions = jittered(plane, scene.y, len(classes))
        rows = {"x": positions[:, 0], "y": positions[:, 1], "z": np.where(scene.y == label, 101, 1).astype(np.uint8)}
        dots = {"marker": {"size": 1.8, "color": DOTS}, "hoverinfo": "skip", "showlegend": False}
        traces.append({"type": "scatter3d", "mode": "markers", **rows, **dots})
    across, up = (plotly_axis(axis) | {"showgrid": True} for axis in (plane.x, plane.y) if axis)
    height = style.axis("Probability", range=[-1, 103], ticksuffix="%", dtick=25)
    return style.figure(traces, scene=style.scene(across, up, height), legend={"itemsizing": "constant"})


def _probability_grid(plane: Plane, theta: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells' centres across and up, and percentages (classes, up, across). More surfaces get fewer cells.

    The cells stay evenly spaced, or Plotly would refine a surface to many times as many triangles.
    """
    assert plane.y is not None
    some = slice(1, None, 2 if count <= 10 else 4)
    percentages = replace(plane, across=plane.across[some], up=plane.up[some]).probabilities(theta)
    return plane.x.centres[some], plane.y.centres[some], (100 * percentages).astype(np.float32)


def _heatmap_settings(index: int, name: str, x: np.ndarray, y: np.ndarray, percentages: np.ndarray) -> dict[str, Any]:
    """The settings of a heatmap or contour trace of one class's probability."""
    colours = {"colorscale": [[0, style.colour(index, 0.02)], [1, style.colour(index, 0.55)]], "showscale": False}
    hover = f"{style.text(name, 24)}: %{{z:.1f}}%<extra></extra>"
    return {"x": x, "y": y, "z": percentages, "zmin": 0, "zmax": 100, **colours, "hovertemplate": hover}
