"""A trained classifier: the one thing that is saved."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from softmax_core import scores, softmax
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder, FeatureSet
from softmax_lab.features.rows import Rows, Share

BLOCK_ROWS, BLOCK_CELLS = 16_384, 4_000_000


class HoldoutMetrics(Struct, frozen=True, forbid_unknown_fields=True):
    """How the model did on rows that chose nothing."""

    method: str  # a phrase that follows "measured on"
    rows: int
    accuracy: Share
    baseline: Share  # the accuracy of always guessing the commonest training class
    log_loss: float


class Model(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    target: str
    classes: tuple[str, ...]
    encoder: Encoder
    theta: np.ndarray  # (classes, 1 + features), the intercept first
    means: np.ndarray  # (features,) over the training rows: the typical row that reasons are measured from
    shape: FeatureSet
    l2: float
    balanced: bool
    rows: Annotated[int, Meta(ge=1)]  # that it was trained on
    layout: tuple[str, ...]  # the training table's columns in order, which place those of a file without a header
    estimate: HoldoutMetrics | None = None

    def __post_init__(self) -> None:
        width = self.encoder.width
        if self.theta.shape != (len(self.classes), width + 1) or self.means.shape != (width,):
            raise ValueError("the weights don't match the classes and features")
        if len(set(self.classes)) != len(self.classes) or len(self.classes) < 2:
            raise ValueError("a model needs two or more different classes")
        if not {self.target, *self.encoder.columns} <= set(self.layout):
            raise ValueError("the model reads columns that its training table lacked")

    def blocks(self, rows: Rows) -> Iterator[NDArray[np.float64]]:
        """The rows' features, a few thousand rows at a time, so that a long file needs little memory."""
        missing = [name for name in self.encoder.columns if rows.table.find(name) is None]
        if missing:
            shown = ", ".join(f"“{name}”" for name in missing[:10]) + (", …" if len(missing) > 10 else "")
            raise InputError(
                f"The model needs {len(missing)} column{'s' * (len(missing) > 1)} that the table lacks: {shown}."
            )
        size = min(BLOCK_ROWS, max(1, BLOCK_CELLS // (self.encoder.width + len(self.classes))))
        for start in range(0, len(rows), size):
            yield self.encoder.encode(rows.take(slice(start, start + size))).astype(np.float64)

    def probabilities(self, rows: Rows) -> NDArray[np.float64]:
        """(rows, classes)."""
        parts = [softmax(scores(self.theta, X)) for X in self.blocks(rows)]
        return np.concatenate(parts) if parts else np.empty((0, len(self.classes)))
