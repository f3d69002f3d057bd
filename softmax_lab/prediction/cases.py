"""Rows to be changed and scored again: for what-if edits, and for the effect of a column."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from softmax_lab.features.categories import Category
from softmax_lab.features.dates import EPOCH, Date
from softmax_lab.features.numbers import Number
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.features.words import Words
from softmax_lab.models.model import Model
from softmax_lab.prediction.reasons import explain
from softmax_lab.prediction.remarks import notes, phrases
from softmax_lab.schema import BLANK, match
from softmax_lab.tables import Column, Table
from softmax_lab.tables.table import spell
from softmax_lab.wording import counted, quoted, some

Value = float | datetime.date | str | None  # None is a missing cell
Changeable = Number | Category | Date | Words

MOST_STEPS = 9


@dataclass(frozen=True, eq=False)
class Case:
    """One row's prediction. The steps lead from `base` to the log-odds of the winner against the runner-up."""

    classes: tuple[str, ...]
    probabilities: NDArray[np.float64]
    winner: int
    runner_up: int
    base: float
    steps: list[tuple[str, float]]  # such as ('age is 8', 0.64), the largest first and all the small ones as one
    notes: str
    picture: NDArray[np.float32] | None

    @property
    def log_odds(self) -> float:
        return self.base + sum(size for _, size in self.steps)

    @property
    def sentences(self) -> tuple[str, str]:
        winner, runner_up = (quoted(self.classes[j]) for j in (self.winner, self.runner_up))
        first, second = map(chance, self.probabilities[[self.winner, self.runner_up]])
        reason, size = max(self.steps[:MOST_STEPS], key=lambda step: step[1])
        why = f"Main reason: {reason}." if size > 0 else "It is the usual answer, and nothing in this row outweighs it."
        return f"Predicted {winner}, at {first}.", f"Next is {runner_up}, at {second}. {why}"


def chance(probability: float) -> str:
    """Never a flat 0% or 100%, which a softmax doesn't reach."""
    return "over 99.9%" if probability > 0.999 else "under 0.1%" if probability < 0.001 else f"{probability:.1%}"


def case(model: Model, row: Rows, edits: Mapping[str, Value], names: Mapping[str, str]) -> Case:
    """`row` is an excerpt of one row, `edits` has new values for some columns, and `names` renames columns."""
    row = changed(model, row, {name: [value] for name, value in edits.items()}) if edits else row
    reasons = next(explain(model, row))
    sizes = reasons.contributions[0]
    order = np.argsort(-np.abs(sizes), kind="stable")
    shown, rest = np.split(order, [MOST_STEPS + (len(order) == MOST_STEPS + 1)])
    said = phrases(model, reasons, np.zeros_like(shown), shown, names).to_pylist()
    steps = list(zip(said, sizes[shown].tolist(), strict=True))
    if len(rest):
        steps.append((counted(len(rest), "other column"), float(sizes[rest].sum())))
    return Case(
        model.classes,
        reasons.probabilities[0],
        int(reasons.winner[0]),
        int(reasons.runner_up[0]),
        float(reasons.base[0]),
        steps,
        notes(model, row, names)[0].as_py(),
        next((source.images(row)[0] for source in model.encoder.sources if isinstance(source, Picture)), None),
    )


def changeable(model: Model) -> dict[str, Changeable]:
    """The model's columns, all but a picture's."""
    return {source.name: source for source in model.encoder.sources if not isinstance(source, Picture)}


def sampled(rows: Rows, most: int) -> Rows:
    """At most this many of the rows, drawn at random but always the same."""
    return rows.take(np.sort(np.random.default_rng(0).choice(len(rows), min(most, len(rows)), replace=False)))


def excerpt(model: Model, rows: Rows) -> Rows:
    """These rows as a table of their own, which is quick to encode however long their file is.

    Only text sheds the file's other cells. Elsewhere they settle the decimal mark and the date order.
    """
    table = rows.table.take(rows.index)
    texts = {table.find(source.name) for source in model.encoder.sources if isinstance(source, Words)}
    return Rows.of(replace(table, columns=tuple(c.compact() if c in texts else c for c in table.columns)))


def changed(model: Model, rows: Rows, cells: Mapping[str, Sequence[Value]]) -> Rows:
    """The rows with new values in some columns."""
    table, sources = rows.table.take(rows.index), changeable(model)
    new = {rows.column(name).name: _as_trained(sources[name], values) for name, values in cells.items()}
    columns = (Column.of(c.name, new[c.name]) if c.name in new else c for c in table.columns)
    return Rows.of(replace(table, columns=tuple(columns)))


def values(source: Changeable, rows: Rows) -> list[Value]:
    """A column's cells as the model reads them, free of their file's spelling."""
    if isinstance(source, Number | Date):
        return [amount(source, value) for value in source.values(rows).tolist()]
    column = rows.column(source.name).take(rows.index)
    if isinstance(source, Words):
        return [cell or None for cell in column.cells()]
    known = source.levels + source.rare
    found = zip(match(column, known).tolist(), column.cells(), strict=True)
    return [known[code] if code >= 0 else None if code == BLANK else cell for code, cell in found]


def typical(model: Model) -> Rows:
    """A row of medians and commonest values, with no text and a blank picture."""
    row: dict[str, Value] = {}
    for source in model.encoder.sources:
        if isinstance(source, Picture):
            row |= dict.fromkeys(source.pixels, source.paper)
        elif isinstance(source, Number | Date):
            row[source.name] = _as_trained(source, [amount(source, source.scale.median)])[0]
        elif isinstance(source, Category) and source.levels:
            row[source.name] = source.levels[int(np.argmax(source.shares[:-2]))]
        else:
            row[source.name] = None
    return Rows.of(Table.of("", {name: [value] for name, value in row.items()}))


def _as_trained(source: Changeable, values: Sequence[Value]) -> Sequence[Value]:
    """With the per cent sign if training had it, or else 0.5 might be taken for 50%."""
    if not (isinstance(source, Number) and source.percent):
        return values
    return [None if value is None else f"{spell(value)}%" for value in values]


def amount(source: Number | Date, value: float) -> Value:
    """A point on a column's scale, in the user's units."""
    if np.isnan(value):
        return None
    return value if isinstance(source, Number) else (EPOCH + np.timedelta64(round(value * 86_400), "s")).item()


def amount_in_words(source: Number | Date, value: float) -> str:
    return f"{value:.6g} {source.unit}".rstrip() if isinstance(source, Number) else f"{amount(source, value):%Y-%m-%d}"


def expectations(model: Model) -> dict[str, str]:
    """What each of the model's columns held in training, in words."""
    held = {}
    for source in model.encoder.sources:
        if isinstance(source, Picture):
            held[f"{source.pixels[0]} … {source.pixels[-1]}"] = f"A picture of {source.side} × {source.side} pixels"
        elif isinstance(source, Number | Date):
            low, high = (amount_in_words(source, source.scale.quantiles[end]) for end in (0, -1))
            held[source.name] = f"{'Numbers' if isinstance(source, Number) else 'Dates'} from {low} to {high}"
        else:
            held[source.name] = "Free text" if isinstance(source, Words) else some(source.levels + source.rare, 6)
    return held


def nudge(source: Number) -> float:
    """A round step that crosses the bulk of the training rows in ten to a hundred moves. Whole numbers stay whole."""
    quantiles = np.array(source.scale.quantiles)
    step = 10 ** np.floor(np.log10((quantiles[-2] - quantiles[1] or np.ptp(quantiles) or 10) / 10))
    return float(max(step, 1) if source.scale.quantiles == tuple(quantiles.round()) else step)
