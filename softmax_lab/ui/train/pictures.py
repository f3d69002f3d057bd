"""A run's pictures, and the slow work behind them. The Train page, the course and the Home page all show these."""

from typing import Any

import numpy as np
import streamlit as st

from softmax_lab.reporting import loss_surface as figures
from softmax_lab.reporting.replay import loss_curves, readouts, regions_panel, weights_panel
from softmax_lab.reporting.style import to_json
from softmax_lab.schema import Kind
from softmax_lab.teaching import loss_surface as surfaces
from softmax_lab.teaching.course.lesson import Playback
from softmax_lab.teaching.loss_surface import LossSurface
from softmax_lab.teaching.race import Race, race
from softmax_lab.teaching.scene import Scene, all_columns_if_drawable, build_scene, columns_by_influence
from softmax_lab.training.history import History, measure
from softmax_lab.training.run import Run
from softmax_lab.ui.components import WEB, chart, component
from softmax_lab.ui.runtime import current, derived
from softmax_lab.ui.train.state import LossMemory

REPLAY = (WEB / "replay.html").read_text("utf-8")


def current_history(run: Run) -> History:
    """Return the learning curves of the tab's run."""
    return derived("history", None, lambda _: measure(run.holdout), "Measuring each step")


def current_scene(run: Run, columns: tuple[str, ...]) -> Scene:
    """Return the tab's run on the plane of these columns, or on a projection if there are none."""
    return derived("scene", columns, lambda _: build_scene(run, columns), "Drawing")


def current_surface(run: Run, weights: tuple[int, int] | None) -> LossSurface:
    """Return the loss surface of the tab's run over two weights, or over its path's main directions."""
    return derived(
        "surface", weights, lambda told: surfaces.loss_surface(run.holdout, weights, told), "Mapping the loss"
    )


def current_race(run: Run, rate: float) -> Race:
    """Return the optimisers' race on the tab's run, with this learning rate for the descents."""
    return derived("race", rate, lambda progress: race(run.holdout, rate, progress), "Racing")


def ranked_columns(run: Run) -> list[str]:
    """Return the columns of the tab's run that can be an axis: numbers first, and the most influential first."""
    ranked = derived("ranking", None, lambda _: columns_by_influence(run), "Drawing")
    return sorted(ranked, key=lambda name: run.dataset.kinds[name] is not Kind.NUMBER)


def default_columns(run: Run) -> tuple[str, ...]:
    """Return the columns to draw over until others are chosen, or () if a projection suits the model better."""
    if whole := all_columns_if_drawable(run.holdout.model):
        return whole
    first = ranked_columns(run)[:2]
    return tuple(first) if len(first) == 2 and Kind.TEXT not in run.dataset.kinds.values() else ()


def replay(
    run: Run,
    history: History,
    scene: Scene | None,
    *,
    losses: bool = True,
    weights: bool = True,
    penalised: bool = True,
    playback: Playback = "last step",
) -> None:
    """Show a run step by step: its decision regions if there is a scene, its `losses` and its `weights`.

    The losses include J if `penalised`, and the curve of the tab's previous run on the same table.
    """
    model = run.holdout.model
    by_rows = run.spec.fit.optimiser in ("mini-batch", "stochastic")
    steps = {"numbers": history.steps.tolist(), "readouts": readouts(history, penalised, epochs=by_rows)}
    data: dict[str, Any] = {"steps": to_json(steps), "playback": playback}
    if scene:
        data["map"] = regions_panel(model, history, scene)
    if losses:
        curve = np.array([history.steps, history.training_losses])
        previous = current(LossMemory).remember((run.table.digest, run.spec.target), run.spec, curve)
        veil_opacity = 1.0 if playback == "first step" else 0.8  # hide the later steps until they are played
        data["losses"] = {"figure": to_json(loss_curves(history, penalised, previous, veil_opacity))}
    if weights:
        data |= {"weights": weights_panel(model, history), "templates": bool(run.dataset.pixels)}
    component("replay", REPLAY, plots=True)(key="replay", data=data)


def loss_surface(surface: LossSurface, plain: bool = False) -> None:
    """Show a loss surface in 3-D, beside its contours. A `plain` one has no legend, and calls J the loss."""
    left, right = st.container(key="picture_pair").columns(2)
    with left:
        chart(figures.surface(surface, plain), "loss_surface", "The loss surface and the optimiser's path", None)
    with right:
        chart(
            figures.contours(surface, plain),
            "loss_contours",
            "Contours of the loss and the projected path",
            None,
        )
