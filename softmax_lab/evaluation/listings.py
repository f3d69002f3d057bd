"""The evaluation's tables, as columns by heading."""

import numpy as np
from numpy.typing import NDArray

from softmax_lab.evaluation.results import Evaluation
from softmax_lab.evaluation.review import review
from softmax_lab.features.picture import PictureEncoder
from softmax_lab.schema import TypedRows
from softmax_lab.tables import Table, unique_names
from softmax_lab.training.dataset import Dataset, Index
from softmax_lab.wording import percent

Listing = dict[str, list[str] | np.ndarray]
MOST_COLUMNS = 40


def by_class(result: Evaluation) -> Listing:
    """Return each class's rows, precision, recall, F1, AUC and average precision."""
    return {
        "Class": list(result.classes),
        "Rows": result.support,
        "Precision": result.precision,
        "Recall": result.recall,
        "F1": result.f1,
        "AUC": result.auc,
        "Avg. precision": result.average_precision,
    }


def predictions(result: Evaluation, positions: Index) -> Listing:
    """Return the line, actual class, prediction and confidence of the tested rows at these positions."""
    run = result.run
    return {
        "Line": run.tested.table.lines[run.tested.rows.index[positions]],
        "Actual": [result.classes[label] for label in run.tested.y[positions]],
        "Predicted": [result.classes[label] for label in result.predicted[positions]],
        "Confidence": result.confidence[positions],
    }


def rows(result: Evaluation, positions: Index) -> Listing:
    """Return `predictions`, followed by the rows' cells as typed. Pixels are left to `pictures`."""
    run, listing = result.run, predictions(result, positions)
    index, hidden = run.tested.rows.index[positions], {run.spec.target, *run.dataset.pixels}
    names = [name for name in run.tested.table.names if name not in hidden][:MOST_COLUMNS]
    headings = unique_names([*listing, *names])[len(listing) :]
    return listing | {
        heading: run.tested.table[name].cells(index) for heading, name in zip(headings, names, strict=True)
    }


def pictures(dataset: Dataset, rows: Index) -> NDArray[np.float32]:
    """Return these rows of a table of pictures, as (rows, side, side) with paper at 0 and ink at 1."""
    found = TypedRows.of(dataset.table.take(rows))
    return PictureEncoder.learn(found, dataset.pixels, standardise=True, strokes=False).images(found)


def review_levels(result: Evaluation) -> Listing:
    """Return what a few usual thresholds for sending rows to a person would do."""
    thresholds = (0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
    found = [review(result, result.confidence >= below) for below in thresholds]
    return {
        "Send below": [f"{below:.0%}" if below else "None" for below in thresholds],
        "Automated": [percent(one.coverage) for one in found],
        "Accuracy": [percent(one.accuracy) if one.automated else "–" for one in found],
        "Rows sent": np.array([one.sent for one in found]),
        "Mistakes left": np.array([one.slipped for one in found]),
    }


def automated_by_class(result: Evaluation) -> Listing:
    """Return each class's precision and recall among the automated rows, the worst class first."""
    found = result.review
    order = np.argsort(np.fmin(found.precision, found.recall), kind="stable")
    return {
        "Class": [result.classes[index] for index in order],
        "Rows": result.support[order],
        "Automated": found.counts.sum(axis=1)[order],
        "Precision": found.precision[order],
        "Recall": found.recall[order],
    }


def written(name: str, listing: Listing) -> Table:
    """Return a listing as a table of text, with figures rounded and a dash for one that does not exist."""

    def cells(values: list[str] | np.ndarray) -> list[str]:
        if isinstance(values, list) or values.dtype.kind != "f":
            return list(map(str, values))
        return ["–" if np.isnan(value) else f"{value:.3f}" for value in values]

    return Table.of(name, {heading: cells(values) for heading, values in listing.items()})
