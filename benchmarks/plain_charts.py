"""The peer for benchmarks.sliders: the Train page's run and its three figures, through plain st.plotly_chart."""

import json
from dataclasses import replace

import numpy as np
import streamlit as st

from softmax_lab.figures import style
from softmax_lab.figures.replay import replay_data
from softmax_lab.models.learning.history import measure
from softmax_lab.models.learning.scene import stage
from softmax_lab.models.training import train
from softmax_lab.ui.links import RECIPE_CHOICES
from softmax_lab.ui.sources import Generator, generated

THEME = {style.INK: "#1d2433", style.MUTED: "#737880", style.PAPER: "#ffffff"}


def show(figure: str, height: int, under: list[style.Figure]) -> None:
    for name, colour in THEME.items():
        figure = figure.replace(name, colour)
    parts = json.loads(figure)
    st.plotly_chart(style.figure([*under, *parts["data"]], **parts["layout"]), height=height)


st.set_page_config(layout="wide")
side, left, right = st.columns([5, 11, 8])
source = generated(Generator())
rate = side.select_slider("Learning rate", RECIPE_CHOICES["rate"], source.recipe.rate)
run = train(source.table, replace(source.recipe, rate=rate))
scene = stage(run, ("x1", "x2"))
figures = replay_data(run.model, measure(run.trial), scene)

# Plotly's own way to shade regions is a heatmap: each class has a band of the scale, from unsure to sure.
chances = scene.plane.probabilities(run.model.theta)
k = len(chances)
bands = [[(c + sure) / k, style.colour(c, 0.05 + 0.35 * sure)] for c in range(k) for sure in (0, 1)]
z = (chances.argmax(axis=0) + 0.999 * chances.max(axis=0)).astype(np.float32)
assert scene.plane.y is not None
place = {"x": scene.plane.x.centres, "y": scene.plane.y.centres, "zmin": 0, "zmax": k}
with left:
    show(figures["map"], 444, [{"type": "heatmap", "z": z, "colorscale": bands, "showscale": False, **place}])
with right:
    show(figures["losses"], 235, [])
    show(figures["weights"], 185, [])
