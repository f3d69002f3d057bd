"""Figures of how a model did on the held-out rows."""

from collections.abc import Sequence

import numpy as np

from softmax_lab.evaluation import Evaluation
from softmax_lab.reporting.style import ACCENT, FAINT, MUTED, PAPER, Figure, axis, colour, figure, marker, text
from softmax_lab.wording import quoted

SHARE = {"tickformat": ".0%", "range": [-0.02, 1.02], "zeroline": False}
MARGIN = {"r": 20}  # room for the last tick's label
DOTTED = {"color": MUTED, "dash": "dot", "width": 1}
DIAGONAL = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": DOTTED, "layer": "below"}


def roc_curves(result: Evaluation, shown: Sequence[int]) -> Figure:
    """Return the one-against-rest ROC curve of each class index in `shown`."""
    traces = []
    for index in shown:
        ranking = result.rankings[index]
        x, y, thresholds = (
            np.append(0, ranking.false_positive_rate),
            np.append(0, ranking.recall),
            np.append(1, ranking.thresholds),
        )
        traces.append(_curve_trace(result, index, x, y, thresholds, "finds %{y:.1%}, with %{x:.1%} false alarms"))
    xaxis, yaxis = axis("False positive rate", **SHARE), axis("True positive rate (recall)", **SHARE)
    return figure(traces, xaxis=xaxis, yaxis=yaxis, shapes=[DIAGONAL], showlegend=True, margin=MARGIN)


def precision_recall_curves(result: Evaluation, shown: Sequence[int]) -> Figure:
    """Return each shown class's precision-recall curve, in steps. With one class, a level line marks guessing."""
    traces = []
    for index in shown:
        ranking = result.rankings[index]
        y, thresholds = (np.append(values[0], values) for values in (ranking.precision, ranking.thresholds))
        words = "precision %{y:.1%} at recall %{x:.1%}"
        traces.append(_curve_trace(result, index, np.append(0, ranking.recall), y, thresholds, words, "vh"))
    chance = result.support[list(shown)] / result.support.sum() if len(shown) == 1 else []
    shapes = [DIAGONAL | {"y0": share, "y1": share} for share in chance]
    return figure(
        traces,
        xaxis=axis("Recall", **SHARE),
        yaxis=axis("Precision", **SHARE),
        shapes=shapes,
        showlegend=True,
        margin=MARGIN,
    )


def _curve_trace(
    result: Evaluation, index: int, x: np.ndarray, y: np.ndarray, cutoffs: np.ndarray, hover: str, shape: str = "linear"
) -> Figure:
    """Return one class's ROC or precision-recall trace. `cutoffs` holds the probability threshold at each point."""
    return {
        "name": text(result.classes[index], 18),
        "x": x.astype(np.float32),
        "y": y.astype(np.float32),
        "customdata": cutoffs.astype(np.float32),
        "mode": "lines+markers",
        "line": {"color": colour(index), "width": 2.2, "shape": shape},
        "marker": {"symbol": marker(index), "size": 7, "maxdisplayed": 5},
        "hovertemplate": f"From a probability of %{{customdata:.1%}}:<br>{hover}",
    }


def calibration_chart(result: Evaluation) -> Figure:
    """Return the reliability diagram, above a histogram of the stated probabilities."""
    found = result.calibration
    low, high = found.intervals
    whiskers = {"array": high - found.observed, "arrayminus": found.observed - low}
    points = {
        "x": found.stated,
        "y": found.observed,
        "customdata": found.rows,
        "mode": "markers",
        "marker": {"color": ACCENT, "opacity": 1, "size": 6 + 11 * np.sqrt(found.rows / found.rows.max())},
        "cliponaxis": False,
        "error_y": whiskers | {"color": MUTED, "thickness": 1, "width": 0},
        "hovertemplate": "Stated %{x:.1%}, happened in %{y:.1%} of %{customdata:,} rows<extra></extra>",
    }
    bars = {"type": "bar", "x": found.stated, "y": found.rows, "yaxis": "y2", "width": 0.025, "hoverinfo": "y"}
    label = found.label and quoted(found.label, 16)
    return figure(
        [points, bars | {"marker": {"color": MUTED, "opacity": 0.6}}],
        xaxis=axis(
            f"Stated chance of {label}" if label else "Stated confidence", anchor="y2", fixedrange=True, **SHARE
        ),
        yaxis=axis(f"Share that were {label or 'right'}", domain=[0.21, 1], fixedrange=True, **SHARE),
        yaxis2=axis("Rows", domain=[0, 0.15], nticks=2, showgrid=False, fixedrange=True),
        shapes=[DIAGONAL],
        showlegend=False,
        margin=MARGIN,
    )


def trade_off_chart(result: Evaluation) -> Figure:
    """Return accuracy against the automated share, with the rule's threshold and its target accuracy marked."""
    (thresholds, coverage, accuracy), chosen = result.trade_off, result.review
    curve = {
        "x": coverage,
        "y": accuracy,
        "customdata": thresholds,
        "mode": "lines",
        "line": {"color": ACCENT, "width": 2.5},
        "hovertemplate": "At least %{customdata:.1%} sure:<br>%{x:.1%} of rows, %{y:.1%} right<extra></extra>",
    }
    dot = {"color": ACCENT, "size": 15, "line": {"color": PAPER, "width": 2}}
    here = {"x": [chosen.coverage], "y": [chosen.accuracy], "mode": "markers", "marker": dot, "hoverinfo": "skip"}
    band = {"type": "rect", "x0": chosen.coverage, "x1": 1, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    note = {"text": "to a person", "x": (1 + chosen.coverage) / 2, "yref": "paper", "y": 0.02, "showarrow": False}
    # The first few rows can swing far down, which says little, so they don't set the scale.
    lowest = np.nanmin([accuracy[coverage >= 0.1].min(), chosen.accuracy, result.rule.target_accuracy or 1, 0.98])
    target = result.rule.target_accuracy
    promised = [DIAGONAL | {"y0": target, "y1": target}] if target else []
    return figure(
        [curve, here],
        xaxis=axis("Share of rows automated", fixedrange=True, **SHARE),
        yaxis=axis(
            "Accuracy on those rows",
            tickformat=".1~%",
            range=[lowest - (1 - lowest) / 8, 1 + (1 - lowest) / 16],
            fixedrange=True,
        ),
        shapes=[band | {"fillcolor": FAINT, "opacity": 0.7, "line": {"width": 0}}, *promised],
        annotations=[note | {"font": {"color": MUTED}}] if chosen.coverage < 0.8 else [],
        showlegend=False,
        margin=MARGIN,
    )
