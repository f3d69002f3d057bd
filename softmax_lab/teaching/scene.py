"""The plane that a run's decision regions are drawn on, and the rows that are drawn on it."""

from dataclasses import dataclass

import numpy as np

from softmax_core import scores, softmax, to_dense
from softmax_lab.exploration.plane import Plane, drawable, projected, through_columns
from softmax_lab.models.model import Model
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.history import sample
from softmax_lab.training.run import Run
from softmax_lab.wording import listed, percent, quoted

MOST_POINTS = 1500
RANKING_ROWS = 200


@dataclass(frozen=True, eq=False)
class Scene:
    """A plane with rows on it. The arrays have an entry for each of `plane.points`."""

    plane: Plane
    rows: np.ndarray  # positions in the table, counted from 0
    y: np.ndarray
    in_test_set: np.ndarray
    # (points, classes) after the last step. None if the plane covers every column, and so determines them.
    probabilities: np.ndarray | None
    caption: str  # what kind of picture this is; it may hold column names


def all_columns_if_drawable(model: Model) -> tuple[str, ...]:
    """Return the model's columns if there are only one or two and each can be an axis, and otherwise ()."""
    names = tuple(drawable(model))
    return names if len(names) == len(model.encoder.column_encoders) <= 2 else ()


def columns_by_influence(run: Run) -> list[str]:
    """Return the columns that can be an axis, by decreasing influence on the logits. Interactions are ignored."""
    model = run.holdout.model
    X = run.holdout.objective(sample(run.holdout.train, RANKING_ROWS)).X
    spreads = model.theta[:, 1:].std(axis=0)

    def influence(name: str) -> float:
        features = model.encoder.slices[name]
        return float((spreads[features] * to_dense(X[:, features]).std(axis=0)).max(initial=0))

    return sorted(drawable(model), key=influence, reverse=True)


def build_scene(run: Run, columns: tuple[str, ...], dataset: Dataset | None = None) -> Scene:
    """Return rows on the plane of one or two columns or, given none, on a projection.

    The rows are those of `dataset`, a part of the run's, or else a random sample.
    """
    model = run.holdout.model
    dataset = dataset or sample(run.dataset, MOST_POINTS)
    if columns:
        plane = through_columns(model, dataset.rows.fresh(), columns)
        sentences = _slice_caption(model, columns, plane)
        complete = len(columns) == len(model.encoder.column_encoders)
        probabilities = None if complete else model.probabilities(dataset.rows.fresh())
    else:
        X = run.holdout.objective(dataset).X
        plane, probabilities = projected(model, X), softmax(scores(model.theta, X))
        drawn = scores(plane.coefficients(model.theta), plane.points)  # a projection's terms are 1 and its two axes
        agreement = float(np.mean(drawn.argmax(axis=1) == probabilities.argmax(axis=1)))
        sentences = [
            f"A projection of all {model.encoder.width:,} features onto the plane where the final logits vary most.",
            f"{percent(agreement)} of the points lie in the region of the class that the model gives them.",
        ]
    if len(dataset) < len(run.dataset):
        sentences.append(f"The points are a random {len(dataset):,} of the {len(run.dataset):,} rows.")
    if unplaced := int(np.isnan(plane.points).any(axis=1).sum()):
        sentences.append(f"Left out for a blank or a rare level: {unplaced:,}.")
    in_test_set = np.isin(dataset.rows.index, run.holdout.test.rows.index)
    return Scene(plane, dataset.rows.index, dataset.y, in_test_set, probabilities, " ".join(sentences))


def _slice_caption(model: Model, columns: tuple[str, ...], plane: Plane) -> list[str]:
    """Return the caption's sentences for a plane along one or two columns: what is held fixed or jittered."""
    sentences = []
    if len(model.encoder.column_encoders) > len(columns):
        sentences.append(
            f"A slice along {listed([quoted(name) for name in columns])}, with the other columns held at their median "
            "or commonest value. Rows have their own values there, so some lie in another class's region."
        )
    if plane.y is None:
        sentences.append("Each curve is a class's probability, and each class's rows lie in a lane below.")
    if any(axis and axis.levels for axis in (plane.x, plane.y)):
        sentences.append("Rows are spread out within each level.")
    return sentences
