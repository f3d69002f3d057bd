"""The forest plot of odds ratios, and the plot of the log-likelihood along a separating direction."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np

from softmax_lab.inference import Coefficient, Separation, Statistics, Term, ratio_texts
from softmax_lab.reporting.style import (
    ACCENT,
    FAINT,
    INK,
    MUTED,
    Figure,
    axis,
    colour,
    figure,
    marker,
    named_axis,
    text,
)

MOST_CLASSES, MOST_MARKS = 6, 30


def estimated(result: Statistics, outcome: str | None = None) -> list[Coefficient]:
    """Return the odds ratios that have an estimate and an interval, for the class `outcome` or for all classes."""
    return [c for c in result.odds_ratios if c.span and outcome in (None, c.outcome)]


def plotted(result: Statistics, outcome: str | None = None, every: bool = False) -> list[Coefficient]:
    """Return the odds ratios to plot, for the class `outcome` or else the first MOST_CLASSES classes.

    Unless `every` is set, only the terms with the largest |z| are kept, up to MOST_MARKS points in all.
    """
    estimates = estimated(result, outcome)
    labels = list(dict.fromkeys(c.outcome for c in estimates))[:MOST_CLASSES]
    ranked = dict.fromkeys(c.term for c in sorted(estimates, key=lambda c: -abs(c.z or 0)) if c.outcome in labels)
    terms = set(ranked if every else list(ranked)[: MOST_MARKS // len(labels)])
    return [c for c in result.odds_ratios if c.outcome in labels and c.term in terms]


def forest_height(shown: Sequence[Coefficient], narrow: bool = False) -> int:
    """Return the forest plot's height in pixels. A narrow one needs room for wrapped names and a stacked legend."""
    rows = max(14 * len(shown), min(44 * len(shown), 330), 100)
    if narrow:
        return 70 + 20 * len({c.outcome for c in shown}) + max(rows, 44 * len({c.term for c in shown}))
    return 90 + rows


def forest(
    result: Statistics,
    shown: Sequence[Coefficient] | None = None,
    chosen: Coefficient | None = None,
    narrow: bool = False,
) -> Figure:
    """Return a forest plot of odds ratios with their 95% intervals, with a ring around the `chosen` one.

    The axis holds logarithms, since a ratio can be too large for a float. A narrow plot, for a phone, wraps the names
    and prints each ratio without its interval.
    """
    shown = plotted(result) if shown is None else shown
    y_positions, traces = positions(shown), list[Figure]()
    spans = {c: np.multiply(c.span, c.term.step) for c in shown if c.span}
    words = {c: "{} ({} to {})".format(*ratio_texts(c)) for c in spans}
    printed = {c: ratio_texts(c)[0] for c in spans} if narrow else words
    low, high = _axis_range(np.array(list(spans.values())))
    for label in dict.fromkeys(c.outcome for c in shown):
        index, known = result.classes.index(label), [c for c in spans if c.outcome == label]
        middles, starts, ends = np.array([spans[c] for c in known]).reshape(-1, 3).T
        above, below = np.minimum([ends - middles, middles - starts], 10 * (high - low))
        bars = {"array": above, "arrayminus": below, "symmetric": False, "width": 0, "thickness": 2}
        traces.append(
            {
                "name": " against ".join(text(name, 10 if narrow else 24) for name in (label, result.reference)),
                "mode": "markers",
                "x": middles,
                "y": [y_positions[c] for c in known],
                "error_x": bars | {"color": colour(index, 0.7)},
                "marker": {"color": colour(index), "symbol": marker(index), "size": 9},
                "hovertext": [f"{text(c.term.label)}: {words[c]}" for c in known],
                "hoverinfo": "text+name",
            }
        )
    # This trace rings the chosen ratio. Plotly also needs it to draw the right-hand axis, which lists the values.
    ringed = [c for c in spans if c == chosen]
    ring = {"mode": "markers", "marker": {"symbol": "circle-open", "size": 19, "color": MUTED}, "yaxis": "y2"}
    point = {"x": [spans[c][0] for c in ringed] or [math.nan], "y": [y_positions[c] for c in ringed] or [math.nan]}
    traces.append(ring | point | {"showlegend": False, "hoverinfo": "skip"})
    terms, ticks = list(dict.fromkeys(c.term for c in shown)), _ratio_ticks(low, high, 4 if narrow else 7)
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line": {"width": 0}, "opacity": 0.4}
    title = "Firth's odds ratio and 95% profile interval" if result.spec.firth else "Odds ratio and 95% interval"
    xaxis = axis(
        title if narrow else f"{title} (log scale)",
        range=[low, high],
        tickangle=0,
        zerolinecolor=MUTED,
    )
    rows: Figure = {"range": [len(terms) - 0.5, -0.5], "fixedrange": True, "ticklabelstandoff": 4 if narrow else 8}
    rows["tickfont"] = {"size": 11 if narrow else 12.5, "color": INK}
    beside: Figure = {"overlaying": "y", "side": "right", "tickvals": list(y_positions.values())}
    return figure(
        traces,
        xaxis=xaxis | {"tickvals": list(ticks), "ticktext": list(ticks.values())},
        yaxis=named_axis(
            [], **rows, tickvals=list(range(len(terms))), ticktext=[_tick_label(term, narrow) for term in terms]
        ),
        yaxis2=named_axis([printed.get(c, "–" if narrow else "no estimate") for c in shown], **rows, **beside),
        shapes=[band | {"y0": row - 0.5, "y1": row + 0.5, "fillcolor": FAINT} for row in range(0, len(terms), 2)],
        showlegend=True,
        uirevision=f"{low} {high}",
        meta={"save": {"format": "svg", "filename": "forest-plot"}},
    )


def positions(shown: Sequence[Coefficient]) -> dict[Coefficient, float]:
    """Return each coefficient's y position in the forest plot: its term's row, plus an offset for its class."""
    terms, labels = list(dict.fromkeys(c.term for c in shown)), list(dict.fromkeys(c.outcome for c in shown))
    return {c: terms.index(c.term) + (labels.index(c.outcome) + 0.5) / len(labels) - 0.5 for c in shown}


def likelihood_climb(separation: Separation) -> Figure:
    """Return a plot of the log-likelihood as it nears its limit along a separating direction."""
    (distances, heights), limit = separation.path, separation.limit
    depth = limit - heights.min()
    curve = {"x": distances, "y": heights, "mode": "lines", "line": {"color": ACCENT, "width": 3}}
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit}
    note = {"text": "Upper limit, never reached", "xref": "paper", "x": 0, "y": limit, "yanchor": "bottom"}
    return figure(
        [curve | {"hovertemplate": "%{y:.6g}<extra></extra>"}],
        xaxis=axis("Size of the separating coefficients", ticksuffix="×", fixedrange=True),
        yaxis=axis("Log-likelihood", zeroline=False, range=[limit - depth, limit + depth / 7]),
        shapes=[across | {"type": "line", "line": {"color": MUTED, "dash": "dot", "width": 1}}],
        annotations=[note | {"showarrow": False, "font": {"color": MUTED}}],
    )


def _tick_label(term: Term, narrow: bool) -> str:
    """A term's label for the axis. A long one loses its middle, since its end holds the level or the step."""
    longest = 42 if narrow else 60
    name = term.label if len(term.label) <= longest else f"{term.label[: longest - 26]}…{term.label[-25:]}"
    return "<br>".join(map(text, textwrap.wrap(name, 19 if narrow else longest)))


def _axis_range(spans: np.ndarray) -> tuple[float, float]:
    """Return the axis limits, in log odds ratios, that cover zero and all but extremely wide intervals.

    Each row of `spans` (marks, 3) is an estimate, its lower bound and its upper bound.
    """
    most = 2 * np.abs(spans[:, 0]).max() + 3 * np.median(spans[:, 2] - spans[:, 0])
    low, high = max(min(spans[:, 1].min(), 0), -most), min(max(spans[:, 2].max(), 0), most)
    return min(low - (high - low) / 25, -high / 5), max(high + (high - low) / 25, -low / 3)


def _ratio_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """About `most` round odds ratios as tick labels, keyed by their logarithms."""
    decades = (high - low) / math.log(10)
    if decades > 3.2:
        powers = _round_numbers(low / math.log(10), high / math.log(10), most, least=1)
        return {p * math.log(10): f"{10**p:g}" if abs(p) < 4 else f"10<sup>{p:g}</sup>" for p in powers}
    if decades > 0.8:
        firsts = (1, 2, 5) if 2 * decades < most else (1,)
        ratios = [first * 10.0**power for power in range(-3, 3) for first in firsts]
    else:
        ratios = _round_numbers(math.exp(low), math.exp(high), most)
    return {math.log(ratio): f"{ratio:g}" for ratio in ratios if ratio > 0}


def _round_numbers(low: float, high: float, most: int, least: float = 0) -> list[float]:
    """At most about `most` evenly spaced round numbers from `low` to `high`, at least `least` apart."""
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    step = max(next(unit * times for times in (1, 2, 5, 10) if most * unit * times >= high - low), least)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
