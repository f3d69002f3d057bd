"""From a model and a table to each row's probabilities, decision, reasons and notes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from msgspec import structs
from numpy.typing import NDArray

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.features.drift import Drift
from softmax_lab.models.decision import Decisions
from softmax_lab.models.model import Model
from softmax_lab.prediction.agreement import Agreement, known_labels, label_column
from softmax_lab.prediction.drift import drift
from softmax_lab.prediction.explanations import notes, reasons_in_words
from softmax_lab.prediction.matching import Matched, line_up
from softmax_lab.prediction.reasons import explain
from softmax_lab.prediction.summary import Summary
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import BLANK, Kind, TypedRows, match, profile
from softmax_lab.tables import GLANCE, Column, Table
from softmax_lab.tables.arrays import Flags, Floats, lengths
from softmax_lab.wording import counted, on_lines

TEXT_BYTES = 2**31 - 1  # what one Arrow array of strings can hold


@dataclass(frozen=True, eq=False)
class Scored:
    """A table's rows with a model's answers. `prediction.sheet` lays them out as the scored file."""

    model: Model
    table: Table  # as it was given
    matched: Matched
    parsed: TypedRows
    probabilities: Floats  # (rows, classes)
    decisions: Decisions
    labels: NDArray[np.intp]  # (rows,) each row's true class index, or BLANK, or UNSEEN
    reasons: Column | None  # None if they were not asked for
    notes: Column
    notices: tuple[str, ...]
    drift: tuple[Drift, ...] = ()
    trained_on: bool = False  # these are the rows that the model learned from

    @property
    def rows(self) -> TypedRows:
        """The table's rows as the model read them."""
        return self.parsed.fresh()

    @property
    def predicted(self) -> NDArray[np.intp]:
        """(rows,) each row's predicted class."""
        return self.decisions.predicted

    @property
    def wrong(self) -> Flags:
        """(rows,) which rows have a label other than their prediction."""
        return (self.labels != BLANK) & (self.labels != self.predicted)

    @cached_property
    def noted(self) -> Flags:
        """(rows,) which rows have a note."""
        return (lengths(self.notes.values) > 0)[self.notes.codes]

    @cached_property
    def label_place(self) -> int | None:
        """The index of the table's label column, if it has one."""
        column = label_column(self.model, self.matched.table)
        return None if column is None else self.matched.table.columns.index(column)

    @cached_property
    def unlabelled(self) -> Flags:
        """(rows,) which rows have no label. That is all of them, if the table has no column of labels."""
        if self.label_place is None:
            return np.ones(len(self.table), bool)
        return match(self.table.columns[self.label_place], self.model.classes) == BLANK

    @cached_property
    def key(self) -> str | None:
        """The name of the first identifier among the first three columns that the model does not use, or None."""
        used = {self.matched.table.find(name) for name in (*self.model.encoder.columns, self.model.target)}
        pairs = zip(self.table.columns, self.matched.table.columns, strict=False)
        spare = [own for own, matched in pairs if matched not in used]
        found = profile(replace(self.table, columns=tuple(spare[:3])).take(slice(GLANCE)))
        return next((name for name, about in found.items() if about.kind == Kind.IDENTIFIER), None)

    @property
    def agreement(self) -> Agreement | None:
        """The accuracy on the labelled rows, if there are any."""
        labelled, right = int(np.sum(self.labels != BLANK)), int(np.sum(self.labels == self.predicted))
        return Agreement(labelled, right, self.trained_on) if labelled else None

    @cached_property
    def summary(self) -> Summary:
        """What there is to say about the rows as a whole."""
        return Summary(
            self.model,
            np.bincount(self.predicted, minlength=len(self.model.classes)),
            int(self.noted.sum()),
            int(self.decisions.needs_review.sum()),
            self.agreement,
            tuple(replace(one, column=self.matched.names.get(one.column, one.column)) for one in self.drift),
            self.notices,
        )

    def reviewed_by(self, model: Model) -> "Scored":
        """Return the same answers under a model that differs only in its review threshold, without scoring again."""
        needs_review = self.decisions.confidence < model.decision.review_below
        return replace(self, model=model, decisions=replace(self.decisions, needs_review=needs_review))


def with_threshold(model: Model, review_below: float | None) -> Model:
    """Return the model with this review threshold in place of its own, or as it is for None."""
    if review_below is None:
        return model
    if not 0 <= review_below <= 1:
        raise InputError(f"The review threshold must be a probability from 0 to 1, such as 0.8, not {review_below:g}.")
    rule = structs.replace(model.decision, review_below=float(review_below), target_accuracy=None)
    return structs.replace(model, decision=rule)


def score(
    model: Model, table: Table, progress: Progress = unwatched, *, trained_on: bool = False, reasons: bool = True
) -> Scored:
    """Score a whole table, and compare it with the training table. Raises InputError if it lacks a column.

    `trained_on` says that the model came from this table. Otherwise that is detected from the feature means.
    """
    scored = score_rows(model, table, progress, reasons=reasons)
    if trained_on or are_training_rows(model, int(np.sum(scored.labels != BLANK)), lambda: labelled_sums(scored)):
        return replace(scored, parsed=scored.rows, trained_on=True)
    found = drift(model, scored.parsed.take(np.flatnonzero(table.trusted)))
    return replace(scored, parsed=scored.rows, drift=tuple(found))


def score_rows(model: Model, table: Table, progress: Progress = unwatched, *, reasons: bool = True) -> Scored:
    """Score each row of a table, which may be only a part of its file, without looking for drift."""
    if not len(table):
        raise InputError("The table has no rows to score.")
    if len(table) * len(model.classes) > limits.CELLS:
        raise InputError(
            f"{len(table):,} rows with {len(model.classes):,} probabilities each are more than the limit of "
            f"{limits.CELLS:,} cells. The command softmax-lab predict scores files of any length."
        )
    progress(0, "Reading the columns")
    matched = line_up(model, table)
    rows = model.parse(matched.table)
    model.encoder.prepare(rows, progress)
    labels, on_labels = known_labels(model, matched.table)
    if reasons:
        probabilities, decisions, texts = _explained(model, rows, matched, progress)
    else:
        probabilities = model.probabilities(rows)
        decisions, texts = model.decision.decide(probabilities), None
    return Scored(
        model,
        table,
        matched,
        rows,
        probabilities,
        decisions,
        labels,
        texts,
        Column.from_arrow("notes", notes(model, rows, matched.names)),
        (*table.notices, *matched.notices, *_malformed_notices(table), *rows.notices(), *on_labels),
    )


def labelled_sums(scored: Scored) -> Floats:
    """Return the sum of each feature over the labelled rows: (features,)."""
    blocks = scored.model.blocks(scored.parsed.take(np.flatnonzero(scored.labels != BLANK)))
    return sum((np.ones(X.shape[0]) @ X for X in blocks), np.zeros(len(scored.model.means)))


def are_training_rows(model: Model, labelled: int, sums: Callable[[], Floats]) -> bool:
    """Return whether so many labelled rows, whose features add up to `sums()`, are those that trained the model."""
    return labelled == model.rows and np.allclose(sums() / labelled, model.means, atol=1e-6)


def _explained(model: Model, rows: TypedRows, matched: Matched, progress: Progress) -> tuple[Floats, Decisions, Column]:
    """Return the rows' probabilities (rows, classes), their decisions, and their reasons in words."""
    probabilities = np.empty((len(rows), len(model.classes)), order="F")
    predicted, runner_up = np.empty(len(rows), np.intp), np.empty(len(rows), np.intp)
    texts, written = [], 0
    for block in explain(model, rows):
        index = slice(block.rows.index[0], block.rows.index[-1] + 1)
        probabilities[index], predicted[index], runner_up[index] = block.probabilities, block.winner, block.runner_up
        texts.append(reasons_in_words(model, block, matched.names))
        if (written := written + texts[-1].nbytes) > TEXT_BYTES:
            raise InputError("The reasons for so many rows come to more than 2 GB. Score the file in parts.")
        progress(0.95 * index.stop / len(rows), f"Row {index.stop:,} of {len(rows):,}")
    each = np.arange(len(rows))
    confidence = probabilities[each, predicted]
    decisions = Decisions(predicted, runner_up, confidence, confidence < model.decision.review_below)
    return probabilities, decisions, Column("reasons", pa.concat_arrays(texts), each)  # too seldom alike to encode


def _malformed_notices(table: Table) -> list[str]:
    """Return a notice of the rows with too few or too many fields, if there are any."""
    if not table.problems:
        return []
    lines = table.lines[~table.trusted]
    told = f"{counted(len(lines), 'row')} with too few or too many fields got a prediction that may be wrong"
    return [f"{told} ({on_lines(lines)})."]
