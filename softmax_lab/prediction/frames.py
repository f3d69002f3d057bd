"""Scoring a pandas DataFrame."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.prediction.matching import line_up
from softmax_lab.prediction.scored import score as score_table
from softmax_lab.prediction.scored import with_threshold
from softmax_lab.prediction.sheet import added_names, answers, as_arrow_array
from softmax_lab.prediction.what_if import typical_row
from softmax_lab.schema import ColumnFormat, Kind, TypedRows
from softmax_lab.schema.missing import code_values
from softmax_lab.tables import Column, Table, folded, series_column, unique_names
from softmax_lab.tables.arrays import Floats


def score(
    model: Model, frame: pd.DataFrame, review_below: float | None = None, *, reasons: bool = True
) -> pd.DataFrame:
    """Return a copy of the frame with the scored file's columns added. Its own columns and index stay as they are.

    `review_below` replaces the model's review threshold. Without `reasons`, that column is left out, which is quicker.
    Drift, and anything that had to be assumed, comes as a warning. A frame that can't be scored raises InputError.
    """
    model = with_threshold(model, review_below)
    _check_frame(frame)
    if len(frame):
        scored = score_table(model, _as_table(model, frame), reasons=reasons)
        for message in scored.summary.messages:
            warnings.warn(message, stacklevel=2)
    else:  # as a partition can be. It still gets the columns, with their types
        scored = score_table(model, typical_row(model).table, trained_on=True, reasons=reasons)
    names = added_names(model, unique_names([str(label) for label in frame.columns]), reasons=reasons)
    added = {
        name: pd.array(as_arrow_array(one), dtype="str") if isinstance(one, Column) else one
        for name, one in zip(names, answers(scored, slice(len(frame))), strict=True)
    }
    return pd.concat([frame, pd.DataFrame(added, frame.index)], axis=1)


def predict_proba(model: Model, frame: pd.DataFrame) -> Floats:
    """Return each row's probability of each of `model.classes`: (rows, classes).

    They are those of `score`, without its reasons, notes and warnings. A frame that can't be scored raises InputError.
    """
    _check_frame(frame)
    if not (frame.columns.is_unique and set(model.encoder.columns).issubset(frame.columns.tolist())):
        return model.probabilities(model.parse(line_up(model, Table.from_frame(frame)).table))
    numbers, columns = {}, []
    for name in model.encoder.columns:
        series = frame[name]
        if (values := _as_numbers(series, model.formats.get(name))) is not None:
            numbers[name] = values
        else:
            columns.append(series_column(name, series))
    table = Table("", tuple(columns), np.arange(len(frame)))
    formats = TypedRows.for_scoring(table, {name: model.formats[name] for name in table.names if name in model.formats})
    rows = _FrameRows(table, formats.index, {**model.formats, **formats.formats}, model.formats, ready=numbers)
    return model.probabilities(rows)


@dataclass(frozen=True, eq=False)
class _FrameRows(TypedRows):
    """Rows of which some columns are numbers already, and are not turned into text and back."""

    ready: Mapping[str, Floats] = field(default_factory=dict)

    def numbers(self, name: str) -> Floats:
        """Return a column's values (rows,): from `ready` if it is there, and otherwise parsed from its text."""
        return self.ready[name].take(self.index) if name in self.ready else super().numbers(name)


def _as_numbers(series: pd.Series, format: ColumnFormat | None) -> Floats | None:
    """Return a numeric column's values as `format` would parse them, or None if that takes more than missing codes."""
    if format is None or format.kind is not Kind.NUMBER or format.percent or series.dtype.kind not in "iuf":
        return None
    values = series.to_numpy(np.float64, na_value=np.nan)
    absent = np.isinf(values)
    if format.missing_codes:
        absent |= np.isin(values, code_values(format.missing_codes))
    return np.where(absent, np.nan, values) if absent.any() else values


def _as_table(model: Model, frame: pd.DataFrame) -> Table:
    """Return the frame as a table to score.

    Where the frame has the model's very names, its other columns need no converting.
    """
    names, wanted = frame.columns.tolist(), {*model.encoder.columns, model.target}
    has_other_target = model.target not in names and any(_letters(name) == _letters(model.target) for name in names)
    if frame.columns.is_unique and set(model.encoder.columns).issubset(names) and not has_other_target:
        return Table.from_columns("", [series_column(name, frame[name]) for name in frame.columns if name in wanted])
    return Table.from_frame(frame)


def _letters(name: object) -> str:
    """Return a name's letters and digits in lower case, for a loose comparison."""
    return "".join(filter(str.isalnum, folded(str(name))))


def _check_frame(frame: object) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The rows must be a DataFrame, not a {type(frame).__name__}. One row is frame.iloc[[0]].")
