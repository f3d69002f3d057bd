"""The Train page's views of a run, each with its options and its caption. Only the open one is worked out."""

from collections.abc import Callable

import streamlit as st

from softmax_lab.examples import FIRST_EXAMPLE
from softmax_lab.reporting import probabilities
from softmax_lab.reporting.race import race_chart
from softmax_lab.reporting.regions import regions
from softmax_lab.teaching import captions
from softmax_lab.teaching.loss_surface import most_moved_weights, weight_name
from softmax_lab.teaching.scene import Scene, all_columns_if_drawable
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.learn.state import presenting
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import bind, bound, current, tab
from softmax_lab.ui.sources import example
from softmax_lab.ui.train import automatic, pictures
from softmax_lab.ui.train.layout import Places, caption, switch
from softmax_lab.ui.train.state import TrainAxes, TrainState
from softmax_lab.wording import plain_number

HOLLOW = "Hollow points are the test set."


def choose() -> Callable[[Run, Places], None]:
    """Show the switch between the views, and return the function that shows the open one."""
    views = {
        "replay": ("Replay", _show_replay),
        "maps": ("Probabilities", _show_probabilities),
        "loss": ("Loss surface", _show_loss_surface),
        "race": ("Race", _show_race),
        **({} if tab().spec.manual else automatic.views()),
    }
    state = current(TrainState)
    shown = "maps" if state.view == "surfaces" else state.view if state.view in views else "replay"
    titles = {name: title for name, (title, _) in views.items()}
    memory = bound("view", shown, lambda view: setattr(state, "view", view))
    switch("View", titles, label_visibility="collapsed", width="content", **memory)
    return views[shown][1]


def _show_replay(run: Run, places: Places) -> None:
    """Show the Replay view: the decision regions, the losses and the weights at each step of training."""
    scene = _choose_scene(run, places)
    with places.progress:
        history = pictures.current_history(run)
    first_run = tab().key == FIRST_EXAMPLE and run.spec == example(FIRST_EXAMPLE).spec
    with places.picture:
        pictures.replay(run, history, scene, weights=not presenting(), playback="play" if first_run else "last step")
    shade = "Deeper colour is a surer model."
    caption(scene.caption, shade, HOLLOW, captions.about_replay(run, history), captions.about_refit(run))


def _show_probabilities(run: Run, places: Places) -> None:
    """Show the Probabilities view: each class's probability over the plane, as maps or as 3-D surfaces."""
    model, state = run.holdout.model, current(TrainState)
    labels = range(-1, len(model.classes))
    with places.options:
        memory = bound(
            "deep", state.view == "surfaces", lambda on: setattr(state, "view", "surfaces" if on else "maps")
        )
        deep = st.toggle("3-D", **memory)
        number = st.selectbox(
            "Class",
            labels,
            format_func=lambda label: "All classes" if label < 0 else model.classes[label],
            width=190,
            **bind(TrainAxes, "shown", among=labels),
        )
    scene, label = _choose_scene(run, places), None if number < 0 else number
    if scene.plane.y is None:
        figure = regions(scene.plane, model.theta, model.classes, scene.y, scene.in_test_set)
        about = ["With one column, each surface is a curve."]
    elif deep:
        figure = probabilities.surfaces(scene, model.theta, model.classes, label)
        about = ["At every spot, the classes' heights add up to 100%. Drag to turn the picture."]
        if label is not None:
            about.append("The class's rows lie at 100%, and the others at 0%.")
    elif label is None:
        figure = probabilities.maps(scene, model.theta, model.classes)
        about = ["Each map runs from clear at 0% to full colour at 100%, and has its own class's rows as dots."]
    else:
        figure, about = probabilities.one_map(scene, model.theta, model.classes, label), [HOLLOW]
    if scene.plane.y and label is None and len(model.classes) > probabilities.MOST_TOGETHER:
        about.append(f"These are the first {probabilities.MOST_TOGETHER} classes; choose any other by name.")
    with places.picture:
        chart(figure, "probability_surfaces" if deep else "probability_maps", "Each class's probability", None)
    caption(*about, scene.caption, captions.about_refit(run))


def _choose_scene(run: Run, places: Places) -> Scene:
    """Show the choice of the plane, if there is one to make, and return the scene on it."""
    columns = all_columns_if_drawable(run.holdout.model)
    if not columns:
        with places.progress:
            ranked, usual = pictures.ranked_columns(run), pictures.default_columns(run)
        with places.options:
            columns = _choose_columns(run, ranked, "columns" if usual else "projection") if ranked else ()
    with places.progress:
        return pictures.current_scene(run, columns)


def _choose_columns(run: Run, ranked: list[str], usual_plane: str) -> tuple[str, ...]:
    """Show the choice of plane and axes. Return the one or two columns to draw over, or () for a projection."""
    names = run.table.names
    planes = {"columns": "Two columns" if len(ranked) > 1 else "One column", "projection": "Projection"}
    if (
        switch("Draw over", planes, label_visibility="collapsed", **bind(TrainAxes, "plane", default=usual_plane))
        != "columns"
    ):
        return ()
    index_of = {name: index for index, name in enumerate(names)}
    free, chosen = [index_of[name] for name in ranked], []
    for axis in ("across", "up")[: len(ranked)]:
        memory = bind(TrainAxes, axis, default=free[0], among=free)
        index = st.selectbox(axis.title(), sorted(free), format_func=names.__getitem__, width=230, **memory)
        free.remove(index)
        chosen.append(names[index])
    return tuple(chosen)


def _show_loss_surface(run: Run, places: Places) -> None:
    """Show the Loss surface view, sliced along the path's principal directions or along two chosen weights."""
    with places.options:
        slices = {"directions": "The path's main directions", "weights": "Two weights"}
        weights = (
            _choose_weights(run) if switch("Slice along", slices, **bind(TrainState, "slice")) == "weights" else None
        )
    with places.progress:
        surface = pictures.current_surface(run, weights)
    with places.picture:
        pictures.loss_surface(surface)
    caption(captions.about_loss_surface(surface, weights is not None), captions.about_refit(run))


def _choose_weights(run: Run) -> tuple[int, int]:
    """Show two menus of weights, and return the chosen ones as indices in the flattened Θ."""
    offered = most_moved_weights(run.holdout)

    def one(axis: str, free: list[int]) -> int:
        names = {weight: weight_name(run.holdout.model, weight) for weight in sorted(free)}
        memory = bind(TrainAxes, f"weight_{axis}", default=free[0], among=free)
        return st.selectbox(axis.title(), names, format_func=names.__getitem__, width=280, **memory)

    across = one("across", offered)
    return across, one("up", [weight for weight in offered if weight != across])


def _show_race(run: Run, places: Places) -> None:
    """Show the Race view: each optimiser's loss against epochs and time, and a table of where they ended."""
    rate = run.spec.options["rate"]
    with places.options:
        heights = {"loss": "The penalised loss J", "gap": "Its distance from the minimum"}
        gaps = switch("Show", heights, **bind(TrainState, "race")) == "gap"
        if not run.spec.descends:  # apart from the spec, whose change would train the model again
            memory = bind(TrainState, "race_rate")
            rate = st.select_slider(
                "Learning rate α", OPTION_CHOICES["rate"], format_func=plain_number, width=400, **memory
            )
    with places.progress:
        race = pictures.current_race(run, rate)
    with places.picture:
        chart(race_chart(race, gaps), "race_chart", "Each optimiser's loss against epochs and seconds", None)
    caption(captions.about_race(race, rate, run.spec.options["batch_size"]))
    if not presenting():
        st.table(captions.standings(race), border="horizontal", hide_index=True)
