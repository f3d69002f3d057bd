"""Figures of one row's prediction."""

import numpy as np
from numpy.typing import NDArray

from softmax_lab.prediction.what_if import RowPrediction, chance
from softmax_lab.reporting.style import INK, MUTED, Figure, axis, colour, figure, named_axis, text
from softmax_lab.wording import quoted

MOST_CLASSES = 4


def probability_bars(case: RowPrediction) -> Figure:
    """Return a bar chart of one row's probabilities: the likeliest classes, and the others summed in one bar."""
    order = np.argsort(-case.probabilities, kind="stable")
    shown, rest = np.split(order, [MOST_CLASSES - (len(order) > MOST_CLASSES)])
    names, colours = [case.classes[j] for j in shown], [colour(j) for j in shown]
    shares = case.probabilities[shown]
    if len(rest):
        names, colours = [*names, f"the other {len(rest)}"], [*colours, MUTED]
        shares = np.append(shares, case.probabilities[rest].sum())
    bars = [
        _bar_trace(position, 0, share, chance(share), paint)
        for position, (share, paint) in enumerate(zip(shares.tolist(), colours, strict=True))
    ]
    return figure(bars, xaxis={"range": [0, 1.25], "visible": False, "fixedrange": True}, **_bar_layout(names))


def waterfall(case: RowPrediction) -> Figure:
    """Return a waterfall chart from the average row's log-odds to this row's, with a step for each column."""
    ends = np.cumsum([case.base, *(size for _, size in case.steps)]).tolist()
    bars = [_bar_trace(0, 0, case.base, f"{case.base:z.2f}", MUTED)]
    for position, (start, (_, size)) in enumerate(zip(ends, case.steps, strict=False), 1):
        bars.append(
            _bar_trace(
                position, start, size, f"{size:+z.2f}", colour(case.winner if size >= 0 else case.runner_up, 0.7)
            )
        )
    bars.append(_bar_trace(len(ends), 0, case.log_odds, f"<b>{case.log_odds:.2f}</b>", colour(case.winner)))
    links = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for end in ends for x in (end, end, None)],
        "y": [y for position in range(len(ends)) for y in (position + 0.35, position + 0.65, None)],
        "line": {"color": MUTED, "width": 1},
        "hoverinfo": "skip",
    }
    low, high = min(0, *ends), max(0, *ends)
    room = 0.18 * (high - low or 1)  # for the figures beside the bars
    winner, runner_up = (quoted(case.classes[j], 18) for j in (case.winner, case.runner_up))
    across = axis(f"Log-odds of {winner} against {runner_up}", range=[low - room, high + room], fixedrange=True)
    names = ["An average row", *(phrase for phrase, _ in case.steps), "This row"]
    return figure([*bars, links], xaxis=across | {"zerolinecolor": MUTED}, margin={"r": 30}, **_bar_layout(names))


def picture(image: NDArray[np.float32]) -> Figure:
    """Return a greyscale image (side, side) as a heatmap without axes."""
    scale = [[0, "rgba(140,150,170,0.1)"], [1, INK]]
    pixels = {"type": "heatmap", "z": image, "colorscale": scale, "showscale": False, "hoverinfo": "skip"}
    hidden = {"visible": False, "constrain": "domain", "fixedrange": True}
    return figure([pixels], xaxis=hidden, yaxis=hidden | {"autorange": "reversed", "scaleanchor": "x"})


def _bar_trace(position: int, start: float, size: float, label: str, paint: str) -> dict[str, object]:
    """Return a trace of one labelled horizontal bar in row `position`, from `start` to `start + size`."""
    return {
        "type": "bar",
        "orientation": "h",
        "y": [position],
        "base": [start],
        "x": [size],
        "width": 0.7,
        "marker": {"color": paint},
        "text": [label],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }


def _bar_layout(names: list[str]) -> dict[str, object]:
    """Return the layout for one named bar per row, from the top. Long names lose their middle, to keep the value."""
    short = [text(name if len(name) <= 36 else f"{name[:18]}…{name[-17:]}") for name in names]
    down = named_axis(names, ticktext=short, range=[len(names) - 0.5, -0.5], fixedrange=True, ticklabelstandoff=6)
    return {"yaxis": down | {"tickfont": {"color": INK}}, "barmode": "overlay", "showlegend": False}
