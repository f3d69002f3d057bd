"""Evaluation: its figures beside scikit-learn's, the time of the checks and the report, and what the leak check finds.

The folder of tables needs a manifest.json that lists each file and its target.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn import metrics
from sklearn.calibration import calibration_curve

from benchmarks.timing import best_time, duration, parser, print_table
from softmax_lab import examples
from softmax_lab.evaluation import check, evaluate
from softmax_lab.evaluation.leaks import find_leaks
from softmax_lab.inference import analyse
from softmax_lab.io import read
from softmax_lab.reporting.report import coefficients_or_reason, report
from softmax_lab.schema import labels
from softmax_lab.tables import Column, Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.run import train
from softmax_lab.training.specs import DataSpec, TrainingSpec
from tests.evaluation.planted import planted_leaks


def peer_figures(y: np.ndarray, P: np.ndarray) -> None:
    predicted = P.argmax(axis=1)
    metrics.confusion_matrix(y, predicted)
    metrics.precision_recall_fscore_support(y, predicted, zero_division=np.nan)
    calibration_curve(predicted == y, P.max(axis=1), n_bins=10)
    for label in np.unique(y):
        metrics.roc_curve(y == label, P[:, label])
        metrics.precision_recall_curve(y == label, P[:, label])


def speed(table: Table, target: str) -> list[object]:
    run = train(table, TrainingSpec.of(target, shape="plain"))
    result = evaluate(run)
    ours, peer = best_time(partial(evaluate, run)), best_time(partial(peer_figures, run.tested.y, run.probabilities))
    checking = best_time(partial(check, result))
    checks, analysis = check(result), partial(analyse, run.dataset)
    reporting = best_time(lambda: report(result, checks, coefficients_or_reason(analysis)), repeats=2)
    return [table.name, duration(ours), f"{peer / ours:.0f}×", duration(checking), duration(reporting)]


def leaks(tables: list[tuple[Table, str]]) -> Iterator[list[object]]:
    def flagged(table: Table, target: str, *more: Column) -> list[str]:
        dataset = Dataset.of(replace(table, columns=(*table.columns, *more)), DataSpec(target))
        return [leak.column for leak in find_leaks(dataset)]

    for table, target in tables:
        planted = planted_leaks(labels(table, target).y)
        missed = [form for form in planted if flagged(table, target, Column.of("new", planted[form])) != ["new"]]
        found = f"{len(planted) - len(missed)} of {len(planted)}"
        yield [table.name, ", ".join(flagged(table, target)) or "none", found, ", ".join(missed)]


def main() -> None:
    folder = parser(__doc__).parse_args().tables
    tables = [(examples.load(name), example.target) for name, example in examples.EXAMPLES.items()]
    for entry in json.loads((folder / "manifest.json").read_text("utf-8")) if folder else []:
        tables.append((read((folder / entry["file"]).read_bytes(), entry["file"]), entry["target"]))
    print_table("Leaks", ["Table", "Flagged as it is", "Planted leaks found", "Missed"], leaks(tables))
    header = ["Table", "Figures and curves", "Against scikit-learn", "Checks", "Report"]
    print_table("Evaluation", header, (speed(*pair) for pair in tables))


if __name__ == "__main__":
    main()
