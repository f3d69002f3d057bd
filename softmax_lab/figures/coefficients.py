"""The forest plot of odds ratios, and the likelihood's climb under separation."""

import math
from collections.abc import Sequence

import numpy as np

from softmax_lab.figures.style import ACCENT, FAINT, MUTED, Figure, axis, colour, figure, marker, named_axis, text
from softmax_lab.models.stats import Coefficient, Separation, Statistics, Term, ratio_text

MOST_CLASSES, MOST_TERMS, MOST_MARKS = 6, 20, 42


def plotted(result: Statistics, label: str | None = None) -> list[Coefficient]:
    """The slopes of one class, or of the first few, for as many terms as can be read: those with the largest |z|."""
    labels = [label] if label else [name for name in result.classes if name != result.reference][:MOST_CLASSES]
    slopes = [c for c in result.coefficients if c.label in labels and c.term.column is not None]
    ranked = dict.fromkeys(c.term for c in sorted(slopes, key=lambda c: -abs(c.z or 0)))
    terms = set(list(ranked)[: min(MOST_TERMS, MOST_MARKS // len(labels))])
    return [c for c in slopes if c.term in terms]


def forest(result: Statistics, shown: Sequence[Coefficient] | None = None, chosen: Coefficient | None = None) -> Figure:
    """Odds ratios with their 95% intervals. The axis holds logarithms, since a ratio can be too large for a float."""
    shown = plotted(result) if shown is None else shown
    places, traces, notes, shapes = positions(shown), list[Figure](), [], []
    low, high = _range(np.array([np.multiply(c.span, c.term.step) for c in shown if c.span]).reshape(-1, 3))
    for label in dict.fromkeys(c.label for c in shown):
        index, known = result.classes.index(label), [c for c in shown if c.label == label and c.span]
        spans = np.array([np.multiply(c.span or 0, c.term.step) for c in known]).reshape(-1, 3)
        reach = np.minimum(spans[:, 2] - spans[:, 0], 10 * (high - low))
        traces.append(
            {
                "name": f"{text(label, 24)} against {text(result.reference, 24)}",
                "mode": "markers",
                "x": spans[:, 0],
                "y": [places[c] for c in known],
                "error_x": {"array": reach, "width": 0, "thickness": 2, "color": colour(index, 0.7)},
                "marker": {"color": colour(index), "symbol": marker(index), "size": 9},
                "hovertext": [
                    "{}: {} ({} to {})".format(text(c.term.name), *map(ratio_text, span))
                    for c, span in zip(known, spans, strict=True)
                ],
                "hoverinfo": "text+name",
            }
        )
        notes += [_withheld(c, places[c], index) for c in shown if c.label == label and not c.span]
    terms = list(dict.fromkeys(c.term for c in shown))
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line": {"width": 0}}
    for row in range(0, len(terms), 2):
        shapes.append(band | {"y0": row - 0.5, "y1": row + 0.5, "fillcolor": FAINT, "opacity": 0.4})
    if chosen in places and chosen.estimate is not None:
        ring = {"symbol": "circle-open", "size": 19, "color": MUTED}
        point = {"x": [chosen.estimate * chosen.term.step], "y": [places[chosen]]}
        traces.append(point | {"mode": "markers", "marker": ring, "showlegend": False, "hoverinfo": "skip"})
    ticks = _ticks(low, high)
    xaxis = axis("Odds ratio and 95% interval (log scale)", range=[low, high], zerolinecolor=MUTED)
    xaxis |= {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    yaxis = named_axis([_label(term) for term in terms], range=[len(terms) - 0.5, -0.5], fixedrange=True)
    layout = {"annotations": notes, "shapes": shapes, "showlegend": True, "uirevision": f"{low} {high}"}
    return figure(traces, xaxis=xaxis, yaxis=yaxis, **layout)


def positions(shown: Sequence[Coefficient]) -> dict[Coefficient, float]:
    """Each coefficient's height in the forest plot: its term's row, and a place within it for its class."""
    terms, labels = list(dict.fromkeys(c.term for c in shown)), list(dict.fromkeys(c.label for c in shown))
    return {c: terms.index(c.term) + 0.8 * ((labels.index(c.label) + 0.5) / len(labels) - 0.5) for c in shown}


def climb(separation: Separation, limit: float) -> Figure:
    distances, heights = separation.climb
    curve = {"x": distances, "y": heights, "mode": "lines", "line": {"color": ACCENT, "width": 3}}
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit}
    note = {"text": "Upper limit, never reached", "xref": "paper", "x": 0, "y": limit, "yanchor": "bottom"}
    return figure(
        [curve | {"hovertemplate": "%{y:.6g}<extra></extra>"}],
        xaxis=axis("Size of the separating coefficients", type="log", dtick=1, ticksuffix="×", exponentformat="none"),
        yaxis=axis("Log-likelihood", zeroline=False),
        shapes=[across | {"type": "line", "line": {"color": MUTED, "dash": "dot", "width": 1}}],
        annotations=[note | {"showarrow": False, "font": {"color": MUTED}}],
    )


def _label(term: Term) -> str:
    return term.name if term.step == 1 else f"{term.name} (per {term.step:,.10g})"


def _withheld(coefficient: Coefficient, y: float, index: int) -> Figure:
    words = {"text": coefficient.note, "font": {"color": colour(index), "size": 11}}
    return words | {"x": 0, "xanchor": "left", "xshift": 4, "y": y, "showarrow": False}


def _range(spans: np.ndarray) -> tuple[float, float]:
    """Room for 1, every estimate and every interval, unless an interval is so wide that it would crush the rest."""
    if not len(spans):
        return -1.0, 1.0
    most = 2 * np.abs(spans[:, 0]).max() + 3 * np.median(spans[:, 2] - spans[:, 0])
    low, high = max(min(spans[:, 1].min(), 0), -most), min(max(spans[:, 2].max(), 0), most)
    return min(low - (high - low) / 25, -high / 5), max(high + (high - low) / 25, -low / 3)


def _ticks(low: float, high: float) -> dict[float, str]:
    """Round ratios, by their logarithms."""
    decades = (high - low) / math.log(10)
    if decades > 2.5:
        powers = _round_numbers(low / math.log(10), high / math.log(10), least=1)
        return {p * math.log(10): f"{10**p:g}" if abs(p) < 4 else f"10<sup>{p:g}</sup>" for p in powers}
    if decades > 0.8:
        ratios = [first * 10.0**power for power in range(-3, 3) for first in (1, 2, 5)]
    else:
        ratios = _round_numbers(math.exp(low), math.exp(high))
    return {math.log(ratio): f"{ratio:g}" for ratio in ratios if ratio > 0}


def _round_numbers(low: float, high: float, least: float = 0) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 7))
    step = max(next(unit * times for times in (1, 2, 5, 10) if 7 * unit * times >= high - low), least)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
