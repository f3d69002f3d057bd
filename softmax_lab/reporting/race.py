"""The optimisers' race, against passes over the rows and against time."""

from typing import Any

import numpy as np

from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure
from softmax_lab.teaching.race import Race

CLOSEST = 1e-10  # gaps below this share of the starting loss are drawn at it


def race_chart(race: Race, gaps: bool) -> Figure:
    """J with the optimum marked or, with `gaps`, how far J lies above the optimum."""
    start = float(race.lanes[0].losses[0])
    heights = [np.maximum(lane.losses - gaps * race.optimum, CLOSEST * start)[1:] for lane in race.lanes]
    every = np.concatenate([[start], *heights])
    top = min(float(every.max()), 100 * start)  # a runner that diverges leaves the chart, and the rest stay readable
    title = "J above the optimum" if gaps else "Penalised loss J"
    bottom = float(every.min()) if gaps else max(race.optimum, CLOSEST * start)
    room = max(top / bottom, 1.1) ** 0.06
    layout: dict[str, Any] = {"yaxis": style.log_axis(title, bottom / room**1.5, top * room)}
    traces = []
    for axis, measure, label, domain in (
        ("x", "passes", "Passes over the rows", [0, 0.485]),
        ("x2", "seconds", "Seconds", [0.515, 1]),
    ):
        places = [getattr(lane, measure)[1:] for lane in race.lanes]
        known = np.concatenate(places)
        low, high = (float(known.min()), float(known.max())) if len(known) else (1, 1)
        layout[axis.replace("x", "xaxis")] = style.log_axis(label, low / 1.3, high * 1.5, domain=domain, anchor="y")
        for index, (lane, x, y) in enumerate(zip(race.lanes, places, heights, strict=True)):
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines+markers",
                    "xaxis": axis,
                    "x": x,
                    "y": y,
                    "name": lane.name,
                    "legendgroup": lane.name,
                    "showlegend": axis == "x",
                    "line": {"color": style.colour(index), "width": 2},
                    "marker": {"symbol": style.marker(index), "size": 7, "maxdisplayed": 6},
                    "hovertemplate": f"%{{y:.4g}} after %{{x:.3g}} {measure}",
                }
            )
    if not gaps:
        words = f"{'Optimum' if race.attained else 'Lowest found'}: J = {race.optimum:.4g}"
        note = {"text": words, "textposition": "end", "yanchor": "top", "font": {"color": style.MUTED}}
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": race.optimum, "y1": race.optimum}
        line = {"color": style.INK, "dash": "dash", "width": 1}
        layout["shapes"] = [{"type": "line", "line": line, "label": note, **level}]
    return style.figure(traces, **layout, uirevision=str(gaps))
