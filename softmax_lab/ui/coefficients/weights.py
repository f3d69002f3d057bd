"""The part of the Coefficients page that shows the predictive model's weights."""

import streamlit as st

from softmax_lab.io import write
from softmax_lab.models.model import Model
from softmax_lab.models.weights import as_pictures, strongest, weights_table
from softmax_lab.reporting.weights import weight_bars, weight_grid, weight_pictures
from softmax_lab.ui.coefficients.state import CoefficientsState
from softmax_lab.ui.components import chart
from softmax_lab.ui.runtime import bind, download


def weights(model: Model) -> None:
    """Show a trained model's weights: as pictures if it reads one, or else the largest of them."""
    side, main = st.columns([1, 3], gap="medium")
    side.caption(
        f"These come from the model that makes predictions, fitted with λ = {model.l2:g} to its own features, "
        "usually rescaled. They are tuned to predict, not to estimate, so they have no standard errors or p-values."
    )
    classes, pictures = model.classes, as_pictures(model)
    if pictures is not None:
        side.caption("Ink counts for a class where blue, and against it where orange.")
        if model.shape == "strokes":
            side.caption("The model reads edges, so this is a sketch of the ink that has the edges it looks for.")
        with main:
            chart(weight_pictures(pictures, classes), "weights_chart", "Each class's weights as a picture", 400)
    else:
        name: str | None = classes[1]
        if len(classes) > 2:
            memory = bind(CoefficientsState, "weights_class", among=classes)
            name = side.selectbox("Weights of", classes, None, placeholder="All classes", **memory)
        label = None if name is None else classes.index(name)
        top = strongest(model, label)
        if len(top.features) < model.encoder.width:
            side.caption(f"These are the {len(top.features)} largest of {model.encoder.width:,} features.")
        side.caption("Each weight is measured from the classes' mean.")
        figure = weight_grid(top, classes, model.target) if label is None else weight_bars(top, classes, label)
        with main:
            chart(figure, "weights_chart", "The model's largest weights", max(90 + 22 * len(top.features), 200))
    with side:
        download("Download weights", "weights.csv", lambda: write(weights_table(model), "csv"))
