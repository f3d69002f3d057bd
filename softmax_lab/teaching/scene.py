"""The plane that a run is drawn on, and the rows that are drawn on it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_core import scores
from softmax_lab.exploration.plane import Plane, drawable, projected, through_columns
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import Model
from softmax_lab.training.history import features, sample
from softmax_lab.training.run import Run
from softmax_lab.wording import listed, percent, quoted

MOST_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Scene:
    plane: Plane
    y: NDArray[np.intp]
    held: NDArray[np.bool_]
    about: str  # what kind of picture this is; it may hold column names


def whole_view(model: Model) -> tuple[str, ...]:
    """The model's one or two columns, if that is all that it reads."""
    names = tuple(drawable(model))
    return names if len(names) == len(model.encoder.sources) <= 2 else ()


def by_weight(run: Run) -> list[str]:
    """The columns that can be an axis, those first that move the scores most. Products are not counted."""
    model, X = run.holdout.model, features(run.holdout, sample(run.holdout.train, 200))[0]
    starts, sways, sizes = model.encoder.starts, model.theta[:, 1:].std(axis=0) * X.std(axis=0), {}
    for source, start, end in zip(model.encoder.sources, starts, starts[1:], strict=False):
        sizes[source.name] = sways[start:end].max(initial=0)
    return sorted(drawable(model), key=lambda name: -sizes[name])


def stage(run: Run, columns: tuple[str, ...]) -> Scene:
    """The holdout fit's model over one or two columns or, given none, over a projection."""
    model, dataset = run.holdout.model, sample(run.dataset, MOST_POINTS)
    if columns:
        plane = through_columns(model, Rows.of(run.table, dataset.rows.index), columns)
        about = _about_columns(model, columns, plane)
    else:
        X = features(run.holdout, dataset)[0].astype(np.float64)
        plane = projected(model, X)
        drawn = scores(plane.coefficients(model.theta), plane.points)  # a projection's terms are 1 and its two axes
        agreed = float(np.mean(drawn.argmax(axis=1) == scores(model.theta, X).argmax(axis=1)))
        about = (
            f"A projection of all {model.encoder.width:,} features onto the plane where the final scores vary most. "
            f"{percent(agreed)} of the points lie in the region of the class that the model gives them."
        )
    if len(dataset) < len(run.dataset):
        about += f" The points are a random {len(dataset):,} of the {len(run.dataset):,} rows."
    if unplaced := int(np.isnan(plane.points).any(axis=1).sum()):
        about += f" Left out for a blank or a rare level: {unplaced:,}."
    return Scene(plane, dataset.y, np.isin(dataset.rows.index, run.holdout.test.rows.index), about.strip())


def _about_columns(model: Model, columns: tuple[str, ...], plane: Plane) -> str:
    sentences = []
    if len(model.encoder.sources) > len(columns):
        sentences.append(
            f"A slice along {listed([quoted(name) for name in columns])}, with the other columns held at their median "
            "or commonest value. Rows have their own values there, so some lie in another class's region."
        )
    if plane.y is None:
        sentences.append("Each curve is a class's probability, and each class's rows lie in a lane below.")
    if any(axis and axis.levels for axis in (plane.x, plane.y)):
        sentences.append("Rows are spread out within each level.")
    return " ".join(sentences)
