"""Figures for a table's overview: a scatter plot of two columns, or a mosaic of its images."""

from collections.abc import Sequence

import numpy as np

from softmax_lab.exploration.overview import Gallery, Points
from softmax_lab.reporting import style


def scatter(points: Points, classes: Sequence[str]) -> style.Figure:
    """Return a scatter plot of the points, with a colour and a marker for each class."""
    size = 8 if len(points.y) < 500 else 5.5
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": style.text(name),
            "x": points.xy[points.y == index, 0],
            "y": points.xy[points.y == index, 1],
            "marker": {"color": style.colour(index, 0.75), "symbol": style.marker(index), "size": size},
        }
        for index, name in enumerate(classes)
    ]
    across, up = (style.axis(name, zeroline=False) for name in points.names)
    return style.figure(traces, xaxis=across, yaxis=up, showlegend=len(classes) <= 10, uirevision=str(points.names))


def mosaic(gallery: Gallery) -> style.Figure:
    """Return the gallery as a heatmap. Strokes on a blank background use the theme's ink; other images stay grey."""
    strokes = np.nanmedian(gallery.mosaic) < 0.1
    scale = [[0, "rgba(140,150,170,0.1)"], [1, style.INK]] if strokes else [[0, "#000"], [1, "#fff"]]
    pictures = {"type": "heatmap", "z": gallery.mosaic, "colorscale": scale, "showscale": False, "hoverinfo": "skip"}
    middles = (np.arange(len(gallery.headings)) + 0.42) * gallery.step
    return style.figure(
        [pictures],
        xaxis=style.named_axis(
            gallery.headings, tickvals=middles.tolist(), side="top", constrain="domain", fixedrange=True
        ),
        yaxis={
            "visible": False,
            "autorange": "reversed",
            "scaleanchor": "x",
            "constrain": "domain",
            "fixedrange": True,
        },
    )
