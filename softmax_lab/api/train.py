"""`softmax_lab.train`: the automatic model, its held-out score and its checks."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import json, structs

from softmax_lab.api.options import TrainOptions
from softmax_lab.api.tables import as_table
from softmax_lab.evaluation import (
    Check,
    Evaluation,
    check,
    decide,
    decision_text,
    evaluate,
    listings,
    sentences,
)
from softmax_lab.features import embedder
from softmax_lab.io.saving import save
from softmax_lab.models.model import Model
from softmax_lab.models.storage import to_json
from softmax_lab.prediction.matching import line_up
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.schema import all_notices
from softmax_lab.tables import Table
from softmax_lab.training import run as runs
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.wording import counted, quoted, some

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from softmax_lab.api.tables import Data

LISTED_COLUMNS = 30


@dataclass(frozen=True, eq=False, repr=False)
class TrainResult:
    """A trained model, with its held-out evaluation, its failed checks and the notices from training."""

    evaluation: Evaluation
    checks: list[Check]  # those that failed
    notices: list[str]  # how the tables were read, and any limit that truncated the features

    @cached_property
    def model(self) -> Model:
        """The model with its decision rule, as `save` writes it and `softmax_lab.score` takes it."""
        return self.evaluation.model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path` as JSON, atomically."""
        save(Path(path), to_json(self.model))

    def report(self) -> bytes:
        """Return the HTML report, whose coefficient table is estimated from the rows that were trained on."""
        from softmax_lab.inference import InferenceSpec, analyse
        from softmax_lab.reporting.report import coefficients_or_reason, report

        dataset = self.evaluation.run.dataset
        spec = InferenceSpec()
        if self.evaluation.run.choice.selects_columns:
            spec = InferenceSpec(columns=tuple(self.columns), chosen_by_labels=True)
        return report(self.evaluation, self.checks, coefficients_or_reason(lambda: analyse(dataset, spec)))

    @property
    def columns(self) -> list[str]:
        """The columns that a table needs in order to be scored."""
        return self.model.encoder.columns

    @cached_property
    def figures(self) -> Mapping[str, "go.Figure"]:
        """Plotly figures by name, each made when it is first asked for."""
        from softmax_lab.api.figures import TrainFigures

        return TrainFigures(self.evaluation)

    def summary(self) -> list[str]:
        """Return the score, how it was measured and what the model is, as a few paragraphs of plain text."""
        evaluation, run = self.evaluation, self.evaluation.run
        model = [f"Softmax regression on {sentences.chosen(run)}"]
        if run.choice.selects_columns:
            offered = counted(len(run.dataset.kinds), "column")
            model.append(f"It needs {len(self.columns):,} of the {offered}: {some(self.columns, LISTED_COLUMNS)}.")
        left_out = [f"Left out {quoted(name)}: {reason}." for name, reason in sentences.left_out(run).items()]
        score = [" ".join(sentences.headline(evaluation)), sentences.basis(run), sentences.overall(evaluation)]
        return ["\n".join(score), *decision_text.summary(evaluation), "\n".join(model + left_out)]

    def __repr__(self) -> str:
        return "\n\n".join([*self.summary(), *(f"! {found.title}. {found.detail}" for found in self.checks)])

    def _repr_html_(self) -> str:
        from jinja2 import Environment

        template = Environment(autoescape=True).from_string(Path(__file__).with_name("result.html").read_text("utf-8"))
        score, *others = self.summary()
        classes = listings.written("each class", listings.by_class(self.evaluation)).to_frame()
        return template.render(
            say=sentences,
            evaluation=self.evaluation,
            paragraphs=[" ".join(score.splitlines()[1:]), *others],
            checks=self.checks,
            classes=classes.to_html(index=False, border=0, max_rows=30),
            figures=list(self.figures),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with --json."""
        model = self.model
        return {
            "target": model.target,
            "classes": list(model.classes),
            "rows": model.rows,
            "shape": model.shape,
            "l2": model.l2,
            "columns": self.columns,
            "left_out": sentences.left_out(self.evaluation.run),
            "held_out": self.evaluation.record(),
            "checks": [_check_record(found) for found in self.checks],
            "notices": self.notices,
        }


def train(
    data: "Data",
    target: str | None = None,
    *,
    test: "Data | None" = None,
    progress: Progress = unwatched,
    **options: Any,
) -> TrainResult:
    """Train the automatic model on a DataFrame, or on the file at a path.

    The keywords are the options of `softmax-lab train`, such as `ignore=["id"]` or `max_columns=10`. What had to be
    assumed about the data comes as a warning, and data or options that can't be used raise InputError.
    """
    names = {option.name for option in fields(TrainOptions)}
    chosen = TrainOptions(target, **{name: value for name, value in options.items() if name in names})
    reading = {name: value for name, value in options.items() if name not in names}
    table = as_table(data, **reading)
    test_table = None if test is None else as_table(test, table.names, **reading)
    result = train_table(table, chosen, test_table, progress)
    for notice in result.notices:
        warnings.warn(notice, stacklevel=2)
    return result


def train_table(
    table: Table,
    options: TrainOptions,
    test: Table | None = None,
    progress: Progress = unwatched,
    notify: Callable[[list[str]], object] = lambda notices: None,
) -> TrainResult:
    """Train, evaluate and check. `notify` gets the notices as soon as they are known, some before the slow work."""
    data, fit, split = options.data_spec(table), options.fit_spec(), options.split_spec(table)
    dataset = Dataset.of(table, data)
    decision = options.decision_spec(dataset.classes)
    early_notices = training_notices(table, TrainingSpec(data))
    if fit.embeddings and not dataset.text_columns:
        early_notices.append("No column holds free text, so there is nothing to embed.")
    notify(early_notices)
    if fit.embeddings and dataset.text_columns:
        embedder.download(fit.sentence_encoder)
    trained = 0.95 if decision.target_accuracy is None else 0.6  # a target accuracy needs five more fits
    late_notices, training = list[str](), part(progress, 0, trained)
    if test is None:
        run = runs.train(table, TrainingSpec(data, split, fit), training)
    else:

        def lined_up(model: Model) -> Table:
            """Return the test table with its columns matched to the model's, and collect the notices about it."""
            matched = line_up(model, test)
            late_notices.extend(f"In the test table: {notice}" for notice in (*test.notices, *matched.notices))
            return matched.table

        run = runs.train_and_test(table, data, fit, split, lined_up, training)
        late_notices.extend(run.tested.notices)
    late_notices.extend(run.model.encoder.notices)
    evaluation = decide(evaluate(_with_options(run, vars(decision))), decision, part(progress, trained, 0.95))
    checks = check(evaluation, part(progress, 0.95, 1))
    progress(1, "")
    notify(late_notices)
    return TrainResult(evaluation, checks, early_notices + late_notices)


def training_notices(table: Table, spec: TrainingSpec) -> list[str]:
    """Return the notices about how the table's cells were parsed and which of its rows are used."""
    return [*all_notices(table, spec.target, spec.data.kinds, spec.data.missing), *Dataset.of(table, spec.data).notices]


def _with_options(run: runs.Run, options: Mapping[str, Any]) -> runs.Run:
    """The run with more options recorded in its model's provenance."""
    provenance = run.model.provenance
    provenance = provenance and structs.replace(
        provenance, options=provenance.options | json.decode(json.encode(options))
    )
    return replace(run, model=structs.replace(run.model, provenance=provenance))


def _check_record(found: Check) -> dict[str, Any]:
    """Return a failed check in types that JSON has."""
    remedy = found.remedy and {"label": found.remedy.label}
    return {"kind": found.kind, "title": found.title, "detail": found.detail, "remedy": remedy}
