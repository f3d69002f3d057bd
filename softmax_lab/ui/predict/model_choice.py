"""Which model the Predict page uses: the one trained here, the server's, or one from a file."""

from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.models.storage import from_json, to_json
from softmax_lab.ui.controls import bound, uploader
from softmax_lab.ui.frame import shared_model
from softmax_lab.ui.results import computed, current_run
from softmax_lab.ui.runtime.downloads import download
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import workspace
from softmax_lab.wording import counted, percent, quoted

# Keys of the workspace: a model file that waits to be read; the last good one, as its name and model; the choice.
_WAITING, _OPENED, _CHOICE = "predict_model_file", "predict_model_opened", "predict_model"
_ORIGINS = {"shared": "Shared", "trained": "Trained here", "file": "From a file"}


@dataclass(frozen=True, eq=False)
class Chosen:
    model: Model
    trained_here: bool  # on the loaded table


def choose_model() -> Chosen:
    """The controls come before any training, so that another model can be chosen while one fails or takes long."""
    mine = workspace()
    choice, about = st.container(), st.container(gap="xxsmall")
    buttons = st.container(horizontal=True, gap="xsmall")
    save = buttons.empty()
    with buttons.popover("Open model", icon=":material/folder_open:"):
        file = uploader("A model file that Softmax Lab saved", _WAITING)
    if file:
        _open(file)

    name, opened = mine.kept.get(_OPENED, ("", None))
    saved = {"shared": shared_model(), "file": opened}
    origins = [origin for origin in _ORIGINS if origin == "trained" or saved[origin]]
    origin = mine.kept.get(_CHOICE, origins[0])
    if len(origins) > 1:
        tied = bound(_CHOICE, origin, lambda origin: mine.kept.update({_CHOICE: origin}))
        choice.segmented_control("Model", origins, format_func=_ORIGINS.__getitem__, required=True, **tied)
    with about:
        model = saved.get(origin) or current_run().model
        title, stem = {
            "shared": ("the model that this server shares", "shared"),
            "trained": (f"the model trained on {quoted(mine.table.name)}", mine.table.stem),
            "file": (f"the model in {quoted(name)}", PurePath(name).stem.removesuffix("-model")),
        }[origin]
        st.markdown(f"**Using {literal(title)}**")
        st.caption(literal(_about(model)))
    with save:
        download("Save model", f"{stem}-model.json", lambda: to_json(model))
    return Chosen(model, origin == "trained")


def _open(file: File) -> None:
    """A file replaces the open one only once it has been read, so a bad one loses nothing."""
    kept = workspace().kept
    try:
        model = computed("model file", file.digest, lambda _: from_json(file.data), "Opening", size=len(file.data))
    except InputError as error:
        st.error(literal(f"{file.name} was not opened. {error}"))
    else:
        kept |= {_OPENED: (file.name, model), _CHOICE: "file"}
    del kept[_WAITING]


def _about(model: Model) -> str:
    said = f"It predicts {quoted(model.target)} and learned from {counted(model.rows, 'row')}."
    if model.estimate:
        said += f" It was {percent(model.estimate.accuracy)} right on {model.estimate.method}."
    return said + " Its probabilities take all classes to be equally common." * model.balanced
