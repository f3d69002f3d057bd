"""Section 9: the run as code to take away, in NumPy, scikit-learn and PyTorch."""

from urllib.parse import parse_qsl

import streamlit as st

from softmax_lab.teaching.formulas.code_listings import LISTINGS, PUBLISHED_ACCURACY, script, ten_iterations_listing
from softmax_lab.teaching.formulas.notebook import (
    NOTEBOOK_FILE,
    REMARKS,
    expected_numbers,
    holds_split,
    notebook,
)
from softmax_lab.teaching.formulas.reproduction import SPLIT_FILE, PrintedNumbers, Reproduction, split_file
from softmax_lab.teaching.formulas.showcases import CLASSIC_BLOBS
from softmax_lab.training.run import Run
from softmax_lab.ui import links
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.prose import teach
from softmax_lab.ui.explain.showcase import offer_showcase
from softmax_lab.ui.explain.state import control, shared
from softmax_lab.ui.explain.tables import cell, column_head, row_head
from softmax_lab.ui.learn.state import presenting
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import download, tab
from softmax_lab.ui.text import answer
from softmax_lab.wording import counted


def show() -> None:
    """Show the listings for the tab's run, with what they print and the files to run them with."""
    run = current_run()
    reproduction = shared("code", lambda progress: Reproduction.of(run, progress), "Measuring the run")
    answer("The same run, in code that you can take away.", f"Its training loss is {reproduction.at_end.loss:.4f}.")
    with st.container(key="explain_listing"):
        with st.container(key="explain_side", gap="small"):
            library = st.segmented_control(
                "Library", list(LISTINGS), required=True, label_visibility="collapsed", **control("library")
            )
            teach(library, REMARKS[library])
            _show_numbers(reproduction, library)
            if not presenting():
                _show_downloads(run, reproduction)
            offer_showcase()
        with st.container(key="explain_code"):
            st.code(script(reproduction.settings, LISTINGS[library](reproduction.settings)))
            if library == "scikit-learn":
                _show_classic_comparison(reproduction)


def _show_numbers(reproduction: Reproduction, library: str) -> None:
    """Show the app's losses and accuracy beside those that the library's listing should print."""
    expected = expected_numbers(reproduction, library)
    rows = [_table_row("The app's run", reproduction.at_end)]
    remark = ""
    if expected is None:
        remark = "This code seeks the minimum of J, which the app has not found, so its numbers will differ."
    elif expected is not reproduction.at_end:
        remark = (
            f"Your run stopped after {counted(reproduction.settings.steps, 'step')}. This code goes to the minimum."
        )
    elif reproduction.settings.given_weights:
        remark = "These libraries have no grouped lasso, so the code takes the app's weights and repeats the rest."
    elif library == "scikit-learn" or reproduction.settings.descent is None:
        remark = "Solvers stop at slightly different places near the minimum, so the last digits may differ."
    if expected is not None:
        rows.append(_table_row("This code should print", expected))
    heads = [column_head("L", "loss"), column_head("J", "loss"), column_head("test accuracy")]
    tables.show(tables.table("", heads, rows), remarks=[remark])


def _table_row(name: str, numbers: PrintedNumbers) -> list[str]:
    """Return a named table row of L, J and the test accuracy."""
    losses = (cell(f"{value:.4f}", "loss") for value in (numbers.loss, numbers.penalised_loss))
    return [row_head(name), *losses, cell(f"{numbers.test_accuracy:.4f}")]


def _show_downloads(run: Run, reproduction: Reproduction) -> None:
    """Show the buttons that download the notebook and the split."""
    with st.container(horizontal=True, gap="xsmall"):
        download("Notebook", NOTEBOOK_FILE, lambda: notebook(run, reproduction), type="primary")
        download(SPLIT_FILE, SPLIT_FILE, lambda: split_file(run))
    needs = "has your data inside it" if holds_split(reproduction) else f"needs {SPLIT_FILE} beside it"
    tables.note(
        f"The code reads {SPLIT_FILE}: your training and test sets, as the model saw them.",
        f"The notebook runs all three listings, and {needs}.",
    )


def _show_classic_comparison(reproduction: Reproduction) -> None:
    """Show the published scores on the four blobs, and the code that stops after ten iterations."""
    descent, hurried = PUBLISHED_ACCURACY["gradient descent"], PUBLISHED_ACCURACY["ten iterations"]
    is_classic = links.to_link(tab().source) == dict(parse_qsl(CLASSIC_BLOBS))
    yours = f" This is that run, and from its random start it gets {reproduction.at_end.test_accuracy:.4f}."
    teach(
        "The classic comparison",
        f"A well-known exercise on four blobs publishes a test accuracy of {descent} for gradient descent written by "
        f"hand, and {hurried} for scikit-learn stopped after ten iterations.{yours if is_classic else ''}",
        "The lower figure measures the early stop and not the library. Where ten iterations reach depends on the "
        "solver and its version, and left to finish, scikit-learn does as well. Add these lines to try it.",
    )
    st.code(ten_iterations_listing())
