"""The decision regions beside the Explain page's formulas, with the chosen row ringed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from softmax_lab.reporting import regions, style
from softmax_lab.teaching.formulas.picture import ClickableRows, boundary_dots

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
    classes: Sequence[int] | None = None  # that compete for the plane; None for all


def formula_picture(
    rows: ClickableRows, names: Sequence[str], chosen: int | None, content: PictureContent
) -> style.Figure:
    """Return the picture, with a ring round the row numbered `chosen`. A click on a point reports its row's number."""
    scene, plane = rows.scene, rows.scene.plane
    classes = list(range(len(names)) if content.classes is None else content.classes)
    traces = regions.points(plane, names, scene.y, scene.in_test_set, rows.numbers)
    traces = [trace for trace in traces if int(trace["legendgroup"]) in classes]
    sizes = 4 + 9 * np.sqrt(np.minimum(rows.losses(content.theta), 4)) if content.sized_by_loss else None
    for trace in traces:
        trace["hovertemplate"] = "Row %{customdata}: " + trace["hovertemplate"]
        trace["marker"]["size"] = POINT_SIZE
        trace["showlegend"] &= len(classes) <= MOST_IN_LEGEND
        if sizes is not None:
            trace["marker"] |= {"size": sizes[np.searchsorted(rows.numbers, trace["customdata"])], "opacity": 0.9}
    if content.earlier_theta is not None:
        dots = boundary_dots(plane, content.earlier_theta)
        traces.append(_marks(dots, {"size": 2.5, "color": style.MUTED}))
    place = regions.jittered(plane, scene.y, len(names))[rows.numbers == chosen]
    traces.append(_marks(place, {"size": 22, "symbol": "circle-open", "color": style.INK, "line": {"width": 2.5}}))

    field = regions.field(plane, content.theta[classes])
    field["colours"] = [style.COLOURS[label % len(style.COLOURS)] for label in classes]
    frame = regions.frame(plane)
    for side in ("xaxis", "yaxis"):
        frame[side]["fixedrange"] = True  # so that a finger on the picture scrolls the page
    frame["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    return style.figure(traces, **frame, dragmode=False, hoverdistance=FINGER_REACH, meta={"field": field})


def _marks(places: np.ndarray, marker: style.Figure) -> style.Figure:
    """Return a trace that only annotates: it is not in the legend and takes no clicks."""
    x, y = places.T
    return {"mode": "markers", "x": x, "y": y, "marker": marker, "hoverinfo": "skip", "showlegend": False}
