"""Figures of what the model makes of each column."""

import numpy as np

from softmax_lab.prediction.effects import Importance, PartialDependence
from softmax_lab.reporting.style import FOR, PAPER, Figure, axis, colour, figure, marker, named_axis, text

MOST_COLUMNS = 15
MOST_CLASSES = 8


def importance_bars(importance: Importance) -> Figure:
    names, sizes = importance.names[:MOST_COLUMNS], importance.sizes[:MOST_COLUMNS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes,
        "y": np.arange(len(names)),
        "marker": {"color": FOR},
        "width": 0.65,
        "customdata": [text(name) for name in names],
        "hovertemplate": "%{customdata}: %{x:.2f}<extra></extra>",
    }
    return figure(
        [bars],
        xaxis=axis("Mean size, in log-odds", fixedrange=True),
        yaxis=named_axis(names, range=[max(len(names), 5) - 0.5, -0.5], fixedrange=True, ticklabelstandoff=6),
    )


def effect_chart(effect: PartialDependence) -> Figure:
    """Lines over a number or a date, and a divided bar for each level. Of many classes, the stillest start hidden."""
    moved = np.argsort(-np.ptp(effect.probabilities, axis=0), kind="stable")[:MOST_CLASSES]
    trace = _line if effect.points else _bars
    traces = [trace(effect, j) | {"visible": j in moved or "legendonly"} for j in range(len(effect.classes))]
    if len(effect.classes) > MOST_CLASSES:
        chance = axis("Mean probability", tickformat=".0%", rangemode="tozero")
    else:
        chance = axis("Mean probability", tickformat=".0%", range=[-0.01, 1.01], fixedrange=True)
    common = {"showlegend": True, "legend": {"traceorder": "normal"}, "uirevision": text(effect.column)}
    if effect.points:
        return figure(traces, xaxis=axis(effect.column), yaxis=chance, hovermode="x unified", **common)
    levels = named_axis(effect.labels, range=[len(effect.labels) - 0.5, -0.5], fixedrange=True, ticklabelstandoff=6)
    legible = {"minsize": 11, "mode": "hide"}
    return figure(traces, xaxis=chance, yaxis=levels, barmode="stack", uniformtext=legible, **common)


def _line(effect: PartialDependence, number: int) -> dict[str, object]:
    return {
        "type": "scatter",
        "name": text(effect.classes[number], 24),
        "x": effect.points,
        "y": effect.probabilities[:, number],
        "mode": "lines+markers",
        "line": {"color": colour(number), "width": 2.5},
        "marker": {"color": colour(number), "symbol": marker(number), "size": 7, "maxdisplayed": 10},
        "hovertemplate": "%{y:.1%}",
    }


def _bars(effect: PartialDependence, number: int) -> dict[str, object]:
    return {
        "type": "bar",
        "orientation": "h",
        "name": text(effect.classes[number], 24),
        "x": effect.probabilities[:, number],
        "y": np.arange(len(effect.labels)),
        "marker": {"color": colour(number), "line": {"color": PAPER, "width": 1}},
        "texttemplate": "%{x:.0%}",
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "hovertemplate": "%{x:.1%}",
    }
