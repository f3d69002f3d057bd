"""Scoring a pandas DataFrame."""

import warnings

import pandas as pd

from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.prediction.scored import check_threshold
from softmax_lab.prediction.scored import score as score_table
from softmax_lab.tables import Table
from softmax_lab.tables.arrays import strings, to_arrow


def score(model: Model, frame: pd.DataFrame, review_below: float = 0.0) -> pd.DataFrame:
    """A copy of the frame with the scored file's columns added. Its own columns and its index stay as they are.

    Rows whose top probability is less than `review_below` are marked in their notes. Drift, and anything that had to
    be assumed, comes as a warning. A frame that can't be scored raises InputError.
    """
    check_threshold(review_below)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The rows must be a DataFrame, not a {type(frame).__name__}. One row is frame.iloc[[0]].")
    scored = score_table(model, Table.from_frame(frame))
    for message in scored.messages:
        warnings.warn(message, stacklevel=2)
    marked = scored.marked_notes(review_below)
    classes, noted = strings(model.classes).take(to_arrow(scored.predicted)), marked.values.take(to_arrow(marked.codes))
    prediction, reasons, notes = (pd.array(texts, dtype="str") for texts in (classes, scored.reasons.values, noted))
    added = dict(zip(scored.added_names, [prediction, *scored.probabilities.T, reasons, notes], strict=True))
    return pd.concat([frame, pd.DataFrame(added, frame.index)], axis=1)
