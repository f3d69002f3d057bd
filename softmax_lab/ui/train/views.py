"""The pictures of a run, of which only the open one is worked out."""

import streamlit as st

from softmax_lab.reporting import landscape as ground
from softmax_lab.reporting.race import race_chart
from softmax_lab.reporting.validation import validation
from softmax_lab.teaching import sentences
from softmax_lab.teaching.landscape import Weight, movers, survey, weight_name
from softmax_lab.teaching.race import race
from softmax_lab.training.history import History
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import (
    bind,
    derived,
    tab,
)
from softmax_lab.ui.train import planes
from softmax_lab.ui.train.layout import HEIGHT, Places, caption, switch
from softmax_lab.ui.train.state import Axes, TrainState

TITLES = {"replay": "Replay", "maps": "Maps", "surfaces": "3-D", "loss": "Loss surface", "race": "Race"}


def choose() -> str:
    titles = TITLES | ({} if tab().spec.manual else {"validation": "Validation"})
    return switch("View", titles, "view", label_visibility="collapsed", width="content")


def show(view: str, run: Run, history: History, places: Places) -> None:
    if view == "replay":
        planes.replay(run, history, places)
    elif view in ("maps", "surfaces"):
        planes.probabilities(run, places, deep=view == "surfaces")
    else:
        {"loss": _loss, "race": _race, "validation": _validation}[view](run, places)


def _loss(run: Run, places: Places) -> None:
    progress, picture, options = places
    with options:
        slices = {"directions": "The path's main directions", "weights": "Two weights"}
        weights = _two_weights(run) if switch("Slice along", slices, "slice") == "weights" else None
    with progress:
        landscape = derived("landscape", weights, lambda told: survey(run.holdout, weights, told), "Mapping the loss")
    left, right = picture.columns(2)
    with left:
        chart(ground.surface(landscape), "loss_surface", "The loss surface and the optimiser's path", HEIGHT)
    with right:
        chart(ground.contours(landscape), "loss_contours", "Contours of the loss and the projected path", HEIGHT)
    caption(sentences.about_landscape(landscape, weights is not None), sentences.about_fit(run))


def _two_weights(run: Run) -> tuple[Weight, Weight]:
    offered = movers(run.holdout)

    def one(label: str, free: list[Weight]) -> Weight:
        names = {weight: weight_name(run.holdout.model, weight) for weight in sorted(free)}
        memory = bind(Axes, f"weight_{label.lower()}", default=free[0], among=free)
        return st.selectbox(label, names, format_func=names.__getitem__, width=290, **memory)

    across = one("Across", offered)
    return across, one("Up", [weight for weight in offered if weight != across])


def _race(run: Run, places: Places) -> None:
    progress, picture, options = places
    rate = run.spec.options["rate"]
    with options:
        gaps = switch("Show", {"loss": "The loss J", "gap": "Its distance from the optimum"}, "race") == "gap"
        if not run.spec.descends:  # apart from the spec, whose change would train the model again
            memory = bind(TrainState, "race_rate")
            rate = st.select_slider(
                "Rate of the descents", OPTION_CHOICES["rate"], format_func=sentences.plain_number, width=420, **memory
            )
    with progress:
        result = derived("race", rate, lambda told: race(run.holdout, rate, told), "Racing")
    with picture:
        chart(race_chart(result, gaps), "race_chart", "Each optimiser's loss against passes and seconds", HEIGHT)
    caption(sentences.about_race(result, rate, run.spec.options["batch_size"]))
    st.table(sentences.standings(result), border="horizontal", hide_index=True)


def _validation(run: Run, places: Places) -> None:
    if not run.choice.curves:
        st.info("Nothing was validated: the features and λ are fixed, or the rows are too few to compare them.")
        return
    names = [name.capitalize() for name in sentences.shape_names(run, [curve.shape for curve in run.choice.curves])]
    about = "The validation loss of each shape of features along λ"
    with places.picture:
        chart(validation(run.choice, names), "validation", about, HEIGHT)
    caption(sentences.about_choice(run))
