"""Figures of what the model makes of each column."""

import numpy as np

from softmax_lab.figures.style import FAINT, FOR, Figure, axis, colour, figure, marker, named_axis, text
from softmax_lab.models.effects import Effect, Importance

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
        xaxis=axis("Mean size of its contribution, in log-odds", fixedrange=True),
        yaxis=named_axis(names, range=[max(len(names), 5) - 0.5, -0.5], fixedrange=True, ticklabelstandoff=6),
    )


def effect_chart(effect: Effect) -> Figure:
    """Lines over a number or a date, and a row of markers for each level. Of many classes, those that move most."""
    moved = np.sort(np.argsort(-np.ptp(effect.probabilities, axis=0), kind="stable")[:MOST_CLASSES])
    chance = axis("Mean probability", tickformat=".0%", range=[-0.02, 1.02], fixedrange=True)
    if len(effect.classes) > MOST_CLASSES:
        chance = axis("Mean probability of the classes that move most", tickformat=".0%", rangemode="tozero")
    traces = [_trace(effect, number) for number in moved.tolist()]
    common = {"showlegend": True, "uirevision": text(effect.column)}
    if effect.continuous:
        return figure(traces, xaxis=axis(effect.column), yaxis=chance, hovermode="x unified", **common)
    labels = [str(value) for value in effect.values]
    levels = named_axis(labels, effect.column, range=[len(labels) - 0.5, -0.5], showgrid=True, gridcolor=FAINT)
    return figure(traces, xaxis=chance, yaxis=levels, **common)


def _trace(effect: Effect, number: int) -> dict[str, object]:
    probabilities = effect.probabilities[:, number]
    trace = {"type": "scatter", "name": text(effect.classes[number], 24)}
    dots = {"color": colour(number), "symbol": marker(number)}
    if effect.continuous:
        return trace | {
            "x": effect.values,
            "y": probabilities,
            "mode": "lines+markers",
            "line": {"color": colour(number), "width": 2.5},
            "marker": dots | {"size": 7, "maxdisplayed": 10},
            "hovertemplate": "%{y:.1%}",
        }
    places = np.arange(len(probabilities))
    return trace | {
        "x": probabilities,
        "y": places,
        "mode": "markers",
        "marker": dots | {"size": 12},
        "hovertemplate": "%{x:.1%}",
    }
