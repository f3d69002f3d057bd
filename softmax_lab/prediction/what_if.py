"""One row, changed and scored again."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.features.base import ColumnEncoder
from softmax_lab.models.model import Model
from softmax_lab.prediction.explanations import notes, phrases
from softmax_lab.prediction.reasons import explain
from softmax_lab.schema import TypedRows, Value
from softmax_lab.tables import Table
from softmax_lab.wording import counted, quoted

MOST_STEPS = 9


@dataclass(frozen=True, eq=False)
class RowPrediction:
    """One row's prediction. `base` plus the steps is the log-odds of the predicted class against the runner-up."""

    classes: tuple[str, ...]
    probabilities: NDArray[np.float64]  # (classes,)
    winner: int
    runner_up: int
    base: float
    steps: list[tuple[str, float]]  # such as ('age is 8', 0.64), the largest first and all the small ones as one
    notes: str
    picture: NDArray[np.float32] | None  # (side, side), if the model reads pictures

    @property
    def log_odds(self) -> float:
        """log(p[winner] / p[runner_up])."""
        return self.base + sum(size for _, size in self.steps)

    @property
    def sentences(self) -> tuple[str, str]:
        """The prediction, and then the runner-up with the main reason."""
        winner, runner_up = (quoted(self.classes[j]) for j in (self.winner, self.runner_up))
        first, second = map(chance, self.probabilities[[self.winner, self.runner_up]])
        reason, size = max(self.steps[:MOST_STEPS], key=lambda step: step[1])
        why = f"Main reason: {reason}." if size > 0 else "It is the usual answer, and nothing in this row outweighs it."
        return f"Predicted {winner}, at {first}.", f"Next is {runner_up}, at {second}. {why}"


def chance(probability: float) -> str:
    """Return a probability in per cent, but never as a flat 0% or 100%, which a softmax doesn't reach."""
    if probability > 0.999:
        return "over 99.9%"
    return "under 0.1%" if probability < 0.001 else f"{probability:.1%}"


def predict_row(model: Model, row: TypedRows, edits: Mapping[str, Value], names: Mapping[str, str]) -> RowPrediction:
    """Score and explain a single row, after `edits` have given some columns new values. `names` renames columns."""
    row = row.in_terms_of(model.formats)
    if edits:
        row = row.with_values({name: [value] for name, value in edits.items()})
    reasons = next(explain(model, row))
    sizes = reasons.contributions[0]
    order = np.argsort(-np.abs(sizes), kind="stable")
    shown, rest = np.split(order, [MOST_STEPS if len(order) > MOST_STEPS + 1 else len(order)])
    said = phrases(model, reasons, np.zeros_like(shown), shown, names).to_pylist()
    steps = list(zip(said, sizes[shown].tolist(), strict=True))
    if len(rest):
        steps.append((counted(len(rest), "other column"), float(sizes[rest].sum())))
    picture = model.encoder.picture
    return RowPrediction(
        model.classes,
        reasons.probabilities[0],
        int(reasons.winner[0]),
        int(reasons.runner_up[0]),
        float(reasons.base[0]),
        steps,
        notes(model, row, names)[0].as_py(),
        picture.images(row)[0] if picture else None,
    )


def editable(model: Model) -> dict[str, ColumnEncoder]:
    """Return the encoders of the columns that can be given a value, by name: all but a picture's."""
    return {name: model.encoder[name] for name in model.formats}


def typical_row(model: Model) -> TypedRows:
    """Return a row of medians and commonest values, with no text and a blank picture."""
    values = {name: [own.typical_value] for own in model.encoder.column_encoders for name in own.columns}
    return model.parse(Table.of("", values)).with_values({name: values[name] for name in model.formats})


def expectations(model: Model) -> dict[str, str]:
    """Return what each of the model's columns held in training, in words, by the column's name."""
    return {
        own.name if len(own.columns) == 1 else f"{own.columns[0]} … {own.columns[-1]}": own.describe()
        for own in model.encoder.column_encoders
    }
