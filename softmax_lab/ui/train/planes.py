"""The views over a plane: the replay, and the probabilities as maps and surfaces."""

import streamlit as st

from softmax_lab.reporting import surfaces
from softmax_lab.reporting.regions import regions
from softmax_lab.reporting.replay import replay_data
from softmax_lab.teaching import sentences
from softmax_lab.teaching.scene import Scene, by_weight, stage, whole_view
from softmax_lab.training.history import History
from softmax_lab.training.run import Run
from softmax_lab.ui.components import WEB, chart, component
from softmax_lab.ui.runtime import (
    bind,
    derived,
)
from softmax_lab.ui.train.layout import HEIGHT, Places, caption, switch
from softmax_lab.ui.train.state import Axes

REPLAY = (WEB / "replay.html").read_text("utf-8")
HOLLOW = "Hollow points are held out."


def replay(run: Run, history: History, places: Places) -> None:
    progress, picture, options = places
    with options:
        columns = _columns(run)
    with progress:
        scene = _scene(run, columns)
    with picture:
        component("replay", REPLAY, plots=True)(key="replay", data=replay_data(run.holdout.model, history, scene))
    shade = "Deeper colour is a surer model."
    caption(scene.about, shade, HOLLOW, sentences.about_replay(run, history), sentences.about_fit(run))


def probabilities(run: Run, places: Places, deep: bool) -> None:
    model = run.holdout.model
    progress, picture, options = places
    with options:
        number = st.selectbox(
            "Class",
            range(-1, len(model.classes)),
            format_func=lambda label: "All classes" if label < 0 else model.classes[label],
            width=210,
            **bind(Axes, "shown", default=-1, among=range(len(model.classes))),
        )
        columns = _columns(run)
    with progress:
        scene = _scene(run, columns)
    label, most = None if number < 0 else number, surfaces.MOST_TOGETHER
    about = f"These are the first {most} classes; choose any other by name." * (len(model.classes) > most)
    if scene.plane.y is None:
        figure = regions(scene.plane, model.theta, model.classes, scene.y, scene.held)
        about = "With one column, each surface is a curve."
    elif deep:
        figure = surfaces.surfaces(scene, model.theta, model.classes, label)
        about = "The class's rows lie at 100%, and the others at 0%." if label is not None else about
        about += " At every spot, the classes' heights add up to 100%. Drag to turn the picture."
    elif label is None:
        figure = surfaces.maps(scene, model.theta, model.classes)
        about += " Each map runs from clear at 0% to full colour at 100%, and has its own class's rows as dots."
    else:
        figure = surfaces.one_map(scene, model.theta, model.classes, label)
        about = HOLLOW
    with picture:
        chart(figure, "probability_surfaces" if deep else "probability_maps", "Each class's probability", HEIGHT)
    caption(about, scene.about, sentences.about_fit(run))


def _scene(run: Run, columns: tuple[str, ...]) -> Scene:
    return derived("scene", columns, lambda _: stage(run, columns), "Drawing")


def _columns(run: Run) -> tuple[str, ...]:
    """The columns to draw over, or none for a projection."""
    model, names = run.holdout.model, run.table.names
    if whole := whole_view(model):
        return whole
    ranked = [names.index(name) for name in derived("ranking", None, lambda _: by_weight(run), "Drawing")]
    labels = {"projection": "Projection", "columns": "Two columns" if len(ranked) > 1 else "One column"}
    if not ranked or switch("Draw over", labels, "plane") == "projection":
        return ()
    chosen: list[int] = []
    for key in ("across", "up")[: len(ranked)]:
        free = [number for number in ranked if number not in chosen]
        memory = bind(Axes, key, default=free[0], among=free)
        chosen.append(st.selectbox(key.title(), sorted(free), format_func=names.__getitem__, width=240, **memory))
    return tuple(names[number] for number in chosen)
