"""Points painted on a plane, and a model of them that is quick enough to refit after every stroke."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from softmax_core import fit, log_softmax, scores
from softmax_lab.drawing.paths import Points, along, length
from softmax_lab.errors import InputError
from softmax_lab.exploration.plane import Axis, Plane, through_columns
from softmax_lab.features.encoder import Encoder
from softmax_lab.features.products import with_powers
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import Model
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import Kind, as_numbers
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec

AXES, TARGET = ("x1", "x2"), "class"
ASPECT = 1.5  # of the plane's visible part
DEGREES = (1, 2, 3, 5, 7)
MAX_POINTS = 25_000

_KINDS = dict.fromkeys(AXES, Kind.NUMBER)
_L2 = 1e-4
_TOLERANCE = 1e-3  # finer than the picture can show
_JUDGED = 600  # points that choose the degree


@dataclass(frozen=True, eq=False)
class Painting:
    """A *place* is a position on the screen, in heights of the picture from its top left corner."""

    points: Points = field(default_factory=lambda: np.empty((0, 2)))
    labels: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    corner: tuple[float, float] = (-6.0, 4.0)  # the point at the top left
    height: float = 8.0

    @classmethod
    def over(cls, generated: Table) -> "Painting":
        """A generated table, with room around it."""
        points = np.column_stack([as_numbers(generated[name]).values for name in AXES])
        height = 1.2 * float((np.ptp(points, axis=0) / (ASPECT, 1)).max()) or 1.0
        x, y = ((points.min(0) + points.max(0)) / 2).tolist()
        labels = as_numbers(generated[TARGET]).values.astype(np.intp)
        return cls(points, labels, (x - ASPECT * height / 2, y + height / 2), height)

    @property
    def places(self) -> Points:
        return (self.points - self.corner) / (self.height, -self.height)

    @property
    def classes(self) -> list[int]:
        return np.unique(self.labels).tolist()

    def table(self) -> Table:
        return Table.of("painted points", {**dict(zip(AXES, self.points.T, strict=True)), TARGET: self.labels})

    def at(self, places: Points) -> Points:
        return (self.corner + places.clip(0, (ASPECT, 1)) * (self.height, -self.height)).round(4)

    def painted(self, places: Points, label: int) -> "Painting":
        if len(self.labels) + len(places) > MAX_POINTS:
            raise InputError(f"A painting holds at most {MAX_POINTS:,} points. Erase some first.")
        labels = np.append(self.labels, np.full(len(places), label))
        return replace(self, points=np.concatenate([self.points, self.at(places)]), labels=labels)

    def erased(self, path: Points, radius: float) -> "Painting":
        """Without the points that a round rubber touches on its way along a path of places.

        If a whole class goes, those above it move down, since the other pages colour classes by their order.
        """
        x, y = self.places.T
        spared = np.ones(len(x), bool)
        for rubber_x, rubber_y in along(path, int(min(4 * length(path) / radius, 2000)) + 2):
            spared &= (x - rubber_x) ** 2 + (y - rubber_y) ** 2 > radius**2
        labels = self.labels[spared]
        if labels.max(initial=0) > 1:
            labels = np.unique(labels, return_inverse=True)[1]
        return self if spared.all() else replace(self, points=self.points[spared], labels=labels)


@dataclass(frozen=True, eq=False)
class Boundary:
    """A model of a painting. Its classes are the painting's, in order."""

    rows: Rows  # that it was fitted to
    model: Model
    degree: int
    right: int  # how many of the rows lie in their own class's region
    cost: float  # Akaike's criterion, halved

    @property
    def spec(self) -> TrainingSpec:
        """The same model, for the other pages."""
        return TrainingSpec.of(TARGET, kinds=tuple(_KINDS.items()), optimiser="lbfgs", degree=self.degree, l2=_L2)

    def probabilities(self, points: Points) -> NDArray[np.float64]:
        """(points, classes)."""
        return self.model.probabilities(Rows.of(Table.of("", dict(zip(AXES, points.T, strict=True)))))

    def plane(self, painting: Painting) -> Plane:
        """The model over the part of the plane that is on view."""
        (left, top), height = painting.corner, painting.height
        axes = Axis(AXES[0], left, left + ASPECT * height), Axis(AXES[1], top - height, top)
        return through_columns(self.model, self.rows.take(slice(0)), AXES, axes)


def fit_boundary(painting: Painting, degree: int | None = None, progress: Progress = unwatched) -> Boundary | None:
    """Softmax regression on the powers of x1 and x2 up to a degree. None until there are two classes.

    Left to itself, it takes the lowest degree that separates a sample of the points, or else the one that costs least.
    """
    if len(painting.classes) < 2:
        return None
    rows = Rows.of(painting.table())
    if degree is None:
        sample, tried = rows.take(np.random.default_rng(0).permutation(len(rows))[:_JUDGED]), []
        for candidate in DEGREES:
            tried.append(best := _fit(painting, sample, candidate, progress))
            if best.right == len(sample):
                break
        else:
            best = min(tried, key=lambda boundary: boundary.cost)
        if len(sample) == len(rows):
            return best
        degree = best.degree
    return _fit(painting, rows, degree, progress)


def _fit(painting: Painting, rows: Rows, degree: int, progress: Progress) -> Boundary:
    classes, y = np.unique(painting.labels, return_inverse=True)
    encoder = with_powers(Encoder.learn(rows, _KINDS, (), "plain"), rows, degree, True)
    X, y = encoder.encode(rows).astype(float), y[rows.index]
    theta = fit(X, y, _L2, classes=len(classes), tolerance=_TOLERANCE, on_step=lambda _: progress(0, "")).theta
    logs = log_softmax(scores(theta, X))
    cost = theta[1:].size - float(logs[np.arange(len(y)), y].sum())
    names = tuple(map(str, classes))
    model = Model(TARGET, names, encoder, theta, X.mean(0), "plain", _L2, False, len(rows), rows.table.names)
    return Boundary(rows, model, degree, int(np.sum(logs.argmax(1) == y)), cost)
