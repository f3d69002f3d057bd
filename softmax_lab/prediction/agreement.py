"""How often the predictions agree with the labels, when the scored table has some."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.models.model import Model
from softmax_lab.schema import BLANK, UNSEEN, match
from softmax_lab.tables import Column, Table
from softmax_lab.training.dataset import POOLED
from softmax_lab.wording import counted, percent, quoted, some


@dataclass(frozen=True)
class Agreement:
    """The accuracy on a scored table's labelled rows."""

    rows: int
    right: int
    trained_on: bool  # these are the rows that the model learned from, so the figure flatters it

    @property
    def accuracy(self) -> float:
        """The share of the rows that were predicted right."""
        return self.right / self.rows

    @property
    def sentence(self) -> str:
        """The accuracy in words."""
        said = f"{percent(self.accuracy)} of the {counted(self.rows, 'row')} with a label are predicted right"
        return said + (", but the model was trained on this table, which flatters it." if self.trained_on else ".")


def label_column(model: Model, table: Table) -> Column | None:
    """Return the table's column of labels, if it has one that is not also an input."""
    column = table.find(model.target)
    return None if column is None or any(column is table.find(name) for name in model.encoder.columns) else column


def known_labels(model: Model, table: Table) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """Return each row's true class index (rows,), BLANK if unlabelled or UNSEEN if unknown, and any notices."""
    if (column := label_column(model, table)) is None:
        return np.full(len(table), BLANK), ()
    y = np.where(table.trusted, match(column, model.classes), BLANK).astype(np.intp)
    strange = y == UNSEEN
    if not strange.any():
        return y, ()
    where, labels = quoted(column.name), some(_distinct(column, strange), 3)
    pooled = model.classes[-1] == POOLED
    if np.sum(y >= 0) < (1 if pooled else strange.sum()):
        return np.full(len(table), BLANK), (
            f"No accuracy is given: {where} holds labels such as {labels}, and the model's classes are "
            f"{some(model.classes)}. Spell the labels as they were in training to see it.",
        )
    rows = f"{counted(int(strange.sum()), 'row')} with other labels than the model's in {where} ({labels})"
    if pooled:
        return np.where(strange, len(model.classes) - 1, y), (f"The accuracy counts {rows} as {quoted(POOLED)}.",)
    return y, (f"The accuracy counts {rows} as wrong.",)


def _distinct(column: Column, rows: NDArray[np.bool_]) -> list[str]:
    """Return the different cells in the flagged rows."""
    return column.cells(np.flatnonzero(rows)[np.unique(column.codes[rows], return_index=True)[1]])
