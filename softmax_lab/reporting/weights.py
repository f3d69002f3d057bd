"""Pictures of a predictive model's weights."""

import math
from collections.abc import Sequence

import numpy as np

from softmax_lab.models.weights import Weights
from softmax_lab.reporting.style import AGAINST, DIVERGING, FOR, INK, MUTED, Figure, axis, figure, named_axis, text


def weight_bars(weights: Weights, classes: Sequence[str], label: int) -> Figure:
    """Return a bar chart of each feature's weight for the class with index `label`."""
    values = weights.values[:, label]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "marker": {"color": [FOR if value > 0 else AGAINST for value in values]},
        "hovertext": [text(name) for name in weights.features],
        "hovertemplate": "%{hovertext}: %{x:.3g}<extra></extra>",
    }
    rival = f"for {classes[1 - label][:20]}" if len(classes) == 2 else "against"
    xaxis = axis(f"← {rival}  ·  weight  ·  for {classes[label][:20]} →", zerolinecolor=MUTED)
    return figure([bars], xaxis=xaxis, yaxis=named_axis(weights.features, autorange="reversed"), bargap=0.3)


def weight_grid(weights: Weights, classes: Sequence[str], target: str) -> Figure:
    """Return a heatmap of the weights, with a row for each feature and a column for each class of `target`."""
    grid = _heatmap(weights.values, np.abs(weights.values).max()) | {
        "xgap": 2,
        "ygap": 2,
        "hovertext": [[f"{text(feature)}, {text(name)}" for name in classes] for feature in weights.features],
        "hovertemplate": "%{hovertext}: %{z:.3g}<extra></extra>",
    }
    if len(classes) <= 8:
        grid |= {"texttemplate": "%{z:.2f}", "textfont": {"color": INK}, "showscale": False}
    yaxis = named_axis(weights.features, autorange="reversed")
    return figure([grid], xaxis=named_axis(list(classes), target, side="top"), yaxis=yaxis)


def weight_pictures(pictures: np.ndarray, classes: Sequence[str]) -> Figure:
    """Return a grid of heatmaps on one colour scale, one for each class, from weights (classes, side, side)."""
    count, side, _ = pictures.shape
    across, pitch = max(math.ceil(math.sqrt(2.5 * count)), 1), 1.25 * side
    reach, traces, titles = np.quantile(np.abs(pictures), 0.998), [], []
    for index, (name, picture) in enumerate(zip(classes, pictures, strict=True)):
        x, y = index % across * 1.1 * side, index // across * pitch
        place = {"x0": x, "dx": 1, "y0": y, "dy": 1, "showscale": False}
        traces.append(_heatmap(picture, reach) | place | {"hovertemplate": "%{z:.3g}<extra></extra>"})
        title = {"text": f"<b>{text(name, 14)}</b>", "showarrow": False, "yanchor": "bottom"}
        titles.append(title | {"x": x + (side - 1) / 2, "y": y - 0.5})
    hidden = {"visible": False, "fixedrange": True}
    yaxis = hidden | {"autorange": "reversed", "scaleanchor": "x"}
    return figure(traces, xaxis=hidden, yaxis=yaxis, annotations=titles, margin={"t": 24})


def _heatmap(values: np.ndarray, reach: float) -> Figure:
    """Return a heatmap trace whose diverging colour scale runs from −reach to reach."""
    limits = {"zmin": -(reach or 1), "zmax": reach or 1}
    colours = {"colorscale": DIVERGING, "colorbar": {"thickness": 10, "outlinewidth": 0}}
    return {"type": "heatmap", "z": values.astype(np.float32), **limits, **colours}
