"""Decision regions, shaded by confidence, with the rows on top."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from softmax_lab.exploration.plane import Axis, Plane
from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure

MOST_IN_LEGEND = 30
PROBABILITY_RANGE = (-0.3, 1.04)  # the upright axis of a plane with one column; the rows lie in lanes below zero


def regions(
    plane: Plane, theta: np.ndarray, classes: Sequence[str], y: np.ndarray, in_test_set: np.ndarray | None = None
) -> Figure:
    """Return the decision regions of `theta` (classes, 1 + features), under the plane's points with classes `y`."""
    return style.figure(points(plane, classes, y, in_test_set), **frame(plane), meta={"field": field(plane, theta)})


def field(plane: Plane, theta: np.ndarray) -> dict[str, Any]:
    """Return the data from which plot.js computes and paints the logits over the plane.

    `theta` is (classes, 1 + features), or (steps, classes, 1 + features) for an animation.
    """
    k = theta.shape[-2]
    coefficients = plane.coefficients(theta).reshape(-1, k, len(plane.basis))
    return {
        "across": plane.across.astype(np.float32),
        "up": plane.up.astype(np.float32),
        "coefficients": (coefficients - coefficients.mean(axis=1, keepdims=True)).clip(-1e30, 1e30).astype(np.float32),
        "colours": [style.COLOURS[index % len(style.COLOURS)] for index in range(k)],
        "box": [plane.x.low, plane.x.high, *((plane.y.low, plane.y.high) if plane.y else PROBABILITY_RANGE)],
    }


def frame(plane: Plane) -> dict[str, Any]:
    """Return the layout that every figure of the plane shares. The user's zoom is kept until the axes change."""
    probability = style.axis("Probability", range=PROBABILITY_RANGE, tickvals=[0, 0.25, 0.5, 0.75, 1], tickformat=".0%")
    return {
        "xaxis": plotly_axis(plane.x),
        "yaxis": plotly_axis(plane.y) if plane.y else probability,
        "uirevision": style.text(f"{plane.x} {plane.y}", 1000),
        "legend": {"itemsizing": "constant", "itemwidth": 30},
        "hovermode": "closest",
    }


def plotly_axis(axis: Axis) -> dict[str, Any]:
    """Return the Plotly settings of one of a plane's axes."""
    settings = {"range": [axis.low, axis.high], "showgrid": False, "zeroline": False}
    return style.named_axis(axis.levels, axis.title, **settings) if axis.levels else style.axis(axis.title, **settings)


def points(
    plane: Plane,
    classes: Sequence[str],
    y: np.ndarray,
    in_test_set: np.ndarray | None = None,
    numbers: np.ndarray | None = None,
) -> list[dict[str, Any]]:
    """Return a scatter trace for each class's training rows, and a hollow one for its test rows.

    The arrays have an entry for each of the plane's points. A click or a hover reports the point's entry in `numbers`,
    which by default is its index among the points.
    """
    in_test_set = np.zeros(len(y), dtype=bool) if in_test_set is None else in_test_set
    numbers = np.arange(len(y)) if numbers is None else numbers
    positions = jittered(plane, y, len(classes))
    size = 8 if len(y) <= 400 else 6
    traces = []
    for index, name in enumerate(classes):
        colour, label = style.colour(index), style.text(name, 24)
        looks = {
            "training set": (~in_test_set, {"color": colour, "line": {"width": 0.5, "color": style.PAPER}}),
            "test set": (in_test_set, {"color": style.PAPER, "line": {"width": 1.3, "color": colour}}),
        }
        for part, (in_part, look) in looks.items():
            chosen = (y == index) & in_part
            if not chosen.any():
                continue
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "x": positions[chosen, 0],
                    "y": positions[chosen, 1],
                    "customdata": numbers[chosen].tolist(),
                    "name": label,
                    "legendgroup": str(index),
                    "showlegend": part == "training set" and len(classes) <= MOST_IN_LEGEND,
                    "marker": {"symbol": style.marker(index), "size": size, **look},
                    "hovertemplate": f"{label}, {part}<extra></extra>",
                }
            )
    return traces


def jittered(plane: Plane, y: np.ndarray, classes: int) -> np.ndarray:
    """Return the points (rows, 2), spread out within each level of a category. With one axis, each class has a lane."""
    positions, jitter = plane.points.copy(), np.random.default_rng(0).uniform(-1, 1, plane.points.shape)
    for side, axis in enumerate((plane.x, plane.y)):
        if axis is None:
            positions[:, side] = -0.03 - (y + 0.5 + 0.3 * jitter[:, side]) * 0.26 / classes
        elif axis.levels:
            positions[:, side] += 0.36 * jitter[:, side]
    # Single precision halves what is sent, but would merge the points of a narrow range that is far from zero.
    far_off = any(axis and max(-axis.low, axis.high) > 1e3 * (axis.high - axis.low) for axis in (plane.x, plane.y))
    return positions if far_off else positions.astype(np.float32)
