"""Scoring a model on a test table of its own, in place of rows held out from the training table."""

from dataclasses import replace

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.schema import BLANK, UNSEEN, labels, match
from softmax_lab.tables import Table
from softmax_lab.training.dataset import POOLED, Dataset, read_weights
from softmax_lab.wording import counted, on_lines, quoted, some


def labelled_test_rows(table: Table, training: Dataset, model: Model) -> Dataset:
    """Return a table's labelled rows, read as the model reads them and with its classes, counts and weights.

    Rows without a label, or of a class that the model can't predict, are left out, and the notices say which.
    """
    spec = training.spec
    for name in filter(None, [spec.target, spec.weights, training.frequency_column]):
        if table.find(name) is None:
            raise InputError(f"The test table has no column {quoted(name)}. Its columns are {some(table.names, 10)}.")
    rows = model.parse(table)
    known = labels(training.table, spec.target).classes
    found = np.where(table.trusted, match(rows.column(spec.target), known), BLANK)
    y = np.full(len(table), UNSEEN, np.intp)
    for number, name in enumerate(known):
        if name in model.classes or POOLED in model.classes:
            y[found == number] = model.classes.index(name if name in model.classes else POOLED)
    if not (y >= 0).any():
        raise InputError(f"No row of the test table has one of the model's classes, {some(model.classes)}.")

    notices = rows.notices()
    if len(blank := table.lines[found == BLANK]):
        notices.append(f"The score leaves out {counted(len(blank), 'test row')} with no label ({on_lines(blank)}).")
    if (strange := (y < 0) & (found != BLANK)).any():
        names = some(dict.fromkeys(rows.column(spec.target).cells(strange)), 3)
        notices.append(
            f"The score leaves out {counted(int(strange.sum()), 'test row')} ({strange.mean():.1%}) of classes that "
            f"the model was not trained on and so can't get right: {names} ({on_lines(table.lines[strange])})."
        )
    rows, counter, read = rows.take(np.flatnonzero(y >= 0)), training.frequency_column, set(model.encoder.columns)
    return Dataset(
        replace(spec, group=spec.group if spec.group in table.names else None),
        {name: kind for name, kind in training.kinds.items() if name in read},
        training.pixels,
        model.classes,
        rows,
        y[y >= 0],
        counter,
        frequencies=read_weights(rows, counter, counts=True) if counter else None,
        sampling_weights=read_weights(rows, spec.weights, counts=False) if spec.weights else None,
        notices=tuple(notices),
    ).cases()
