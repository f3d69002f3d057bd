"""The scored file: the input's columns as they were, and then the model's answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.io import count_guarded
from softmax_lab.io.parquet import as_arrow
from softmax_lab.models.model import Model
from softmax_lab.prediction.scored import Scored
from softmax_lab.prediction.summary import review_reason
from softmax_lab.tables import Column, Original, Table, folded
from softmax_lab.tables.arrays import Flags, Floats, scalar, strings, to_arrow
from softmax_lab.wording import quoted

FILLED_NOTE = "The label was filled in by the model."

Selection = NDArray[np.intp] | slice


@dataclass(frozen=True)
class SheetOptions:
    """What to do with a table in which some rows have labels and some don't."""

    unlabelled_only: bool = False  # leave the labelled rows out
    fill_labels: bool = False  # write the prediction in each blank label, unless the row needs review


AS_GIVEN = SheetOptions()


def added_names(model: Model, taken: Sequence[str], *, reasons: bool = True) -> list[str]:
    """Return the names of the columns that scoring adds. One that is `taken`, in any case, gets a suffix."""
    texts = ("reasons", "notes") if reasons else ("notes",)
    stems = ("prediction", *(f"p({name})" for name in model.classes), *texts, "confidence", "runner_up", "needs_review")
    reserved, names = set(map(folded, taken)), []
    for stem in stems:
        name, number = stem, 1
        while folded(name) in reserved:
            name = f"{stem}_{(number := number + 1)}"
        names.append(name)
    return names


def answers(scored: Scored, rows: Selection = slice(None), options: SheetOptions = AS_GIVEN) -> list[Column | NDArray]:
    """Return the added columns of these rows, in the order of `added_names`: text as Columns, the rest as arrays."""
    classes, decisions = strings(scored.model.classes), scored.decisions
    return [
        Column("", classes, decisions.predicted[rows]),
        *scored.probabilities[rows].T,
        *([] if scored.reasons is None else [scored.reasons.take(rows)]),
        full_notes(scored, rows, options),
        decisions.confidence[rows],
        Column("", classes, decisions.runner_up[rows]),
        decisions.needs_review[rows],
    ]


def full_notes(scored: Scored, rows: Selection = slice(None), options: SheetOptions = AS_GIVEN) -> Column:
    """Return the rows' notes, after a mark on those that need review or whose label is filled in."""
    review = f"Review: {review_reason(scored.model)}."
    notes = _prefixed(scored.notes.take(rows), scored.decisions.needs_review[rows], review)
    return _prefixed(notes, _filled_rows(scored)[rows], FILLED_NOTE) if options.fill_labels else notes


def sheet(scored: Scored, options: SheetOptions = AS_GIVEN) -> Table:
    """Return the scored file as a table, for CSV or a workbook."""
    table, rows = _inputs(scored, options)
    names = added_names(scored.model, table.names, reasons=scored.reasons is not None)
    added = (
        replace(_as_column(one), name=name) for name, one in zip(names, answers(scored, rows, options), strict=True)
    )
    return replace(table, columns=(*table.columns, *added))


def arrow_sheet(scored: Scored, options: SheetOptions = AS_GIVEN) -> pa.Table:
    """Return the scored file as an Arrow table, for Parquet. The probabilities keep every digit."""
    table, rows = _inputs(scored, options)
    names = added_names(scored.model, table.names, reasons=scored.reasons is not None)
    given = as_arrow(table)
    added = [as_arrow_array(one) for one in answers(scored, rows, options)]
    fields = [*given.schema, *(pa.field(name, one.type) for name, one in zip(names, added, strict=True))]
    return pa.Table.from_arrays([*given.columns, *added], schema=pa.schema(fields))


def guarded_cells(scored: Scored) -> int:
    """Return how many cells of the scored file get an apostrophe in CSV, lest a spreadsheet run them."""
    texts = [answer for answer in answers(scored) if isinstance(answer, Column)]
    return count_guarded(replace(scored.table, columns=(*scored.table.columns, *texts)))


def as_arrow_array(answer: Column | NDArray) -> pa.Array:
    """Return one of `answers` as an Arrow array."""
    return answer.values.take(to_arrow(answer.codes)) if isinstance(answer, Column) else to_arrow(answer)


def _inputs(scored: Scored, options: SheetOptions) -> tuple[Table, Selection]:
    """Return the input's part of the scored file, and which of the scored rows it holds."""
    table = scored.table
    if options.fill_labels:
        if (place := scored.label_place) is None:
            raise InputError(f"There are no labels to fill in: the table has no column {quoted(scored.model.target)}.")
        columns = list(table.columns)
        columns[place] = _with_predictions(columns[place], scored)
        table = replace(table, columns=tuple(columns))
    if not options.unlabelled_only:
        return table, slice(None)
    return table.take(rows := np.flatnonzero(scored.unlabelled)), rows


def _filled_rows(scored: Scored) -> Flags:
    """Flag the rows whose blank label is filled in: those that are well formed and need no review."""
    return scored.unlabelled & ~scored.decisions.needs_review & scored.table.trusted


def _with_predictions(labels: Column, scored: Scored) -> Column:
    """Return the labels with blanks filled in.

    The other labels keep their originals. A filled one takes the type that its class has in another row, if any.
    """
    filled, classes = _filled_rows(scored), scored.model.classes
    values = pa.concat_arrays([labels.values, strings(classes)])
    codes = np.where(filled, len(labels.values) + scored.predicted, labels.codes)
    native = None if labels.native is None else np.append(labels.native, np.full(len(classes), labels.native.any()))
    original = labels.original
    if original is not None and isinstance(original.values, pa.Array):
        original = None  # Parquet's labels become text, since a class need not fit their type
    elif original is not None:
        examples = dict(zip(scored.labels.tolist(), original.codes.tolist(), strict=True))
        like = np.array([examples.get(j, len(original.values) + j) for j in range(len(classes))])
        original = Original(
            [*original.values, *classes],
            np.where(filled, like[scored.predicted], original.codes),
            [*(original.formats or ()), *(0 for _ in classes)],
        )
    return replace(labels, values=values, codes=codes, native=native, original=original)


def _prefixed(notes: Column, flags: Flags, mark: str) -> Column:
    """Return the notes with `mark` before those of the flagged rows."""
    if not flags.any():
        return notes
    notes = notes.compact()
    marked = pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(scalar(mark), notes.values, scalar(" ")))
    return Column("", pa.concat_arrays([notes.values, marked]), notes.codes + np.where(flags, len(marked), 0))


def _as_column(answer: Column | NDArray) -> Column:
    """Return one of `answers` as a column of text."""
    if isinstance(answer, Column):
        return answer
    if answer.dtype == bool:
        codes = answer.astype(np.int8)
        return Column("", strings(["false", "true"]), codes, original=Original([False, True], codes))
    return _format_probabilities(answer)


def _format_probabilities(probabilities: Floats) -> Column:
    """Return probabilities as a column of text, each to about seven significant digits."""
    digits = to_arrow(probabilities.astype(np.float32)).cast(pa.string())
    return Column("", digits, np.arange(len(digits), dtype=np.int32), np.ones(len(digits), bool))
