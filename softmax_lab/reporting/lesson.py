"""The pictures of the Explain page."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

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
from softmax_lab.teaching.formulas.cost import Cost
from softmax_lab.teaching.formulas.pair import Pair, sigmoid
from softmax_lab.teaching.formulas.penalty import Path
from softmax_lab.teaching.formulas.redundancy import Spectrum
from softmax_lab.teaching.formulas.update import Descent
from softmax_lab.wording import quoted

MOST_DOTS = 90
DASHES = ("solid", "dash", "dot")


def temperature_curves(
    temperatures: np.ndarray, P: np.ndarray, names: Sequence[str], classes: np.ndarray, chosen: float
) -> Figure:
    curves = [_line(temperatures, P[:, j], text(names[j], 20), colour(j)) for j in classes]
    xaxis = axis("temperature T", type="log", tickvals=[0.1, 1, 10])
    return _still(curves, xaxis, axis("probability", range=[-0.03, 1.03]), shapes=[_upright(chosen)], showlegend=False)


def loss_curve(cost: Cost) -> Figure:
    """−log p, over a histogram of the probabilities that the rows get for their own class."""
    p, own = np.geomspace(0.004, 1, 120), cost.shown_losses[0]
    counts, edges = np.histogram(np.exp(-cost.losses), 40, (0, 1))
    rows = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "yaxis": "y2",
        "name": "how many training rows",
        "marker": {"color": "rgba(47,127,209,0.35)"},
        "hovertemplate": "%{y} rows<extra></extra>",
    }
    traces = [_line(p, -np.log(p), "−log p", AGAINST), _spot(np.exp(-own), own, f"row {cost.numbers[0]}"), rows]
    right = {"overlaying": "y", "visible": False, "range": np.array([-0.05, 1]) * counts.max(), "fixedrange": True}
    xaxis = axis("probability given to the true class", range=[-0.02, 1.02])
    return _still(traces, xaxis, axis("loss", range=[-0.3, 1.05 * max(5.5, own)]), yaxis2=right, bargap=0.1)


def step_sizes(descents: Mapping[str, Descent], start: float, rate: float, reached: float) -> Figure:
    """J after one step of each size, over the sizes that make a visible difference."""
    fall = max(start - min(descent.values.min() for descent in descents.values()), 0.02 * start)
    moving = np.concatenate([d.rates[np.abs(d.values - start) > fall / 100] for d in descents.values()])
    low, high = min(moving.min(initial=1), rate) / 1.5, max(rate, *(d.rates[-1] for d in descents.values())) * 1.5
    top = max(start + fall, min(reached + 0.3 * fall, start + 3 * fall))
    traces = [
        _line(descent.rates, descent.values, name, shade)
        for (name, descent), shade in zip(descents.items(), (FOR, AGAINST), strict=True)
    ]
    level = _line([low, high], [start, start], "before", MUTED, "dot", 1.5)
    spot: Figure = _spot(rate, min(reached, top - 0.1 * fall), "this step") | {"showlegend": False}
    if reached > top - 0.1 * fall:
        spot |= {"marker": spot["marker"] | {"symbol": "triangle-up", "size": 16}, "hovertemplate": "off the chart"}
    traces += [level, spot]
    xaxis = log_axis("step size α", low, high)
    return _still(traces, xaxis, axis("J after the step", range=[start - 1.15 * fall, top]))


def eigenvalues(spectra: Mapping[str, Spectrum], floor: float) -> Figure:
    """A strip of eigenvalues for each Hessian. Those that are only rounding stand together in a band marked 0."""
    edge = np.log10(floor)
    top = max(np.log10(spectrum.eigenvalues[-1] + floor) for spectrum in spectra.values())
    traces = []
    for place, spectrum in enumerate(spectra.values()):
        zeros, rest = spectrum.zeros, spectrum.eigenvalues[spectrum.zeros :]
        spread = (np.arange(len(rest)) % 3 - 1) * 0.16
        flat = edge - 1.5 + (np.arange(zeros) - (zeros - 1) / 2) * min(0.4, 2.4 / max(zeros, 1))
        dots = {"mode": "markers", "hovertemplate": "%{customdata:.2e}<extra></extra>"}
        traces += [
            dots | {"x": np.log10(rest), "y": place + spread, "customdata": rest, "marker": {"color": FOR, "size": 7}},
            dots
            | {"x": flat, "y": np.full(zeros, place), "customdata": spectrum.eigenvalues[:zeros]}
            | {"marker": {"color": AGAINST, "size": 9, "symbol": "diamond"}},
        ]
    powers = [power for power in range(int(edge) + 1, int(top) + 2) if power % 3 == 0]
    labels = ["0", *(f"10<sup>{power}</sup>".replace("-", "−") if power else "1" for power in powers)]
    xaxis = axis("eigenvalue", range=[edge - 3, top + 0.6], tickvals=[edge - 1.5, *powers], ticktext=labels)
    band = {"type": "rect", "x0": edge - 3, "x1": edge, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    band |= {"fillcolor": FAINT, "line": {"width": 0}}
    yaxis = named_axis(list(spectra), range=[len(spectra) - 0.5, -0.5])
    return _still(traces, xaxis | {"zeroline": False}, yaxis, shapes=[band], showlegend=False)


def weight_paths(path: Path, names: Sequence[str], classes: np.ndarray, features: Sequence[str], l2: float) -> Figure:
    """A colour for each class and a dash for each of the strongest features."""
    l2s, traces = np.array(path.l2s), []
    for place, (feature, dash) in enumerate(zip(features, DASHES, strict=False)):
        traces.append(_line([None], [None], text(feature, 18), MUTED, dash, 2))
        for j in classes:
            name = f"{text(names[j], 20)}, {text(feature, 30)}"
            traces.append(_line(l2s, path.thetas[:, j, place + 1], name, colour(j), dash, 2) | {"showlegend": False})
    return _still(traces, _penalty_axis(path), axis("weight"), shapes=[_upright(l2)])


def loss_paths(path: Path, l2: float) -> Figure:
    l2s = np.array(path.l2s)
    yaxis = loss_axis("cross-entropy L", np.append(path.train_losses, path.test_losses))
    best = _spot(l2s[path.best], path.test_losses[path.best], "lowest") | {"showlegend": False}
    traces = [_line(l2s, path.train_losses, "training", FOR), _line(l2s, path.test_losses, "held out", AGAINST), best]
    return _still(
        traces,
        _penalty_axis(path),
        yaxis,
        shapes=[_upright(l2)],
    )


def sigmoid_and_step(pair: Pair, names: Sequence[str], number: int) -> Figure:
    reach = max(6.0, min(float(np.quantile(np.abs(pair.scores), 0.9)), 12.0), 1.15 * abs(pair.scores[0]))
    z = np.union1d(np.linspace(-6, 6, 121), np.linspace(-reach, reach, 81))
    traces = [
        _line([-reach, 0, 0, reach], [0, 0, 1, 1], "perceptron", MUTED, "dash", 1.5),
        _line(z, sigmoid(z), "sigmoid", INK, width=1.5),
    ]
    # One row from each stretch of the axis, so that the few near the border are not lost among the many.
    picked = np.flatnonzero(np.abs(pair.scores) <= reach)
    picked = picked[np.unique(np.round(pair.scores[picked] / reach * MOST_DOTS / 2), return_index=True)[1]]
    for label in pair.classes:
        rows = picked[pair.y[picked] == label]
        look = {"color": colour(label, 0.8), "symbol": marker(label), "size": 8}
        dots = _line(pair.scores[rows], pair.by_softmax[rows], f"“{text(names[label], 12)}” by softmax", INK)
        traces.append(dots | {"mode": "markers", "marker": look})
    traces.append(_spot(pair.scores[0], pair.by_softmax[0], f"row {number}"))
    yaxis = axis(f"probability of {quoted(names[pair.classes[1]], 20)}", range=[-0.05, 1.05])
    return _still(traces, axis("score θ′·x", range=[-reach, reach]), yaxis)


def _still(traces: list[Figure], xaxis: Figure, yaxis: Figure, **layout: Any) -> Figure:
    """A figure that doesn't zoom, so that a finger on it scrolls the page."""
    x, y = (given | {"fixedrange": True, "title": given["title"] | {"font": {"size": 13}}} for given in (xaxis, yaxis))
    return figure(traces, xaxis=x, yaxis=y, dragmode=False, **layout)


def _penalty_axis(path: Path) -> Figure:
    return log_axis("penalty λ", path.l2s[-1] / 1.5, path.l2s[0] * 1.5)


def _line(x: Any, y: Any, name: str, shade: str, dash: str = "solid", width: float = 2.5) -> Figure:
    line = {"color": shade, "dash": dash, "width": width}
    return {"mode": "lines", "x": x, "y": y, "name": name, "line": line, "hovertemplate": "%{x:.3~g}, %{y:.4~g}"}


def _spot(x: float, y: float, name: str) -> Figure:
    look = {"color": INK, "size": 12, "line": {"color": PAPER, "width": 2}}
    return _line([x], [y], name, INK) | {"mode": "markers", "marker": look, "zorder": 1}


def _upright(x: float) -> Figure:
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": {"color": MUTED, "width": 1.5}}
