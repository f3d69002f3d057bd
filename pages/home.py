"""The front door: what Softmax Lab is, a model learning, and three ways in."""

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.learn import first_run
from softmax_lab.ui.runtime import uploader, uploads

st.html(WEB / "learn" / "home.css")
pages = st.session_state.pages
ways, picture = st.container(key="home").columns([5, 7], gap="large")

with ways:
    st.html(
        "<h1>Softmax regression, <span>in plain sight</span></h1>"
        "<p>The simplest model that sorts things into classes, and the last layer of most neural networks that do. "
        "Learn how it works, or put it to work.</p>"
    )
    with st.container(key="way_learn", gap=None):
        st.page_link(pages["course"], label="Learn it", icon=":material/school:")
        st.caption("One hands-on hour, from logits to handwriting.")
    with st.container(key="way_draw", gap=None):
        st.page_link(pages["draw"], label="Draw a digit", icon=":material/draw:")
        st.caption("See the model read it, and why it thinks so.")
    with st.container(key="way_data", gap=None):
        st.page_link(pages["data"], label="Use my data", icon=":material/table:")
        st.caption("From a CSV or a spreadsheet to a tested model.")
        uploader(
            "Your own table", "home_file", uploads.open_file, replaces=uploads.own_tables, label_visibility="collapsed"
        )

with picture:
    first_run.show()
    st.caption(
        "From random weights, it learns to tell three species of penguin by their bills. Deeper colour is a surer "
        "model. Point at a penguin to see its probabilities."
    )
