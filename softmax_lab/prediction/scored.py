"""From a model and a table to the scored table, and what there is to say about it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.features.drift import Drift
from softmax_lab.models.model import Model
from softmax_lab.prediction.agreement import Agreement, known_labels
from softmax_lab.prediction.drift import drift
from softmax_lab.prediction.explanations import notes, reasons_in_words
from softmax_lab.prediction.matching import Matched, line_up
from softmax_lab.prediction.reasons import explain
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import BLANK, Kind, TypedRows, profile
from softmax_lab.tables import Column, Table
from softmax_lab.tables.arrays import scalar, strings, to_arrow, to_numpy
from softmax_lab.tables.table import GLANCE, folded
from softmax_lab.wording import counted, listed, on_lines, quoted

TEXT_BYTES = 2**31 - 1  # what one Arrow array of strings can hold


@dataclass(frozen=True, eq=False)
class Scored:
    model: Model
    table: Table  # as it was given
    matched: Matched
    parsed: TypedRows
    probabilities: NDArray[np.float64]  # (rows, classes)
    predicted: NDArray[np.intp]
    labels: NDArray[np.intp]  # each row's own class, or BLANK, or UNSEEN
    reasons: Column
    notes: Column
    agreement: Agreement | None
    drift: list[Drift]
    notices: tuple[str, ...]

    @property
    def rows(self) -> TypedRows:
        """The table's rows as the model read them."""
        return self.parsed.fresh()

    @cached_property
    def confidence(self) -> NDArray[np.float64]:
        """Each row's top probability."""
        return self.probabilities.max(axis=1)

    @cached_property
    def key(self) -> str | None:
        """The first column that says which row is which."""
        used = {self.matched.table.find(name) for name in (*self.model.encoder.columns, self.model.target)}
        pairs = zip(self.table.columns, self.matched.table.columns, strict=False)
        spare = [own for own, matched in pairs if matched not in used]
        found = profile(replace(self.table, columns=tuple(spare[:3])).take(slice(GLANCE)))
        return next((name for name, about in found.items() if about.kind == Kind.IDENTIFIER), None)

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return (self.labels != BLANK) & (self.labels != self.predicted)

    @cached_property
    def noted(self) -> NDArray[np.bool_]:
        return to_numpy(pc.not_equal(self.notes.values, scalar("")))[self.notes.codes]

    def doubtful(self, review_below: float) -> NDArray[np.bool_]:
        return self.confidence < review_below

    def sheet(self, review_below: float = 0.0, rows: NDArray[np.intp] | slice = slice(None)) -> Table:
        """The table that is saved: the input as typed, then the prediction, probabilities, reasons and notes."""
        table, probabilities = self.table.take(rows), self.probabilities[rows]
        added = [
            Column("", strings(self.model.classes), self.predicted[rows]),
            *map(_in_digits, probabilities.T),
            self.reasons.take(rows),
            self.marked_notes(review_below, rows),
        ]
        named = (replace(column, name=name) for column, name in zip(added, self.added_names, strict=True))
        return replace(table, columns=(*table.columns, *named))

    def marked_notes(self, review_below: float, rows: NDArray[np.intp] | slice = slice(None)) -> Column:
        """The notes, with a mark before those of the doubtful rows."""
        notes, doubtful = self.notes.take(rows), self.doubtful(review_below)[rows]
        if not doubtful.any():
            return notes
        notes, mark = notes.compact(), scalar(f"Review: less than {review_below * 100:g}% sure.")
        marked = pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(mark, notes.values, scalar(" ")))
        return Column("", pa.concat_arrays([notes.values, marked]), notes.codes + len(marked) * doubtful)

    @property
    def added_names(self) -> list[str]:
        """A name that the input already has, in any case, gets a suffix."""
        taken, names = set(map(folded, self.table.names)), []
        for stem in ("prediction", *(f"p({name})" for name in self.model.classes), "reasons", "notes"):
            name, number = stem, 1
            while folded(name) in taken:
                name = f"{stem}_{(number := number + 1)}"
            names.append(name)
        return names

    def summary(self, review_below: float = 0.0) -> tuple[str, str]:
        """What was predicted, and then how far to trust it."""
        counts = np.bincount(self.predicted, minlength=len(self.model.classes))
        order = [j for j in np.argsort(-counts, kind="stable").tolist() if counts[j]]
        tally = [f"{counts[j]:,} as {quoted(self.model.classes[j])}" for j in order]
        if len(tally) > 4:
            tally[3:] = [f"the rest as {len(tally) - 3} other classes"]
        said = [self.agreement.sentence] if self.agreement else []
        if doubtful := int(self.doubtful(review_below).sum()):
            said.append(f"Marked for review, as less than {review_below * 100:g}% sure: {counted(doubtful, 'row')}.")
        if noted := int(self.noted.sum()):
            said.append(f"{counted(noted, 'row')} {'has a note' if noted == 1 else 'have notes'}.")
        return f"Scored {counted(len(self.table), 'row')}: {listed(tally)}.", " ".join(said)

    @property
    def warnings(self) -> list[str]:
        """A sentence on each column that has drifted."""
        return [f"{quoted(self.matched.names.get(one.column, one.column))} {one.detail}." for one in self.drift]

    @property
    def messages(self) -> list[str]:
        """All that the user should hear of besides the summary, the gravest first."""
        return [*(f"Drift: {warning}" for warning in self.warnings), *self.notices]


def _in_digits(probabilities: NDArray[np.float64]) -> Column:
    """Seven digits each, however small it is. They are too seldom alike to look for repeats."""
    digits = to_arrow(probabilities.astype(np.float32)).cast(pa.string())
    return Column("", digits, np.arange(len(digits)), np.ones(len(digits), bool))


def check_threshold(review_below: float) -> None:
    if not 0 <= review_below <= 1:
        raise InputError(f"The review threshold must be a probability from 0 to 1, such as 0.8, not {review_below:g}.")


def score(model: Model, table: Table, progress: Progress = unwatched, *, trained_on: bool = False) -> Scored:
    """`trained_on` says that the model came from this table. Failing that, its rows are known by their means."""
    if not len(table):
        raise InputError("The table has no rows to score.")
    if len(table) * len(model.classes) > limits.CELLS:
        raise InputError(
            f"{len(table):,} rows with {len(model.classes):,} probabilities each are more than the limit of "
            f"{limits.CELLS:,} cells. Score the file in parts."
        )
    progress(0, "Reading the columns")
    matched = line_up(model, table)
    rows = model.parse(matched.table)
    y, on_labels = known_labels(model, matched.table)
    labelled = y != BLANK
    may_be_training = labelled.sum() == model.rows

    probabilities, predicted = np.empty((len(rows), len(model.classes)), order="F"), np.empty(len(rows), np.intp)
    reasons, total, written = [], np.zeros(len(model.means)), 0
    for block in explain(model, rows):
        index = block.rows.index
        probabilities[index], predicted[index] = block.probabilities, block.winner
        reasons.append(reasons_in_words(model, block, matched.names))
        if (written := written + reasons[-1].nbytes) > TEXT_BYTES:
            raise InputError("The reasons for so many rows come to more than 2 GB. Score the file in parts.")
        if may_be_training:
            total += labelled[index].astype(np.float64) @ block.X
        progress(0.95 * (index[-1] + 1) / len(rows), f"Row {index[-1] + 1:,} of {len(rows):,}")

    trained_on = trained_on or bool(may_be_training and np.allclose(total / model.rows, model.means, atol=1e-6))
    right = int(np.sum(predicted == y))
    return Scored(
        model,
        table,
        matched,
        rows.fresh(),
        probabilities,
        predicted,
        y,
        Column("reasons", pa.concat_arrays(reasons), np.arange(len(rows))),  # too seldom alike to look for repeats
        Column.from_arrow("notes", notes(model, rows, matched.names)),
        Agreement(int(labelled.sum()), right, trained_on) if labelled.any() else None,
        [] if trained_on else drift(model, rows.take(np.flatnonzero(table.trusted))),
        (*table.notices, *matched.notices, *_on_problems(table), *rows.notices(), *on_labels),
    )


def _on_problems(table: Table) -> list[str]:
    lines = table.lines[~table.trusted]
    told = f"{counted(len(lines), 'row')} with too few or too many fields got a prediction that may be wrong"
    return [f"{told} ({on_lines(lines)})."] if len(lines) else []
