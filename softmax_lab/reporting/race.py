"""The optimisers' race, against epochs and against time."""

from typing import Any

import numpy as np

from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure
from softmax_lab.teaching.race import Race

CLOSEST = 1e-10  # gaps below this share of the starting loss are drawn at it


def race_chart(race: Race, gaps: bool, seconds: bool = True) -> Figure:
    """Return each optimiser's J with the minimum marked or, with `gaps`, how far J lies above the minimum.

    It is drawn against epochs and, with `seconds`, against time as well.
    """
    start = float(race.curves[0].losses[0])
    floor = race.minimum if gaps else 0.0
    heights = [np.maximum(curve.losses - floor, CLOSEST * start)[1:] for curve in race.curves]
    every = np.concatenate([[start], *heights])
    top = min(
        float(every.max()), 100 * start
    )  # an optimiser that diverges leaves the chart, and the rest stay readable
    title = "J above the minimum" if gaps else "Penalised loss J"
    bottom = float(every.min()) if gaps else max(race.minimum, CLOSEST * start)
    room = max(top / bottom, 1.1) ** 0.06
    layout: dict[str, Any] = {"yaxis": style.log_axis(title, bottom / room**1.5, top * room)}
    traces = []
    panels = [("x", "epochs", [0, 0.485]), ("x2", "seconds", [0.515, 1])] if seconds else [("x", "epochs", [0, 1])]
    for axis, measure, domain in panels:
        label = measure.capitalize()
        places = [getattr(curve, measure)[1:] for curve in race.curves]
        known = np.concatenate(places)
        low, high = (float(known.min()), float(known.max())) if len(known) else (1, 1)
        layout[axis.replace("x", "xaxis")] = style.log_axis(label, low / 1.3, high * 1.5, domain=domain, anchor="y")
        for index, (curve, x, y) in enumerate(zip(race.curves, places, heights, strict=True)):
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines+markers",
                    "xaxis": axis,
                    "x": x,
                    "y": y,
                    "name": curve.name,
                    "legendgroup": curve.name,
                    "showlegend": axis == "x",
                    "line": {"color": style.colour(index), "width": 2},
                    "marker": {"symbol": style.marker(index), "size": 7, "maxdisplayed": 6},
                    "hovertemplate": f"%{{y:.4g}} after %{{x:.3g}} {measure}",
                }
            )
    if not gaps:
        words = f"{'Minimum' if race.attained else 'Lowest found'}: J = {race.minimum:.4g}"
        note = {"text": words, "textposition": "end", "yanchor": "top", "font": {"color": style.MUTED}}
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": race.minimum, "y1": race.minimum}
        line = {"color": style.INK, "dash": "dash", "width": 1}
        layout["shapes"] = [{"type": "line", "line": line, "label": note, **level}]
    return style.figure(traces, **layout, uirevision=str(gaps))
