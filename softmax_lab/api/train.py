"""`softmax_lab.train`: the automatic model, its held-out score and its checks."""

import os
import warnings
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from softmax_lab.api.options import TrainOptions
from softmax_lab.api.tables import as_table
from softmax_lab.evaluation import Check, Evaluation, check, evaluate, sentences
from softmax_lab.models.model import Model
from softmax_lab.models.storage import to_json
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.schema import all_notices
from softmax_lab.tables import Table
from softmax_lab.training import run as runs
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.specs import TrainingSpec

if TYPE_CHECKING:
    from softmax_lab.api.tables import Data


@dataclass(frozen=True, eq=False, repr=False)
class TrainResult:
    """A trained model, with how it did on rows that it had not seen and what may be wrong with it."""

    evaluation: Evaluation
    checks: list[Check]  # those that failed
    notices: list[str]  # how the table was read

    @classmethod
    def of(cls, table: Table, spec: TrainingSpec, progress: Progress = unwatched) -> "TrainResult":
        """Train, evaluate and check."""
        evaluation = evaluate(runs.train(table, spec, part(progress, 0, 0.95)))
        return cls(evaluation, check(evaluation, part(progress, 0.95, 1)), training_notices(table, spec))

    @property
    def model(self) -> Model:
        """The model, as `save` writes it and `softmax_lab.score` takes it."""
        return self.evaluation.run.model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file."""
        Path(path).write_bytes(to_json(self.model))

    def report(self) -> bytes:
        """Return the HTML report, whose coefficient table is estimated from the rows that were trained on."""
        from softmax_lab.inference import analyse
        from softmax_lab.reporting.report import coefficients_or_reason, report

        dataset = self.evaluation.run.dataset
        rows, columns = dataset.table.take(dataset.rows.index), list(dataset.kinds)  # TRANSITIONAL: analyse(dataset)
        coefficients = coefficients_or_reason(lambda: analyse(rows, dataset.spec.target, columns))
        return report(self.evaluation, self.checks, coefficients)

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with --json."""
        model = self.model
        return {
            "target": model.target,
            "classes": list(model.classes),
            "rows": model.rows,
            "shape": model.shape,
            "l2": model.l2,
            "columns": model.encoder.columns,
            "left_out": sentences.left_out(self.evaluation.run),
            "held_out": self.evaluation.record(),
            "checks": [_check_record(found) for found in self.checks],
            "notices": self.notices,
        }


def train(data: "Data", target: str | None = None, *, progress: Progress = unwatched, **options: Any) -> TrainResult:
    """Train the automatic model on a DataFrame, or on the file at a path.

    The keywords are the options of `softmax-lab train`, such as `ignore=["id"]` or `test_share=0.2`. What had to be
    assumed about the data comes as a warning, and data or options that can't be used raise InputError.
    """
    names = {option.name for option in fields(TrainOptions)}
    chosen = TrainOptions(target, **{name: value for name, value in options.items() if name in names})
    table = as_table(data, **{name: value for name, value in options.items() if name not in names})
    result = TrainResult.of(table, chosen.spec(table), progress)
    for notice in result.notices:
        warnings.warn(notice, stacklevel=2)
    return result


def training_notices(table: Table, spec: TrainingSpec) -> list[str]:
    """Return all that is worth telling about how the table's cells and rows are read."""
    return [*all_notices(table, spec.target), *Dataset.of(table, spec.data).notices]


def _check_record(found: Check) -> dict[str, Any]:
    remedy = found.remedy and {"label": found.remedy.label}
    return {"kind": found.kind, "title": found.title, "detail": found.detail, "remedy": remedy}
