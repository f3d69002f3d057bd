"""Figures of what the model makes of each column."""

import numpy as np

from softmax_lab.prediction.effects import Importance, PartialDependence
from softmax_lab.reporting.style import FOR, PAPER, Figure, axis, colour, figure, marker, named_axis, text

MOST_COLUMNS = 15
MOST_CLASSES = 8


def importance_bars(importance: Importance) -> Figure:
    """Return a bar chart of the most important columns, by the mean size of their contribution to the log-odds."""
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
    """Return a partial dependence chart: lines over a number or a date, or else a stacked bar for each level.

    With more than MOST_CLASSES classes, those whose probability varies least start hidden.
    """
    moved = np.argsort(-np.ptp(effect.probabilities, axis=0), kind="stable")[:MOST_CLASSES]
    trace = _line_trace if effect.points else _bar_trace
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


def _line_trace(effect: PartialDependence, class_index: int) -> dict[str, object]:
    return {
        "type": "scatter",
        "name": text(effect.classes[class_index], 24),
        "x": effect.points,
        "y": effect.probabilities[:, class_index],
        "mode": "lines+markers",
        "line": {"color": colour(class_index), "width": 2.5},
        "marker": {"color": colour(class_index), "symbol": marker(class_index), "size": 7, "maxdisplayed": 10},
        "hovertemplate": "%{y:.1%}",
    }


def _bar_trace(effect: PartialDependence, class_index: int) -> dict[str, object]:
    return {
        "type": "bar",
        "orientation": "h",
        "name": text(effect.classes[class_index], 24),
        "x": effect.probabilities[:, class_index],
        "y": np.arange(len(effect.labels)),
        "marker": {"color": colour(class_index), "line": {"color": PAPER, "width": 1}},
        "texttemplate": "%{x:.0%}",
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "hovertemplate": "%{x:.1%}",
    }
