"""The pictures that web/replay.js moves through a run: the regions, the losses and the weights."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from softmax_lab.exploration.plane import Floats
from softmax_lab.models.model import Model
from softmax_lab.models.weights import Weights, as_pictures, centred
from softmax_lab.reporting import style
from softmax_lab.reporting.regions import field, frame, points
from softmax_lab.reporting.style import Figure
from softmax_lab.reporting.weights import weight_grid, weight_pictures
from softmax_lab.teaching.scene import Scene
from softmax_lab.teaching.sentences import loss_text
from softmax_lab.training.history import History

MOST_WEIGHT_ROWS = 7
SOFT = [[0, "rgba(224,105,47,0.66)"], style.DIVERGING[1], [1, "rgba(47,127,209,0.66)"]]  # pale enough to read on


def replay_data(model: Model, history: History, scene: Scene) -> dict[str, str]:
    """The figures go apart from what moves in them, so that the browser can tell when the points are the same."""
    title, weights_figure, weights = moving_weights(model, history.thetas)
    frames = {"steps": history.steps.tolist(), "readouts": readouts(history), "weights": weights}
    regions = style.figure(points(scene.plane, model.classes, scene.y, scene.held), **frame(scene.plane))
    regions["layout"]["legend"]["title"] = {"text": style.text(model.target, 20)}
    return {
        "run": style.to_json(frames | {"field": field(scene.plane, history.thetas)}),
        "map": style.to_json(regions),
        "losses": style.to_json(loss_curves(history)),
        "weights": style.to_json(weights_figure),
        "title": title,
    }


def loss_curves(history: History) -> Figure:
    """The two shapes, a veil over the steps to come and a line at the present one, are moved by the replay."""
    curves = {
        "Training L": (history.loss, {"color": style.INK}),
        "Held-out L": (history.held_loss, {"color": style.AGAINST}),
        "J = L + penalty": (history.penalised, {"color": style.FOR, "dash": "dot"}),
    }
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": history.steps,
            "y": values,
            "line": {"width": 2, **line},
        }
        for name, (values, line) in curves.items()
    ]
    last = int(history.steps[-1])
    span = {"yref": "paper", "y0": 0, "y1": 1, "x0": last, "x1": last}
    ticks = {"dtick": 1} if last < 6 else {}
    veil = {"type": "rect", "fillcolor": style.PAPER, "opacity": 0.78, "line": {"width": 0}, **span}
    return style.figure(
        traces,
        xaxis=style.axis(
            "Step", range=[0, 1.01 * max(last, 1)], fixedrange=True, showgrid=False, automargin=False, **ticks
        ),
        yaxis=style.loss_axis(
            "", np.array([values for values, _ in curves.values()]), fixedrange=True, automargin=False
        )
        | {"hoverformat": ".4g"},
        shapes=[veil, {"type": "line", "line": {"color": style.MUTED, "width": 1}, **span}],
        margin={"l": 44, "r": 12, "t": 28, "b": 40},
        legend={"font": {"size": 12}, "x": -0.1},
        hovermode="x unified",
    )


def readouts(history: History) -> list[dict[str, str]]:
    """The figures that stand beside the replay's slider, for each step."""
    columns = {
        "Step": [f"{step:,}" for step in history.steps.tolist()],
        "L": [loss_text(value) for value in history.loss.tolist()],
        "J": [loss_text(value) for value in history.penalised.tolist()],
        "Held-out L": [loss_text(value) for value in history.held_loss.tolist()],
        "Held-out right": [f"{value:.1%}" for value in history.held_accuracy.tolist()],
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def moving_weights(model: Model, thetas: Floats) -> tuple[str, Figure, np.ndarray]:
    """A title, heatmaps of the last weights, and their `z` at every step: (steps, heatmaps, rows, columns)."""
    if as_pictures(model) is not None:
        pictures = np.array([as_pictures(structs.replace(model, theta=theta)) for theta in thetas])
        reach = np.quantile(np.abs(pictures), 0.998, axis=(1, 2, 3), keepdims=True)
        frames = (127 * pictures / np.where(reach > 0, reach, 1)).clip(-127, 127).round().astype(np.int8)
        figure = weight_pictures(frames[-1], model.classes)
        for trace in figure["data"]:
            trace |= {"hovertemplate": "", "hoverinfo": "skip"}
        figure["layout"]["margin"] = {"t": 20, "b": 0}
        return "Weights: blue for a class, orange against, rescaled at each step", figure, frames
    width = model.encoder.width
    strongest = np.sort(np.argsort(-np.abs(centred(model)).max(axis=0), kind="stable")[: MOST_WEIGHT_ROWS - 1])
    names = ["Intercept", *(model.encoder.features[feature] for feature in strongest)]
    frames = thetas[:, :, [0, *(1 + strongest)]].transpose(0, 2, 1)
    frames = np.where(np.abs(frames) > 1e-9 * np.abs(frames).max(), frames, 0).astype(np.float32)
    figure = weight_grid(Weights(names, frames[-1]), model.classes, "")
    if "texttemplate" in figure["data"][0]:
        figure["data"][0] |= {"texttemplate": "%{z:.3~g}", "textfont": {"color": style.INK, "size": 12}}
    figure["data"][0]["colorscale"] = SOFT
    figure["data"][0]["colorbar"]["tickformat"] = ".2~g"
    fixed = {"fixedrange": True, "automargin": False, "ticks": "", "tickfont": {"size": 11.5}}
    crowded = len(model.classes) > 14
    labels = {"tickangle": -90 * crowded, "ticktext": _shortened(model.classes, max(3, 44 // len(model.classes)))}
    figure["layout"]["xaxis"] |= fixed | labels | {"tickfont": {"size": 9 if crowded else 11.5}}
    figure["layout"]["yaxis"] |= fixed | {"ticktext": _shortened(names, 20)}
    figure["layout"]["margin"] = {"l": 14 + 5.6 * min(max(map(len, names)), 20), "t": 20, "r": 10, "b": 4}
    some = f", the {len(strongest)} largest of {width:,} features" * (len(strongest) < width)
    return f"Weights of each class{some}", figure, frames[:, None]


def _shortened(names: Sequence[str], longest: int) -> list[str]:
    return [style.text(name, longest) for name in names]
