"""Figures of the lasso's column selection: coefficient paths, accuracy by column count, and selection stability."""

from itertools import islice
from typing import Any

import numpy as np

from softmax_lab.reporting import style
from softmax_lab.reporting.style import ACCENT, INK, MUTED, Figure, axis, colour, figure, log_axis, named_axis, text
from softmax_lab.training.choice import ColumnCurve
from softmax_lab.training.stability import CoefficientPaths, SelectionFrequencies
from softmax_lab.wording import counted

NAMED_PATHS, MOST_PATHS = 12, 80
MOST_BARS, OTHER_BARS = 20, 3
LABEL_GAP = 0.04  # between the paths' names, as a share of the axis
STEADY = 0.8  # a column selected in at least this share of the resamples counts as stable

ABOUT_PATHS = (
    "From left to right the lasso's penalty weakens, and columns enter one by one as their weights leave zero. "
    "The largest are named; hover for the others."
)
ABOUT_COUNTS = (
    "Accuracy on validation rows, with its 95% interval. The columns were chosen again inside each fold, so no row "
    "helped to choose the columns that predicted it."
)


def paths_chart(paths: CoefficientPaths) -> Figure:
    """Return the lasso path: each column's weight norm against the falling penalty, with the largest labelled."""
    ends = paths.norms[-1]
    ranked = np.lexsort((-ends, ~np.array(paths.chosen, bool)))[:MOST_PATHS]
    named = ranked[: min(NAMED_PATHS, sum(paths.chosen) or NAMED_PATHS)].tolist()
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": paths.l1s,
            "y": paths.norms[:, column],
            "name": text(paths.names[column]),
            "line": {"color": colour(named.index(column)), "width": 2.2}
            if column in named
            else {"color": MUTED, "width": 1},
            "opacity": 1 if column in named or paths.chosen[column] else 0.4,
            "hovertemplate": "%{y:.2f} at a penalty of %{x:.2g}",
        }
        for column in ranked[::-1].tolist()
    ]
    top = 1.05 * float(paths.norms.max(initial=1e-9))
    heights = _separate_labels(ends[named], LABEL_GAP * top)
    place: dict[str, Any] = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
    labels = [
        place | {"y": height, "text": text(paths.names[column], 18), "font": {"color": colour(number), "size": 12}}
        for number, (column, height) in enumerate(zip(named, heights.tolist(), strict=True))
    ]
    xaxis = log_axis("← stronger  ·  lasso penalty  ·  weaker →", paths.l1s[-1], paths.l1s[0])
    xaxis["range"].reverse()
    yaxis = axis("Size of the column's weights", range=[0, max(top, 1.04 * heights.max(initial=0))])
    return figure(traces, xaxis=xaxis, yaxis=yaxis, annotations=labels, showlegend=False, margin={"r": 130})


def counts_chart(curve: ColumnCurve, chosen: int) -> Figure:
    """Return validation accuracy against the number of columns, in its 95% band, with a line at the model's number."""
    counts, accuracies, (low, high) = np.array(curve.counts), np.array(curve.accuracies), np.array(curve.intervals).T
    band = {
        "x": np.concatenate([counts[:-1], counts[-2::-1]]),
        "y": np.concatenate([low[:-1], high[-2::-1]]),
        "mode": "lines",
        "fill": "toself",
        "fillcolor": colour(0, 0.16),
        "line": {"width": 0},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    hover = "%{x:,} columns: %{y:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})<extra></extra>"
    intervals = np.column_stack([low, high])
    few = {"x": counts[:-1], "y": accuracies[:-1], "customdata": intervals[:-1], "hovertemplate": hover}
    few |= {"name": "The lasso's top columns", "mode": "lines+markers", "line": {"color": colour(0), "width": 2.2}}
    whisker = {"array": high[-1:] - accuracies[-1], "arrayminus": accuracies[-1] - low[-1:], "color": colour(1)}
    every = {"x": counts[-1:], "y": accuracies[-1:], "customdata": intervals[-1:], "hovertemplate": hover}
    every |= {"name": f"All {counts[-1]:,}", "mode": "markers", "error_y": whisker}
    every["marker"] = {"color": colour(1), "size": 10, "symbol": style.marker(1)}
    line = {"type": "line", "x0": chosen, "x1": chosen, "yref": "paper", "y0": 0, "y1": 1}
    label = {"x": np.log10(chosen), "yref": "paper", "y": 0.02, "xanchor": "left", "showarrow": False}
    return figure(
        [band, few, every],
        xaxis=log_axis("Number of columns", 0.85, 1.5 * counts[-1]),
        yaxis=axis("Validation accuracy", tickformat=".0%"),
        shapes=[line | {"line": {"color": INK, "dash": "dot", "width": 1}}],
        annotations=[label | {"text": f" the model: {chosen:,}"}],
        showlegend=True,
    )


def frequencies_chart(found: SelectionFrequencies) -> Figure:
    """Return a bar chart of bootstrap selection frequencies, for the model's columns and the top unused ones."""
    selected, unselected = dict(islice(found.chosen.items(), MOST_BARS)), dict(islice(found.others.items(), OTHER_BARS))

    def bars(shares: dict[str, float], first: int, name: str, paint: str) -> dict[str, Any]:
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": list(shares.values()),
            "y": first + np.arange(len(shares)),
            "width": 0.65,
            "marker": {"color": paint},
            "customdata": [text(column) for column in shares],
            "hovertemplate": "%{customdata}: %{x:.0%}<extra></extra>",
        }

    names = [*selected, *unselected]
    return figure(
        [bars(selected, 0, "In the model", ACCENT), bars(unselected, len(selected), "Left out", MUTED)],
        xaxis=axis(f"Chosen in this share of {found.resamples} resamples", tickformat=".0%", range=[0, 1.02]),
        yaxis=named_axis(names, range=[max(len(names), 5) - 0.5, -0.5], fixedrange=True, ticklabelstandoff=6),
        barmode="overlay",
        showlegend=True,
    )


def about_frequencies(found: SelectionFrequencies) -> str:
    """Return a caption for `frequencies_chart`."""
    steady = sum(share >= STEADY for share in found.chosen.values())
    shown = f" The chart has the steadiest {MOST_BARS}." if len(found.chosen) > MOST_BARS else ""
    return (
        f"The lasso chose again on {found.resamples} bootstrap samples of the rows. {steady:,} of the model's "
        f"{counted(len(found.chosen), 'column')} came back in at least {STEADY:.0%} of them. A column that seldom does "
        f"may owe its place to luck, or stand in for others like it.{shown}"
    )


def _separate_labels(heights: np.ndarray, gap: float) -> np.ndarray:
    """Return positive label heights, as close as possible to `heights`, that are at least `gap` apart."""
    from scipy.optimize import isotonic_regression

    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    spread = np.empty(len(heights))
    spread[order] = np.maximum(isotonic_regression(heights[order] - steps).x, gap / 2) + steps
    return spread
