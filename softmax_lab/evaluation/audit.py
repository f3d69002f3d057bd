"""The label audit: the labels that are likeliest to be wrong, according to out-of-fold predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from softmax_lab.evaluation.metrics import Index
from softmax_lab.prediction.explanations import reasons_between
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.tables import Column, Table, unique_names
from softmax_lab.tables.arrays import Floats
from softmax_lab.training.dataset import POOLED, Dataset
from softmax_lab.training.run import Run
from softmax_lab.training.splits import fold_positions
from softmax_lab.wording import counted

FLATTERS = (
    "A score on labels that were corrected to agree with the model flatters it. For an honest score, test on rows "
    "that were labelled without its help."
)


@dataclass(frozen=True, eq=False)
class Audit:
    """The suspect rows, whose label is not their out-of-fold predicted class. The least likely label comes first."""

    dataset: Dataset  # all the rows that were audited
    rows: Index  # (suspects,) positions in the table
    labels: Index  # (suspects,) indices into the dataset's classes
    suggested: Index  # (suspects,) the likeliest class
    confidence: Floats  # (suspects,) the probability of the suggested class
    label_probability: Floats  # (suspects,)
    reasons: list[str]  # for the suggested class and against the label

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def audited(self) -> int:
        """The number of the table's rows that were judged."""
        return len(np.unique(self.dataset.rows.index))

    def records(self) -> list[dict[str, Any]]:
        """Return each suspect's line, label, suggestion, confidence and reasons, in types that JSON has."""
        classes, lines = self.dataset.classes, self.dataset.table.lines[self.rows].tolist()
        return [
            {"line": line, "label": classes[label], "suggested": classes[suggested], "confidence": sure, "reasons": why}
            for line, label, suggested, sure, why in zip(
                lines, self.labels, self.suggested, self.confidence.tolist(), self.reasons, strict=True
            )
        ]

    def summary(self) -> str:
        """Return how many rows were audited and how many are suspects, in words."""
        audited = counted(self.audited, "labelled row")
        if not len(self):
            return f"The model agrees with all {audited}, each judged by a fit that had not seen it."
        return (
            f"The model doubts the label in {len(self):,} of {audited}, each judged by a fit that had not seen it. "
            "The least likely labels come first; further down, it is more often the model that is wrong."
        )

    def table(self) -> Table:
        """Return the suspects as a table: line, suggestion, confidence and reasons, then the row's own cells."""
        source = self.dataset.table.take(self.rows)
        added: dict[str, Any] = {
            "line": source.lines,
            "suggested": [self.dataset.classes[index] for index in self.suggested],
            "confidence": self.confidence.round(6),
            "label_probability": self.label_probability.round(6),
            "reasons": self.reasons,
        }
        names = unique_names([*source.names, *added])[len(source.names) :]
        columns = [Column.of(name, cells) for name, cells in zip(names, added.values(), strict=True)]
        return replace(source, columns=(*columns, *source.columns), problems={})


def audit(run: Run, progress: Progress = unwatched) -> Audit:
    """Return the run's likeliest wrong labels, from five-fold cross-validation with its features and penalty."""
    dataset = run.dataset
    folds = fold_positions(dataset, run.spec.split.seed)
    probabilities, reasons = np.empty((len(dataset), len(dataset.classes))), np.full(len(dataset), "", dtype=object)
    for number, (training, test) in enumerate(folds):
        model = run.refit(dataset.take(training), part(progress, number / len(folds), (number + 1) / len(folds)))
        probabilities[test] = model.probabilities(dataset.rows.take(test))
        doubted = test[probabilities[test].argmax(axis=1) != dataset.y[test]]
        favoured = probabilities[doubted].argmax(axis=1)
        reasons[doubted] = reasons_between(model, dataset.rows.take(doubted), favoured, dataset.y[doubted])

    likeliest, of_label = probabilities.argmax(axis=1), probabilities[np.arange(len(dataset)), dataset.y]
    # A row of a table of counts is in the dataset many times, and the pooled class is no label to give a row.
    once = np.unique(dataset.rows.index, return_index=True)[1]
    suspects = once[(likeliest[once] != dataset.y[once]) & (np.array(dataset.classes)[likeliest[once]] != POOLED)]
    suspects = suspects[np.argsort(of_label[suspects], kind="stable")]
    return Audit(
        dataset,
        rows=dataset.rows.index[suspects],
        labels=dataset.y[suspects],
        suggested=likeliest[suspects],
        confidence=probabilities[suspects].max(axis=1),
        label_probability=of_label[suspects],
        reasons=reasons[suspects].tolist(),
    )


def corrected(dataset: Dataset, labels: Mapping[int, int]) -> Table:
    """Return a copy of the dataset's table with new labels, given as class indices by position in the table.

    A new label is copied from a cell of that class, so it is spelled and formatted as the file has it.
    """
    table, target = dataset.table, dataset.spec.target
    source = np.arange(len(table))
    for row, label in labels.items():
        members = dataset.rows.index[dataset.y == label]
        codes = table[target].codes[members]
        source[row] = members[np.argmax(codes == np.bincount(codes).argmax())]
    columns = tuple(column.take(source) if column.name == target else column for column in table.columns)
    name = f"{table.stem.removesuffix('-corrected')}-corrected{PurePath(table.name.removesuffix('.gz')).suffix}"
    return replace(table, name=name, columns=columns, notices=tuple(dict.fromkeys((*table.notices, FLATTERS))))
