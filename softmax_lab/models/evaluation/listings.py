"""The evaluation's tables, as columns by heading."""

import base64
import io

import numpy as np

from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.models.evaluation.results import Evaluation
from softmax_lab.models.task import Index
from softmax_lab.tables import Table
from softmax_lab.tables.table import unique_names

Listing = dict[str, list[str] | np.ndarray]
MOST_COLUMNS = 40


def by_class(result: Evaluation) -> Listing:
    return {
        "Class": list(result.classes),
        "Rows": result.support,
        "Precision": result.precision,
        "Recall": result.recall,
        "F1": result.f1,
        "AUC": result.auc,
        "Avg. precision": np.array([ranking.average_precision for ranking in result.rankings]),
    }


def rows(result: Evaluation, positions: Index, classes: bool = True) -> Listing:
    """Tested rows with their cells as typed. Pixels are left to `pictures`."""
    run = result.run
    table, index = run.table, run.tested.rows.index[positions]
    listing: Listing = {"Line": table.lines[index]}
    if classes:
        listing["Actual"] = [result.classes[label] for label in run.tested.y[positions]]
        listing["Predicted"] = [result.classes[label] for label in result.predicted[positions]]
    listing["Confidence"] = result.confidence[positions]
    hidden = {run.recipe.target, *run.task.pixels}
    names = [name for name in table.names if name not in hidden][:MOST_COLUMNS]
    headings = unique_names(["Picture", *listing, *names])[1 + len(listing) :]
    return listing | {heading: table[name].cells(index) for heading, name in zip(headings, names, strict=True)}


def pictures(result: Evaluation, positions: Index) -> list[str]:
    """Tested rows as PNG data addresses, dark on light, or nothing if the table holds no pictures."""
    run = result.run
    if not run.task.pixels or not len(positions):
        return []
    from PIL import Image

    found = Rows.of(run.table.take(run.tested.rows.index[positions]))
    addresses = []
    for image in Picture.learn(found, run.task.pixels, standardise=True, strokes=False).images(found):
        Image.fromarray((255 - 255 * image.clip(0, 1)).astype(np.uint8)).save(file := io.BytesIO(), "PNG")
        addresses.append("data:image/png;base64," + base64.b64encode(file.getvalue()).decode())
    return addresses


def written(listing: Listing) -> Table:
    """With the figures rounded for reading, and a dash for one that does not exist."""

    def cells(values: list[str] | np.ndarray) -> list[str]:
        if isinstance(values, list) or values.dtype.kind != "f":
            return list(map(str, values))
        return ["–" if np.isnan(value) else f"{value:.3f}" for value in values]

    return Table.of("", {heading: cells(values) for heading, values in listing.items()})
