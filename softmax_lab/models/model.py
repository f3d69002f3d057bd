"""A trained classifier: the one thing that is saved."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, field
from numpy.typing import NDArray

from softmax_core import Matrix, scores, softmax
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder, FeatureSet
from softmax_lab.features.fields import Share
from softmax_lab.models.decision import DecisionRule
from softmax_lab.schema import ColumnFormat, TypedRows
from softmax_lab.tables import Table
from softmax_lab.wording import counted, some

BLOCK_ROWS, BLOCK_CELLS = 16_384, 4_000_000  # the most that are encoded at a time


class HoldoutMetrics(Struct, frozen=True, forbid_unknown_fields=True):
    """Metrics on the held-out rows."""

    method: str  # a phrase that follows "measured on"
    rows: int
    accuracy: Share
    baseline: Share  # the accuracy of always guessing the commonest training class
    log_loss: float


class Provenance(Struct, frozen=True, forbid_unknown_fields=True):
    """How a model was made."""

    options: dict[str, Any]  # the training options, by name
    data: str  # the training table's digest
    release: str  # of Softmax Lab


class Model(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """The column formats, encoders, classes, weights and decision rule that turn a table's rows into predictions."""

    target: str
    classes: tuple[str, ...]
    encoder: Encoder
    theta: np.ndarray  # (classes, 1 + features), the intercept first
    means: np.ndarray  # (features,) over the training rows: the baseline that reasons are measured from
    shape: FeatureSet = field(name="feature_set")
    l2: float
    balanced: bool
    rows: Annotated[int, Meta(ge=1)]  # that it was trained on
    layout: tuple[str, ...]  # the training table's columns in order, which name those of a file without a header
    estimate: HoldoutMetrics | None = None
    decision: DecisionRule = DecisionRule()
    provenance: Provenance | None = None

    def __post_init__(self) -> None:
        width = self.encoder.width
        if self.theta.shape != (len(self.classes), width + 1) or self.means.shape != (width,):
            raise ValueError("the weights don't match the classes and features")
        if len(set(self.classes)) != len(self.classes) or len(self.classes) < 2:
            raise ValueError("a model needs two or more different classes")
        if not self.decision.suits(len(self.classes)):
            raise ValueError("the costs don't match the classes")
        if not {self.target, *self.encoder.columns} <= set(self.layout):
            raise ValueError("the model reads columns that its training table lacked")

    @property
    def formats(self) -> Mapping[str, ColumnFormat]:
        """How each column's cells were read in training."""
        return self.encoder.formats

    def parse(self, table: Table) -> TypedRows:
        """Return a table's rows as typed values. The saved formats settle any spelling that it leaves ambiguous.

        Raises InputError if it lacks a column that the model reads.
        """
        if missing := [name for name in self.encoder.columns if table.find(name) is None]:
            raise InputError(
                f"The model needs {counted(len(missing), 'column')} that the table lacks: {some(missing, 10)}."
            )
        return self.encoder.parse(table)

    def blocks(self, rows: TypedRows) -> Iterator[Matrix]:
        """Yield the rows' features in float64, a few thousand rows at a time, to spare memory."""
        rows = rows.in_terms_of(self.formats)
        per_row = self.encoder.stored_numbers(rows) // max(len(rows), 1) + len(self.classes)
        size = min(BLOCK_ROWS, max(1, BLOCK_CELLS // per_row))
        for start in range(0, len(rows), size):
            yield self.encoder.encode(rows.take(slice(start, start + size))).astype(np.float64)

    def probabilities(self, rows: TypedRows) -> NDArray[np.float64]:
        """Return each row's probability of each class: (rows, classes)."""
        parts = [softmax(scores(self.theta, X)) for X in self.blocks(rows)]
        return np.concatenate(parts) if parts else np.empty((0, len(self.classes)))
