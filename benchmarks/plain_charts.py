"""The peer for benchmarks.sliders: the app, with the replay's three figures drawn by plain st.plotly_chart."""

import json

import numpy as np
import streamlit as st

from softmax_lab.cli import main
from softmax_lab.exploration.plane import Floats, Plane
from softmax_lab.reporting import style
from softmax_lab.reporting.replay import replay_data
from softmax_lab.teaching.scene import stage, whole_view
from softmax_lab.training.history import History
from softmax_lab.training.run import Run
from softmax_lab.ui.train import planes
from softmax_lab.ui.train.layout import Places

THEME = {style.INK: "#1d2433", style.MUTED: "#737880", style.PAPER: "#ffffff"}


def replay(run: Run, history: History, places: Places) -> None:
    scene = stage(run, whole_view(run.model))
    figures = replay_data(run.model, history, scene)
    left, right = places.picture.columns([11, 8])
    with left:
        _show(figures["map"], 444, _regions(scene.plane, run.model.theta))
    with right:
        _show(figures["losses"], 235)
        _show(figures["weights"], 185)


def _regions(plane: Plane, theta: Floats) -> style.Figure:
    """Plotly's own way to shade regions is a heatmap. Each class has a band of the scale, from unsure to sure."""
    assert plane.y is not None
    chances, k = plane.probabilities(theta), len(theta)
    bands = [[(c + sure) / k, style.colour(c, 0.05 + 0.35 * sure)] for c in range(k) for sure in (0, 1)]
    z = (chances.argmax(axis=0) + 0.999 * chances.max(axis=0)).astype(np.float32)
    place = {"x": plane.x.centres, "y": plane.y.centres, "zmin": 0, "zmax": k}
    return {"type": "heatmap", "z": z, "colorscale": bands, "showscale": False, **place}


def _show(figure: str, height: int, *under: style.Figure) -> None:
    for name, colour in THEME.items():
        figure = figure.replace(name, colour)
    parts = json.loads(figure)
    st.plotly_chart(style.figure([*under, *parts["data"]], **parts["layout"]), height=height)


if __name__ == "__main__":
    planes.replay = replay
    main()
