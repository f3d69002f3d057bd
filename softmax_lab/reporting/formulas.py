"""The small charts beside the Explain page's formulas."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from softmax_lab import glossary
from softmax_lab.reporting.style import (
    AGAINST,
    FAINT,
    FOR,
    INK,
    MUTED,
    PAPER,
    Figure,
    axis,
    colour,
    figure,
    log_axis,
    loss_axis,
    marker,
    named_axis,
    text,
)
from softmax_lab.teaching.formulas.convexity import HessianSpectrum, LossAlongLine
from softmax_lab.teaching.formulas.descent_step import DescentDirection
from softmax_lab.teaching.formulas.logistic import TwoClasses, sigmoid
from softmax_lab.teaching.formulas.weight_decay import DecayPath
from softmax_lab.wording import quoted

MOST_DOTS = 60
DASHES = ("solid", "dash", "dot")


def temperature_curves(
    temperatures: np.ndarray, P: np.ndarray, names: Sequence[str], classes: np.ndarray, chosen: float
) -> Figure:
    """Return some classes' probabilities P, (temperatures, k), against the temperature."""
    curves = [_line(temperatures, P[:, j], text(names[j], 20), colour(j)) for j in classes]
    xaxis = axis("Temperature T", type="log", tickvals=[0.1, 1, 10])
    return _unzoomable_figure(
        curves, xaxis, axis("Probability", range=[-0.03, 1.03]), shapes=[_vertical_line(chosen)], showlegend=False
    )


def negative_log_curve(loss: float, row: int) -> Figure:
    """Return −log p against p, with a dot for the row that has this loss."""
    p = np.geomspace(0.004, 1, 120)
    traces = [_line(p, -np.log(p), "−log p", AGAINST), _dot(np.exp(-loss), loss, f"Row {row}")]
    xaxis = axis("Probability given to the true class", range=[-0.02, 1.02])
    return _unzoomable_figure(traces, xaxis, axis("Loss ℓ", range=[-0.3, 1.05 * max(5.5, loss)]), showlegend=False)


def learning_rate_curve(direction: DescentDirection, before: float, rate: float, after: float) -> Figure:
    """Return J after one step at each learning rate that makes a visible difference, with a dot at `rate`."""
    fall = max(before - direction.values.min(), 0.02 * before)
    visible = direction.rates[np.abs(direction.values - before) > fall / 100]
    low, high = min(visible.min(initial=1), rate) / 1.5, max(rate, direction.rates[-1]) * 1.5
    top = max(before + fall, min(after + 0.3 * fall, before + 3 * fall))
    dot = _dot(rate, min(after, top - 0.1 * fall), "This step")
    if after > top - 0.1 * fall:
        dot |= {"marker": dot["marker"] | {"symbol": "triangle-up", "size": 16}, "hovertemplate": "Off the chart"}
    traces = [
        _line(direction.rates, direction.values, "After one step", FOR),
        _line([low, high], [before, before], "Before", MUTED, "dot", 1.5),
        dot,
    ]
    yaxis = axis(glossary.PENALISED_LOSS.label, range=[before - 1.15 * fall, top])
    return _unzoomable_figure(traces, log_axis(glossary.LEARNING_RATE.label, low, high), yaxis)


def bowl(line: LossAlongLine) -> Figure:
    """Return a chart of convexity: the loss along a line between two sets of weights, and the chord above it."""
    middle = len(line.positions) // 2
    curve = _line(line.positions, line.losses, "The loss", FOR)
    traces = [
        curve | {"line": curve["line"] | {"shape": "spline"}},
        _line([0, 1], line.losses[[0, -1]], "The chord", MUTED, "dash", 1.5),
        _dot(line.positions[middle], line.losses[middle], "Your weights"),
    ]
    xaxis = axis("", tickvals=[0, 1], ticktext=["A", "B"], range=[-0.04, 1.04])
    return _unzoomable_figure(traces, xaxis, axis(glossary.LOSS.label, rangemode="tozero"))


def eigenvalue_strips(spectra: Mapping[str, HessianSpectrum], floor: float) -> Figure:
    """Return a strip of eigenvalues for each Hessian. Those below `floor` stand together in a band marked 0."""
    edge = np.log10(floor)
    top = max(np.log10(spectrum.eigenvalues[-1] + floor) for spectrum in spectra.values())
    traces = []
    for row, spectrum in enumerate(spectra.values()):
        zeros, rest = spectrum.zeros, spectrum.eigenvalues[spectrum.zeros :]
        spread = (np.arange(len(rest)) % 3 - 1) * 0.16
        flat = edge - 1.5 + (np.arange(zeros) - (zeros - 1) / 2) * min(0.4, 2.4 / max(zeros, 1))
        curved = {"x": np.log10(rest), "y": row + spread, "customdata": rest, "marker": {"color": FOR, "size": 7}}
        level = {"x": flat, "y": np.full(zeros, row), "marker": {"color": AGAINST, "size": 9, "symbol": "diamond"}}
        traces += [
            curved | {"mode": "markers", "hovertemplate": "%{customdata:.3~g}<extra></extra>"},
            level | {"mode": "markers", "hovertemplate": "0<extra></extra>"},
        ]
    powers = [power for power in range(int(edge) + 1, int(top) + 2) if power % 3 == 0]
    labels = ["0", *(f"10<sup>{power}</sup>".replace("-", "−") if power else "1" for power in powers)]
    xaxis = axis("Eigenvalue", range=[edge - 3, top + 0.6], tickvals=[edge - 1.5, *powers], ticktext=labels)
    band = {"type": "rect", "x0": edge - 3, "x1": edge, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    band |= {"fillcolor": FAINT, "line": {"width": 0}}
    yaxis = named_axis(list(spectra), range=[len(spectra) - 0.5, -0.5])
    return _unzoomable_figure(traces, xaxis | {"zeroline": False}, yaxis, shapes=[band], showlegend=False)


def weight_paths(
    path: DecayPath, names: Sequence[str], classes: np.ndarray, features: Sequence[str], l2: float
) -> Figure:
    """Return the weights against λ: a colour for each class, and a dash for each of the strongest `features`."""
    l2s, traces = np.array(path.l2s), []
    for index, (feature, dash) in enumerate(zip(features, DASHES, strict=False)):
        traces.append(_line([None], [None], text(feature, 24), MUTED, dash, 2))
        for j in classes:
            name = f"{text(names[j], 20)}, {text(feature, 30)}"
            traces.append(_line(l2s, path.thetas[:, j, index + 1], name, colour(j), dash, 2) | {"showlegend": False})
    return _unzoomable_figure(traces, _decay_axis(path), axis("Weight"), shapes=[_vertical_line(l2)])


def validation_curve(path: DecayPath, l2: float) -> Figure:
    """Return the training and validation losses against λ, with a dot at the best and a line at `l2`."""
    l2s, losses = np.array(path.l2s), path.training_losses
    traces = [_line(l2s, losses, "Training", FOR)]
    if path.validation_losses is not None and path.best is not None:
        losses = np.append(losses, path.validation_losses)
        traces.append(_line(l2s, path.validation_losses, "Validation", AGAINST))
        traces.append(_dot(l2s[path.best], path.validation_losses[path.best], "Lowest"))
    return _unzoomable_figure(
        traces, _decay_axis(path), loss_axis(glossary.LOSS.label, losses), shapes=[_vertical_line(l2)]
    )


def sigmoid_curve(pair: TwoClasses, names: Sequence[str], row: int) -> Figure:
    """Return the sigmoid, with some rows' softmax probabilities on it."""
    reach = max(6.0, min(float(np.quantile(np.abs(pair.logits), 0.9)), 12.0), 1.15 * abs(pair.logits[0]))
    z = np.union1d(np.linspace(-6, 6, 121), np.linspace(-reach, reach, 81))
    traces = [_line(z, sigmoid(z), "Sigmoid", INK, width=1.5)]
    # One row from each stretch of the axis, so that the few near the boundary are not lost among the many.
    picked = np.flatnonzero(np.abs(pair.logits) <= reach)
    picked = picked[np.unique(np.round(pair.logits[picked] / reach * MOST_DOTS / 2), return_index=True)[1]]
    for label in pair.classes:
        rows = picked[pair.y[picked] == label]
        look = {"color": colour(label, 0.8), "symbol": marker(label), "size": 8}
        dots = _line(pair.logits[rows], pair.by_softmax[rows], text(names[label], 16), INK)
        traces.append(dots | {"mode": "markers", "marker": look})
    traces.append(_dot(pair.logits[0], pair.by_softmax[0], f"Row {row}"))
    yaxis = axis(f"Probability of {quoted(names[pair.classes[1]], 16)}", range=[-0.05, 1.05])
    return _unzoomable_figure(traces, axis("Logit θ′·x", range=[-reach, reach]), yaxis)


def _unzoomable_figure(traces: list[Figure], xaxis: Figure, yaxis: Figure, **layout: Any) -> Figure:
    """Return a figure that doesn't zoom, so that a finger on it scrolls the page."""
    x, y = (given | {"fixedrange": True} for given in (xaxis, yaxis))
    return figure(traces, xaxis=x, yaxis=y, dragmode=False, **layout)


def _decay_axis(path: DecayPath) -> Figure:
    """Return a logarithmic axis that spans the path's λ values."""
    return log_axis(glossary.WEIGHT_DECAY.label, path.l2s[-1] / 1.5, path.l2s[0] * 1.5)


def _line(x: Any, y: Any, name: str, shade: str, dash: str = "solid", width: float = 2.5) -> Figure:
    """Return a line trace."""
    line = {"color": shade, "dash": dash, "width": width}
    return {"mode": "lines", "x": x, "y": y, "name": name, "line": line, "hovertemplate": "%{x:.3~g}, %{y:.4~g}"}


def _dot(x: float, y: float, name: str) -> Figure:
    """Return a trace of one large dot, drawn above the lines."""
    look = {"color": INK, "size": 12, "line": {"color": PAPER, "width": 2}}
    return _line([x], [y], name, INK) | {"mode": "markers", "marker": look, "zorder": 1}


def _vertical_line(x: float) -> Figure:
    """Return a shape that marks one x value from the bottom of a chart to its top."""
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": {"color": MUTED, "width": 1.5}}
