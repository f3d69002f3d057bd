"""The plot of adjusted probabilities: curves with 95% bands along a number, or points with intervals by level."""

import math
import textwrap

import numpy as np

from softmax_lab.inference import AdjustedProbabilities
from softmax_lab.reporting.style import INK, Figure, axis, colour, figure, marker, named_axis, text

MOST_PANELS = 6  # classes, when a second column splits the plot
MOST_SERIES = 8  # classes, or values of that column, in one panel
PANELS_ACROSS = 3
# Palette indices for the values of the second column, chosen to differ from the first classes' colours.
_GROUP_COLOURS = (6, 4, 10, 8, 7, 5, 12, 9)


def probability_plot(adjusted: AdjustedProbabilities, outcome: str | None = None) -> Figure:
    """Return the plot of one class, or of the first few. With a second column, each class has a panel of its own."""
    shown = _plotted_classes(adjusted, outcome)
    if adjusted.by is None:
        traces = [
            trace
            for place, c in enumerate(shown)
            for trace in _series_traces(
                adjusted, 0, c, _outcome_name(adjusted, c, alone=len(shown) == 1), c, (place + 0.5) / len(shown)
            )
        ]
        return figure(traces, xaxis=_x_axis(adjusted), yaxis=_y_axis(), showlegend=True, meta=_SAVE)

    groups, across = adjusted.groups[:MOST_SERIES], min(len(shown), PANELS_ACROSS)
    grid = {"rows": math.ceil(len(shown) / across), "columns": across, "pattern": "independent"}
    traces, layout, titles = [], dict[str, Figure](), []
    for panel, c in enumerate(shown):
        number = str(panel + 1) if panel else ""
        for g, group in enumerate(groups):
            name = group if isinstance(group, str) else f"{group:.4g}"
            series = _series_traces(adjusted, g, c, name, _GROUP_COLOURS[g], (g + 0.5) / len(groups))
            traces += [trace | {"xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in series]
            traces[-1]["showlegend"] = not panel
        layout[f"xaxis{number}"] = _x_axis(adjusted)
        layout[f"yaxis{number}"] = _y_axis(titled=panel % across == 0) | ({"matches": "y"} if panel else {})
        place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        titles.append(
            place
            | {
                "text": f"<b>{text(_outcome_name(adjusted, c, alone=len(shown) == 1), 50)}</b>",
                "showarrow": False,
                "font": {"color": INK},
            }
        )
    cut = f" (the first {len(groups)} of {len(adjusted.groups)})" if len(groups) < len(adjusted.groups) else ""
    legend = {"title": {"text": f"{text(adjusted.by.title, 40)}{cut}"}, "yref": "container", "y": 1, "yanchor": "top"}
    return figure(
        traces, grid=grid | {"xgap": 0.1, "ygap": 0.4}, annotations=titles, legend=legend, showlegend=True,
        margin={"t": 58}, meta=_SAVE, **layout,
    )  # fmt: skip


def probability_plot_height(adjusted: AdjustedProbabilities, outcome: str | None = None) -> int:
    """Return the plot's height in pixels."""
    return 600 if adjusted.by is not None and len(_plotted_classes(adjusted, outcome)) > PANELS_ACROSS else 380


_SAVE = {"save": {"format": "svg", "filename": "adjusted-probabilities"}}


def _plotted_classes(adjusted: AdjustedProbabilities, outcome: str | None) -> list[int]:
    """The indices of the classes to plot: the one named, or as many as fit."""
    if outcome is not None:
        return [adjusted.classes.index(outcome)]
    return list(range(len(adjusted.classes)))[: MOST_SERIES if adjusted.by is None else MOST_PANELS]


def _outcome_name(adjusted: AdjustedProbabilities, c: int, alone: bool) -> str:
    """The name of class `c`. Plotted alone, it gets its column's name too, as in 'Survived = 1'."""
    return f"{adjusted.target} = {adjusted.classes[c]}" if alone else adjusted.classes[c]


def _series_traces(adjusted: AdjustedProbabilities, g: int, c: int, name: str, hue: int, slot: float) -> list[Figure]:
    """Return the traces for group index `g` and class index `c`: a line with a band, or points with error bars.

    `hue` is a palette index. `slot`, from 0 to 1, offsets the points sideways so that series don't overlap.
    """
    estimate, low, high = (figures[g, :, c] for figures in (adjusted.estimate, adjusted.low, adjusted.high))
    values = [value if isinstance(value, str) else f"{value:.5g}" for value in adjusted.values]
    hover = [f"{text(v)}: {p:.1%} ({a:.1%} to {b:.1%})" for v, p, a, b in zip(values, estimate, low, high, strict=True)]
    main: Figure = {"name": text(name, 40), "legendgroup": str(hue), "y": estimate}
    main |= {"hovertext": hover, "hoverinfo": "text+name"}
    if adjusted.column.levels:
        bars = {"array": high - estimate, "arrayminus": estimate - low, "symmetric": False, "width": 0, "thickness": 2}
        point = {"color": colour(hue), "symbol": marker(hue), "size": 9}
        x = np.arange(len(values)) + 0.5 * (slot - 0.5)
        return [main | {"x": x, "mode": "markers", "marker": point, "error_y": bars | {"color": colour(hue, 0.7)}}]
    x = np.array(adjusted.values)
    band: Figure = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]], "mode": "lines", "line": {"width": 0}}
    band |= {"fill": "toself", "fillcolor": colour(hue, 0.16), "legendgroup": str(hue)}
    line = {"x": x, "mode": "lines", "line": {"color": colour(hue), "width": 2.5}}
    return [band | {"showlegend": False, "hoverinfo": "skip"}, main | line]


def _x_axis(adjusted: AdjustedProbabilities) -> Figure:
    """The axis of the column's levels or numbers."""
    column = adjusted.column
    if column.levels:
        names = [
            "<br>".join(map(text, textwrap.wrap(level, 14, max_lines=2, placeholder="…"))) for level in column.levels
        ]
        return named_axis(column.levels, column.title, ticktext=names, range=[-0.5, len(names) - 0.5])
    return axis(f"{column.title} ({column.unit})" if column.unit else column.title, zeroline=False)


def _y_axis(titled: bool = True) -> Figure:
    """The axis of probabilities. Only the first panel in a row has a title and tick labels."""
    return axis("Adjusted probability" if titled else "", tickformat=".1~%", rangemode="tozero", showticklabels=titled)
