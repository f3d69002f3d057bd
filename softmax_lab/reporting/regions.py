"""Decision regions, shaded by confidence, with the rows on top."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softmax_lab.exploration.plane import Axis, Floats, Plane
from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure

MOST_IN_LEGEND = 30
CHANCES = (-0.3, 1.04)  # the upright axis of a plane with one column: probabilities, and the rows in lanes below them


def regions(
    plane: Plane, theta: Floats, classes: Sequence[str], y: NDArray[np.intp], held: NDArray[np.bool_] | None = None
) -> Figure:
    """The regions of weights `theta`, under the plane's points, whose classes are `y`. Held-out points are hollow."""
    return style.figure(points(plane, classes, y, held), **frame(plane), meta={"field": field(plane, theta)})


def field(plane: Plane, theta: Floats) -> dict[str, Any]:
    """What plot.js paints the regions from. `theta` may hold several steps, (steps, classes, 1 + features)."""
    k = theta.shape[-2]
    coefficients = plane.coefficients(theta).reshape(-1, k, len(plane.basis))
    return {
        "across": plane.across.astype(np.float32),
        "up": plane.up.astype(np.float32),
        "coefficients": (coefficients - coefficients.mean(axis=1, keepdims=True)).clip(-1e30, 1e30).astype(np.float32),
        "colours": [style.COLOURS[index % len(style.COLOURS)] for index in range(k)],
        "box": [plane.x.low, plane.x.high, *((plane.y.low, plane.y.high) if plane.y else CHANCES)],
    }


def frame(plane: Plane) -> dict[str, Any]:
    """The layout of any map of the plane. Zoom lasts until the axes change."""
    chance = style.axis("Probability", range=CHANCES, tickvals=[0, 0.25, 0.5, 0.75, 1], tickformat=".0%")
    return {
        "xaxis": ruler(plane.x),
        "yaxis": ruler(plane.y) if plane.y else chance,
        "uirevision": style.text(f"{plane.x} {plane.y}", 1000),
        "legend": {"itemsizing": "constant", "itemwidth": 30},
        "hovermode": "closest",
    }


def ruler(axis: Axis) -> dict[str, Any]:
    settings = {"range": [axis.low, axis.high], "showgrid": False, "zeroline": False}
    return style.named_axis(axis.levels, axis.title, **settings) if axis.levels else style.axis(axis.title, **settings)


def points(
    plane: Plane, classes: Sequence[str], y: NDArray[np.intp], held: NDArray[np.bool_] | None = None
) -> list[dict[str, Any]]:
    """A trace for each class's training rows, and one for its held-out rows."""
    held = np.zeros(len(y), dtype=bool) if held is None else held
    places, size = spread_out(plane, y, len(classes)), 8 if len(y) <= 300 else 6
    traces = []
    for index, name in enumerate(classes):
        for hollow in (False, True):
            chosen = places[(y == index) & (held == hollow)]
            if not len(chosen):
                continue
            edge = {"width": 1.3, "color": style.colour(index)} if hollow else {"width": 0.5, "color": style.PAPER}
            fill = style.PAPER if hollow else style.colour(index)
            label = style.text(name, 24)
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "x": chosen[:, 0],
                    "y": chosen[:, 1],
                    "name": label,
                    "legendgroup": str(index),
                    "showlegend": not hollow and len(classes) <= MOST_IN_LEGEND,
                    "marker": {"symbol": style.marker(index), "size": size, "color": fill, "line": edge},
                    "hovertemplate": f"{label}, {'held out' if hollow else 'training'}<extra></extra>",
                }
            )
    return traces


def spread_out(plane: Plane, y: NDArray[np.intp], classes: int) -> NDArray[Any]:
    """The points, shaken apart within each level of a category. With one axis, each class gets a lane."""
    places, shake = plane.points.copy(), np.random.default_rng(0).uniform(-1, 1, plane.points.shape)
    for side, axis in enumerate((plane.x, plane.y)):
        if axis is None:
            places[:, side] = -0.03 - (y + 0.5 + 0.3 * shake[:, side]) * 0.26 / classes
        elif axis.levels:
            places[:, side] += 0.36 * shake[:, side]
    far_off = any(axis and max(-axis.low, axis.high) > 1e3 * (axis.high - axis.low) for axis in (plane.x, plane.y))
    return places if far_off else places.astype(np.float32)
