"""A Jupyter notebook that repeats a run in NumPy, scikit-learn and PyTorch."""

import base64
import json
from typing import Any

from softmax_lab.teaching.formulas.code_listings import LISTINGS, OPEN_SPLIT, read_split, ten_iterations_listing
from softmax_lab.teaching.formulas.reproduction import SPLIT_FILE, PrintedNumbers, Reproduction, split_file
from softmax_lab.training.run import Run

NOTEBOOK_FILE = "softmax-regression.ipynb"
MOST_EMBEDDED_NUMBERS = 5_000_000  # a larger split would make the notebook too slow to open, so it stays a file

REMARKS = {
    "NumPy": "The whole method, written out. The functions are those that the app's fast code is tested against.",
    "scikit-learn": "`LogisticRegression` is softmax regression. It states the penalty as `C`, which is 1/(λm) for "
    "m training rows, or 2/(λm) with two classes. So a larger `C` is a weaker penalty.",
    "PyTorch": "Softmax regression is a network of one linear layer. `CrossEntropyLoss` takes the logits and applies "
    "softmax itself, so don't put a softmax layer before it.",
}


def holds_split(reproduction: Reproduction) -> bool:
    """Return whether the notebook carries the split inside it, and so needs no other file."""
    return reproduction.split_size <= MOST_EMBEDDED_NUMBERS


def expected_numbers(reproduction: Reproduction, library: str) -> PrintedNumbers | None:
    """Return what a library's listing should print, or None if it seeks a minimum that the app did not find."""
    takes_the_same_steps = reproduction.settings.descent is not None and library != "scikit-learn"
    return reproduction.at_end if takes_the_same_steps else reproduction.at_minimum


def printed(numbers: PrintedNumbers) -> str:
    """Return the line that a listing prints for these numbers."""
    return f"L = {numbers.loss:.4f}   J = {numbers.penalised_loss:.4f}   test accuracy = {numbers.test_accuracy:.4f}"


def notebook(run: Run, reproduction: Reproduction) -> bytes:
    """Return the .ipynb file. The user's class and feature names are only data in the split, never code or Markdown."""
    settings = reproduction.settings
    opening = _code_cell(OPEN_SPLIT)
    where = f"Put `{SPLIT_FILE}`, from the same page, in this notebook's folder."
    if holds_split(reproduction):
        packed = base64.b64encode(split_file(run)).decode()
        source = f'import base64, io\nimport numpy as np\n\nsplit = np.load(io.BytesIO(base64.b64decode("{packed}")))'
        opening = _code_cell(source) | {"metadata": {"jupyter": {"source_hidden": True}}}
        where = "The next cell holds them, so share this notebook only with those who may see the data."
    cells = [
        _markdown_cell(
            "# Softmax regression\n\nThis repeats a run of Softmax Lab on the same training and test sets. "
            f"{where}\n\nL is the loss of the training set, and J is L plus the penalty. The app got:\n\n"
            f"    {printed(reproduction.at_end)}"
        ),
        opening,
        _code_cell(read_split(settings)),
    ]
    for library, listing in LISTINGS.items():
        remark, numbers = f"## {library}\n\n{REMARKS[library]}", expected_numbers(reproduction, library)
        if numbers is not reproduction.at_end:
            remark += " This goes on towards the minimum of J, which the app's run did not reach."
        cells += [_markdown_cell(remark), _code_cell(listing(settings))]
        if library == "scikit-learn":
            cells += [
                _markdown_cell("A classic comparison stops it after ten iterations."),
                _code_cell(ten_iterations_listing()),
            ]
    document = {
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, ensure_ascii=False, indent=1).encode()


def _markdown_cell(source: str) -> dict[str, Any]:
    """Return a Markdown cell in nbformat 4."""
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code_cell(source: str) -> dict[str, Any]:
    """Return a code cell in nbformat 4 that has not been run."""
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}
