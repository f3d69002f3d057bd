"""How cross-validation chose the shape of the features and the penalty."""

from collections.abc import Sequence
from typing import Any

from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure
from softmax_lab.training.search import Choice


def validation(choice: Choice, names: Sequence[str]) -> Figure:
    """Each shape's validation loss along λ. `names` has one for each of the choice's curves."""
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": curve.l2s,
            "y": curve.losses,
            "line": {"color": style.colour(index), "width": 3 if curve.shape == choice.shape else 1.5},
            "marker": {"symbol": style.marker(index), "size": 7},
            "hovertemplate": "λ = %{x:.0e}: %{y:.4g}",
        }
        for index, (curve, name) in enumerate(zip(choice.curves, names, strict=True))
    ]
    best = min(next(curve for curve in choice.curves if curve.shape == choice.shape).losses)
    ring = {"symbol": "circle-open", "size": 20, "color": style.INK, "line": {"width": 2}}
    traces.append(
        {"type": "scatter", "mode": "markers", "name": "Chosen", "x": [choice.l2], "y": [best], "marker": ring}
        | {"hoverinfo": "skip"}
    )
    l2s = [l2 for curve in choice.curves for l2 in curve.l2s]
    title = "← freer weights  ·  λ  ·  stronger penalty →"
    xaxis = style.log_axis(title, min(l2s) / 1.5, max(l2s) * 1.5) if min(l2s) else style.axis("λ", tickvals=[0])
    return style.figure(traces, xaxis=xaxis, yaxis=style.axis("Validation loss L (lower is better)"))
