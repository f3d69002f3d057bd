"""The decision regions beside the Explain page's formulas, with the chosen row ringed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from softmax_lab.reporting import regions, style
from softmax_lab.teaching.formulas.picture import ClickableRows

FINGER_REACH = 30  # pixels from a point within which a tap picks it
MOST_IN_LEGEND = 10
POINT_SIZE = 6.5


@dataclass(frozen=True, eq=False)
class PictureContent:
    """What a section wants its picture to show."""

    theta: np.ndarray  # whose regions are shaded, (k, 1 + n)
    caption: str = ""
    earlier_theta: np.ndarray | None = None  # whose boundaries are dotted
    sized_by_loss: bool = False
    classes: Sequence[int] | None = None  # the class indices whose regions are drawn; None for all


def points_figure(
    rows: ClickableRows, names: Sequence[str], chosen: int | None, content: PictureContent
) -> style.Figure:
    """Return the axes and the points, with a ring round the row numbered `chosen`. A click reports a row's number."""
    scene, plane = rows.scene, rows.scene.plane
    classes = range(len(names)) if content.classes is None else content.classes
    traces = regions.points(plane, names, scene.y, scene.in_test_set, rows.numbers)
    traces = [trace for trace in traces if int(trace["legendgroup"]) in classes]
    sizes = 4 + 9 * np.sqrt(np.minimum(rows.losses(content.theta), 4)) if content.sized_by_loss else None
    for trace in traces:
        trace["hovertemplate"] = "Row %{customdata}: " + trace["hovertemplate"]
        trace["showlegend"] &= len(classes) <= MOST_IN_LEGEND
        trace["marker"]["size"] = POINT_SIZE
        if sizes is not None:
            trace["marker"] |= {"size": sizes[np.searchsorted(rows.numbers, trace["customdata"])], "opacity": 0.9}
    x, y = regions.jittered(plane, scene.y, len(names))[rows.numbers == chosen].T
    ring = {"size": 22, "symbol": "circle-open", "color": style.INK, "line": {"width": 2.5}}
    traces.append({"mode": "markers", "x": x, "y": y, "marker": ring, "hoverinfo": "skip", "showlegend": False})

    frame = regions.frame(plane)
    for side in ("xaxis", "yaxis"):
        frame[side]["fixedrange"] = True  # so that a finger on the picture scrolls the page
    frame["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    return style.figure(traces, **frame, dragmode=False, hoverdistance=FINGER_REACH)


def region_fields(rows: ClickableRows, content: PictureContent) -> dict[str, Any]:
    """Return what the browser paints under the points: the regions `now`, and the boundaries `before`, if any."""
    plane, classes = rows.scene.plane, list(content.classes or range(len(content.theta)))
    now = regions.field(plane, content.theta[classes])
    now["colours"] = [style.COLOURS[label % len(style.COLOURS)] for label in classes]
    return {
        "now": now,
        "before": None if content.earlier_theta is None else regions.field(plane, content.earlier_theta),
    }
