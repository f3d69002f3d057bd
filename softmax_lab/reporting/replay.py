"""The figures that web/replay.js animates over a run's steps: the decision regions, the losses and the weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import structs

from softmax_lab.models.model import Model
from softmax_lab.models.weights import as_pictures, centred
from softmax_lab.reporting import style
from softmax_lab.reporting.regions import field, frame, points
from softmax_lab.reporting.style import Figure
from softmax_lab.reporting.weights import weight_pictures
from softmax_lab.teaching.scene import Scene
from softmax_lab.training.history import History

MOST_FEATURES = 5  # in the grid of weights, beside the intercept
MOST_NUMBERED = 8  # classes; more leave no room for numbers in the grid
MOST_HOVERED = 5  # classes, in a point's tooltip
PALE = [[0, "rgba(224,105,47,0.66)"], style.DIVERGING[1], [1, "rgba(47,127,209,0.66)"]]  # light, to keep text legible


def regions_panel(model: Model, history: History, scene: Scene) -> dict[str, str]:
    """Return the map's parts as JSON: the figure with its points, and what paints the regions at each step.

    They are kept apart so that the browser can tell when only the regions have changed.
    """
    traces = points(scene.plane, model.classes, scene.y, scene.in_test_set)
    figure = style.figure(
        [trace | {"hovertemplate": "", "hoverinfo": "none"} for trace in traces], **frame(scene.plane)
    )
    figure["layout"]["legend"]["title"] = {"text": style.text(model.target, 20)}
    hover: dict[str, Any] = {
        "classes": model.classes,
        "y": scene.y.astype(np.int16),
        "inTestSet": scene.in_test_set.astype(np.uint8),
        "most": MOST_HOVERED,
    }
    if scene.probabilities is not None:
        likeliest = np.argsort(-scene.probabilities, axis=1)[:, :MOST_HOVERED]
        hover["likeliest"] = likeliest.astype(np.int16)
        hover["probabilities"] = np.take_along_axis(scene.probabilities, likeliest, axis=1).astype(np.float32)
    return {
        "figure": style.to_json(figure),
        "frames": style.to_json({"field": field(scene.plane, history.thetas), "hover": hover}),
    }


def weights_panel(model: Model, history: History) -> dict[str, str]:
    """Return the title of the weights' picture, and as JSON its figure and its values at each step."""
    title, figure, frames = moving_weights(model, history.thetas)
    return {"title": title, "figure": style.to_json(figure), "frames": style.to_json(frames)}


def loss_curves(
    history: History, penalised: bool = True, previous: np.ndarray | None = None, veil_opacity: float = 0.8
) -> Figure:
    """Return the training and test losses at each step, and J too if `penalised`.

    `previous` (2, steps) holds the step numbers and training losses of an earlier run, which is drawn in grey.
    The replay moves the two shapes: a veil over the steps to come, and a line at the present one.
    """
    curves: dict[str, tuple[np.ndarray, np.ndarray, dict[str, Any]]] = {
        "Training loss": (history.steps, history.training_losses, {"color": style.INK}),
        "Test loss": (history.steps, history.test_losses, {"color": style.AGAINST}),
    }
    if penalised:
        curves["J"] = (history.steps, history.penalised_losses, {"color": style.FOR, "dash": "dot"})
    shown = np.concatenate([losses for _, losses, _ in curves.values()])
    if previous is not None:
        curves = {"Previous run": (previous[0], previous[1], {"color": "rgba(141,141,141,0.55)", "width": 4})} | curves
        shown = np.append(shown, previous[1].clip(shown.min() / 10, shown.max() * 10))  # in case that run diverged
    traces: list[dict[str, Any]] = [
        {"type": "scatter", "mode": "lines", "name": name, "x": steps, "y": losses, "line": {"width": 2, **line}}
        for name, (steps, losses, line) in curves.items()
    ]
    if previous is not None:
        traces[0] |= {"legendrank": 2000, "hoverinfo": "skip"}  # drawn first, and named last
    last = int(history.steps[-1])
    span = {"yref": "paper", "y0": 0, "y1": 1, "x0": last, "x1": last}
    veil = {"type": "rect", "fillcolor": style.PAPER, "opacity": veil_opacity, "line": {"width": 0}, **span}
    fixed = {"fixedrange": True, "automargin": False}
    whole_ticks = {"dtick": 1} if last < 6 else {}
    return style.figure(
        traces,
        xaxis=style.axis("Step", range=[0, 1.01 * max(last, 1)], showgrid=False, **fixed, **whole_ticks),
        yaxis=style.loss_axis("", shown, hoverformat=".4g", **fixed),
        shapes=[veil, {"type": "line", "line": {"color": style.MUTED, "width": 1}, **span}],
        margin={"l": 44, "r": 12, "t": 28, "b": 44},
        legend={"x": -0.1, "itemwidth": 30},
        hovermode="x unified",
    )


def readouts(history: History, penalised: bool = True, epochs: bool = False) -> list[dict[str, str]]:
    """Return, for each step, the formatted metrics shown beside the replay's slider. J and the epoch are optional."""
    columns = {"Step": [f"{step:,}" for step in history.steps.tolist()]}
    if epochs:
        columns["Epoch"] = [f"{epoch:,.1f}" for epoch in history.epochs.tolist()]
    columns["Loss L"] = [_loss_text(loss) for loss in history.training_losses.tolist()]
    if penalised:
        columns["J"] = [_loss_text(loss) for loss in history.penalised_losses.tolist()]
    columns["Test loss"] = [_loss_text(loss) for loss in history.test_losses.tolist()]
    columns["Test accuracy"] = [f"{accuracy:.1%}" for accuracy in history.test_accuracies.tolist()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def moving_weights(model: Model, thetas: np.ndarray) -> tuple[str, Figure, np.ndarray]:
    """Return a title, heatmaps of the last weights, and the heatmaps' values (steps, heatmaps, rows, columns)."""
    if as_pictures(model) is not None:
        return _animated_templates(model, thetas)
    width = model.encoder.width
    strongest = np.sort(np.argsort(-np.abs(centred(model)).max(axis=0), kind="stable")[:MOST_FEATURES])
    names = ["intercept", *(model.encoder.feature_names[feature] for feature in strongest)]
    frames = thetas[:, :, [0, *(1 + strongest)]]
    frames = np.where(np.abs(frames) > 1e-9 * np.abs(frames).max(), frames, 0).astype(np.float32)  # rounding error
    title = "Weights Θ, a row for each class"
    if len(strongest) < width:
        title += f": the {len(strongest)} strongest of {width:,} features"
    return title, _weight_grid(frames[-1], model.classes, names), frames[:, None]


def _animated_templates(model: Model, thetas: np.ndarray) -> tuple[str, Figure, np.ndarray]:
    """Return a title, the final weights as an image for each class, and those images at every step.

    The images are int8, (steps, classes, side, side), and each step's are rescaled to fill that range.
    """
    pictures = np.array([as_pictures(structs.replace(model, theta=theta)) for theta in thetas])
    reach = np.quantile(np.abs(pictures), 0.998, axis=(1, 2, 3), keepdims=True)
    frames = (127 * pictures / np.where(reach > 0, reach, 1)).clip(-127, 127).round().astype(np.int8)
    figure = weight_pictures(frames[-1], model.classes)
    for trace in figure["data"]:
        trace |= {"hovertemplate": "", "hoverinfo": "skip"}
    figure["layout"]["margin"] = {"t": 20, "b": 0}
    return "Weights: blue for a class, orange against, rescaled at each step", figure, frames


def _weight_grid(weights: np.ndarray, classes: Sequence[str], features: Sequence[str]) -> Figure:
    """A heatmap of weights (classes, features), laid out as Θ is in the formulas."""
    reach = float(np.abs(weights).max()) or 1.0
    grid = {
        "type": "heatmap",
        "z": weights,
        "zmin": -reach,
        "zmax": reach,
        "colorscale": PALE,
        "showscale": False,
        "xgap": 2,
        "hovertext": [[f"{style.text(name)}, {style.text(feature)}" for feature in features] for name in classes],
        "hovertemplate": "%{hovertext}: %{z:.3g}<extra></extra>",
    }
    if len(classes) <= MOST_NUMBERED:
        grid |= {"ygap": 2, "texttemplate": "%{z:.3~g}", "textfont": {"color": style.INK, "size": 12}}
    fixed: dict[str, Any] = {"fixedrange": True, "automargin": False, "ticks": "", "tickfont": {"size": 11.5}}
    across = style.named_axis(list(features), side="top", tickangle=0, **fixed)
    across["ticktext"] = [_two_lines(name, 54 // len(features)) for name in features]
    labelled = range(0, len(classes), 1 + len(classes) // 13)  # as many as there is room for
    down = style.axis(autorange="reversed", showgrid=False, zeroline=False, tickvals=list(labelled), **fixed)
    down["ticktext"] = [style.text(classes[label], 14) for label in labelled]
    margin = {"l": 14 + 6 * min(max(map(len, classes)), 14), "t": 34, "r": 10, "b": 4}
    return style.figure([grid], xaxis=across, yaxis=down, margin=margin)


def _two_lines(name: str, width: int) -> str:
    """A name broken onto at most two lines of `width` characters. Its end is kept, as a level or a word is there."""
    if len(name) <= width:
        return style.text(name)
    cut = max(name.rfind(mark, 1, width) for mark in " _=") + 1 or width
    rest = name[cut:] if len(name) - cut <= width else "…" + name[1 - width :]
    return f"{style.text(name[:cut])}<br>{style.text(rest)}"


def _loss_text(loss: float) -> str:
    """A loss to four digits, or in scientific notation, so that its width stays steady while a replay runs."""
    return f"{loss:#.4g}" if 0.01 <= loss < 999 else np.format_float_scientific(loss, 2, unique=False, exp_digits=1)
