"""Figures of a decision rule: what its mistakes cost, and where it predicts each class."""

import numpy as np

from softmax_lab.evaluation import Evaluation
from softmax_lab.evaluation.costs import mean_costs
from softmax_lab.evaluation.decision_text import amount
from softmax_lab.exploration.plane import Plane, drawable, through_columns
from softmax_lab.reporting import regions, style
from softmax_lab.reporting.style import Figure
from softmax_lab.tables.arrays import Floats
from softmax_lab.training.history import sample
from softmax_lab.wording import quoted

MOST_POINTS = 1500
MOST_CLASSES = 12
AUTOMATED_OPACITY, REVIEWED_OPACITY = 0.26, 0.05


def has_regions(result: Evaluation) -> bool:
    """Return whether the model reads just two columns that can be axes, so that a picture shows all of it."""
    model = result.run.model
    return len(drawable(model)) == len(model.encoder.columns) == 2 and len(model.classes) <= MOST_CLASSES


def decision_regions(result: Evaluation) -> Figure:
    """Return the rule's decision regions under a sample of the test rows.

    The argmax's boundaries are dotted where there are costs, and the rows that need review lie in the pale band.
    """
    model, rule, shown = result.run.model, result.rule, sample(result.run.tested, MOST_POINTS)
    plane = through_columns(model, shown.rows, list(drawable(model)))
    grid = plane.probabilities(model.theta)  # (classes, up, across)
    k, decisions = len(grid), rule.decide(grid.reshape(len(grid), -1).T)
    # A heatmap has one colour scale, so each class gets two bands of it: needing review, and automated.
    shades = [style.colour(c, opacity) for c in range(k) for opacity in (REVIEWED_OPACITY, AUTOMATED_OPACITY)]
    fill = _grid_settings(plane) | {
        "type": "heatmap",
        "z": (2 * decisions.predicted + ~decisions.needs_review).reshape(grid.shape[1:]).astype(np.uint8),
        "zmin": -0.5,
        "zmax": 2 * k - 0.5,
        "colorscale": [[(band + end) / (2 * k), shade] for band, shade in enumerate(shades) for end in (0, 1)],
    }
    if rule.cost_matrix is None:
        lines = _boundary_traces(plane, grid, {"color": style.INK, "width": 1.5})
    else:
        lines = _boundary_traces(plane, grid, {"color": style.MUTED, "width": 1.5, "dash": "dot"})
        savings = -np.tensordot(rule.cost_matrix / rule.cost_matrix.max(), grid, (0, 0))
        lines += _boundary_traces(plane, savings, {"color": style.INK, "width": 1.5})
    return style.figure([fill, *lines, *regions.points(plane, model.classes, shown.y)], **regions.frame(plane))


def cost_bars(result: Evaluation) -> Figure:
    """Return the cost of 1,000 rows under the rule, the argmax and the best constant guess.

    Without costs each mistake counts 1, and the rule is the argmax.
    """
    costs = result.costs or mean_costs(result, 1 - np.eye(len(result.classes)), result.class_shares)
    bars = {"The likeliest class": costs.argmax, f"Always {quoted(costs.constant_class, 20)}": costs.constant}
    if result.costs:
        bars = {"Least expected cost": costs.model} | bars
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": list(bars.values()),
        "y": list(range(len(bars))),
        "width": 0.55,
        "text": [amount(cost) for cost in bars.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": style.ACCENT, "opacity": [1, 0.35, 0.35][: len(bars)]},
        "hoverinfo": "skip",
    }
    title = "Cost for each 1,000 rows" if result.costs else "Mistakes in each 1,000 rows"
    yaxis = style.named_axis(list(bars), autorange="reversed", ticklabelstandoff=8, fixedrange=True)
    return style.figure([trace], xaxis=style.axis(title, fixedrange=True), yaxis=yaxis, margin={"r": 50})


def _grid_settings(plane: Plane) -> Figure:
    """Return the trace settings that align a heatmap or a contour with the plane's grid."""
    return {"x": plane.x.centres, "y": plane.y and plane.y.centres, "showscale": False, "hoverinfo": "skip"}


def _boundary_traces(plane: Plane, preferences: Floats, line: Figure) -> list[Figure]:
    """Return contour traces along which the argmax of `preferences` (classes, up, across) changes.

    Each is the zero contour of one class's margin over the rest. The last class's would repeat the others.
    """
    zero = {"start": 0, "end": 0, "size": 1, "coloring": "none"}
    contour = _grid_settings(plane) | {"type": "contour", "contours": zero, "line": line, "showlegend": False}
    margins = (
        preference - np.delete(preferences, c, axis=0).max(axis=0) for c, preference in enumerate(preferences[:-1])
    )
    return [contour | {"z": margin.astype(np.float32)} for margin in margins]
