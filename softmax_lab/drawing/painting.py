"""Points painted on a plane, and a model of them that is quick enough to refit after every stroke."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from softmax_core.metrics import log_losses
from softmax_lab.drawing.paths import Stroke, path_length, resample
from softmax_lab.errors import InputError
from softmax_lab.exploration.plane import Axis, Plane, through_columns
from softmax_lab.models.model import Model
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import Kind, as_numbers
from softmax_lab.tables import Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec
from softmax_lab.training.fitting import fit_model
from softmax_lab.training.history import sample
from softmax_lab.training.specs import DataSpec, ManualFit, TrainingSpec

AXES, TARGET = ("x1", "x2"), "class"
ASPECT = 1.5  # of the plane's visible part
DEGREES = (1, 2, 3, 5, 7)
MAX_POINTS = 25_000

_DATA = DataSpec(TARGET, kinds=tuple((name, Kind.NUMBER) for name in AXES), frequency="")
_L2 = 1e-4
_TOLERANCE = 1e-3  # finer than the picture can show
_CHOOSING_POINTS = 600  # the degree is chosen on a sample of this many


@dataclass(frozen=True, eq=False)
class Painting:
    """Labelled points, and the part of the plane that is on view.

    A *point* is (x1, x2), with x2 up. A *place* is a position on the screen, in heights of the picture from its top
    left corner.
    """

    points: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 2)))
    labels: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    corner: tuple[float, float] = (-6.0, 4.0)  # the point at the top left
    height: float = 8.0

    @classmethod
    def from_table(cls, generated: Table) -> "Painting":
        """Return the points of a generated table, with room around them."""
        points = np.column_stack([as_numbers(generated[name]).values for name in AXES])
        height = 1.2 * float((np.ptp(points, axis=0) / (ASPECT, 1)).max()) or 1.0
        x, y = ((points.min(0) + points.max(0)) / 2).tolist()
        labels = as_numbers(generated[TARGET]).values.astype(np.intp)
        return cls(points, labels, (x - ASPECT * height / 2, y + height / 2), height)

    @property
    def places(self) -> NDArray[np.float64]:
        """Where each point is on the screen, (points, 2)."""
        return (self.points - self.corner) / (self.height, -self.height)

    @property
    def classes(self) -> list[int]:
        """The labels in use, in order."""
        return np.unique(self.labels).tolist()

    def table(self) -> Table:
        """Return the points as a table with the columns x1, x2 and class."""
        return Table.of("painted points", {**dict(zip(AXES, self.points.T, strict=True)), TARGET: self.labels})

    def points_at(self, places: Stroke) -> NDArray[np.float64]:
        """Return the points at some places, (places, 2). A place outside the picture counts as on its edge."""
        return (self.corner + places.clip(0, (ASPECT, 1)) * (self.height, -self.height)).round(4)

    def painted(self, places: Stroke, label: int) -> "Painting":
        """Return the painting with a new point of this class at each place. Raises InputError if it is full."""
        if len(self.labels) + len(places) > MAX_POINTS:
            raise InputError(f"A painting holds at most {MAX_POINTS:,} points. Erase some first.")
        labels = np.append(self.labels, np.full(len(places), label))
        return replace(self, points=np.concatenate([self.points, self.points_at(places)]), labels=labels)

    def erased(self, path: Stroke, radius: float) -> "Painting":
        """Return the painting without the points that a round rubber touches on its way along a path of places.

        If a label above 1 is left, the labels are renumbered 0, 1, 2, … in order, since the other pages colour classes
        by their order. If no point is touched, the same object is returned.
        """
        x, y = self.places.T
        spared = np.ones(len(x), bool)
        for rubber_x, rubber_y in resample(path, int(min(4 * path_length(path) / radius, 2000)) + 2):
            spared &= (x - rubber_x) ** 2 + (y - rubber_y) ** 2 > radius**2
        labels = self.labels[spared]
        if labels.max(initial=0) > 1:
            labels = np.unique(labels, return_inverse=True)[1]
        return self if spared.all() else replace(self, points=self.points[spared], labels=labels)


@dataclass(frozen=True, eq=False)
class PaintingFit:
    """A model of a painting. Its classes are the painting's, in order."""

    dataset: Dataset  # that it was fitted to
    model: Model
    degree: int
    correct: int  # how many of the points are classified correctly
    aic: float  # Akaike's information criterion

    @property
    def spec(self) -> TrainingSpec:
        """The training options with which the other pages fit the same degree and penalty to the painted table."""
        return TrainingSpec(_DATA, fit=ManualFit("lbfgs", l2=_L2, degree=self.degree))

    def probabilities(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the probabilities, (points, classes), at some points, (points, 2)."""
        return self.model.probabilities(self.model.parse(Table.of("", dict(zip(AXES, points.T, strict=True)))))

    def plane(self, painting: Painting) -> Plane:
        """Return the grid of features over the painting's visible rectangle, from which its regions are drawn."""
        (left, top), height = painting.corner, painting.height
        axes = Axis(AXES[0], left, left + ASPECT * height), Axis(AXES[1], top - height, top)
        return through_columns(self.model, self.dataset.rows.take(slice(0)), AXES, axes)


def fit_painting(painting: Painting, degree: int | None = None, progress: Progress = unwatched) -> PaintingFit | None:
    """Fit softmax regression to the powers of x1 and x2 up to a degree. Return None until there are two classes.

    Without a degree, it takes the lowest that separates a sample of the points, or else the one with the lowest AIC.
    """
    if len(painting.classes) < 2:
        return None
    dataset = Dataset.of(painting.table(), _DATA)
    if degree is not None:
        return _fit_degree(dataset, degree, progress)
    few = sample(dataset, _CHOOSING_POINTS)
    best = _fit_best_degree(few, progress)
    return best if len(few) == len(dataset) else _fit_degree(dataset, best.degree, progress)


def _fit_best_degree(dataset: Dataset, progress: Progress) -> PaintingFit:
    """Return the first fit in DEGREES that gets every point right, or else the one with the lowest AIC."""
    tried = []
    for degree in DEGREES:
        tried.append(_fit_degree(dataset, degree, progress))
        if tried[-1].correct == len(dataset):
            return tried[-1]
    return min(tried, key=lambda fit: fit.aic)


def _fit_degree(dataset: Dataset, degree: int, progress: Progress) -> PaintingFit:
    """Fit the dataset with polynomial features of this degree."""
    model, _ = fit_model(dataset, FeatureSpec(degree=degree), _L2, progress, tolerance=_TOLERANCE)
    P = model.probabilities(dataset.rows)
    aic = 2 * model.theta[1:].size + 2 * float(log_losses(dataset.y, P).sum())
    return PaintingFit(dataset, model, degree, int(np.sum(P.argmax(1) == dataset.y)), aic)
