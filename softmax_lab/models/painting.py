"""Points painted on a plane, and a model of them that is quick enough to refit after every stroke."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from softmax_core import fit, log_softmax, scores
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder
from softmax_lab.features.products import with_powers
from softmax_lab.features.rows import Rows
from softmax_lab.models.recipe import Recipe
from softmax_lab.tables import Kind, Table, as_numbers

Points = NDArray[np.float64]  # (points, 2)

AXES, TARGET = ("x1", "x2"), "class"
ASPECT = 1.5  # of the plane's visible part
DEGREES = (1, 2, 3, 5, 7)
MAX_POINTS = 25_000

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

    @cached_property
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
        """Without the points that a round rubber touches on its way along a path of places."""
        x, y = self.places.T
        spared = np.ones(len(x), bool)
        for rubber_x, rubber_y in along(path, int(min(4 * length(path) / radius, 2000)) + 2):
            spared &= (x - rubber_x) ** 2 + (y - rubber_y) ** 2 > radius**2
        return replace(self, points=self.points[spared], labels=self.labels[spared])


@dataclass(frozen=True, eq=False)
class Boundary:
    classes: list[int]
    degree: int
    encoder: Encoder
    theta: NDArray[np.float64]
    accuracy: float  # on the points that it was fitted to
    cost: float  # Akaike's criterion, halved

    @property
    def recipe(self) -> Recipe:
        """The same model, for the other pages."""
        kinds = tuple((name, Kind.NUMBER) for name in AXES)
        return Recipe(TARGET, kinds=kinds, optimiser="lbfgs", degree=self.degree, l2=_L2)

    def log_probabilities(self, points: Points) -> NDArray[np.float64]:
        """(points, classes)."""
        rows = Rows.of(Table.of("", dict(zip(AXES, points.T, strict=True))))
        return log_softmax(scores(self.theta, self.encoder.encode(rows).astype(float)))


def fit_boundary(painting: Painting, degree: int | None = None) -> Boundary | None:
    """Softmax regression on the powers of x1 and x2 up to a degree. None until there are two classes.

    Left to itself, it takes the degree with the least cost on a sample of the points.
    """
    if len(painting.classes) < 2:
        return None
    rows = Rows.of(painting.table)
    if degree is None:
        sample = rows.take(np.random.default_rng(0).permutation(len(rows))[:_JUDGED])
        best = _fit(painting, sample, DEGREES[0])
        for higher in DEGREES[1:]:
            if _parameters(painting, higher) >= best.cost:  # not even a perfect fit would pay for them
                break
            best = min(best, _fit(painting, sample, higher), key=lambda boundary: boundary.cost)
        if len(sample) == len(rows):
            return best
        degree = best.degree
    return _fit(painting, rows, degree)


def _fit(painting: Painting, rows: Rows, degree: int) -> Boundary:
    classes, y = np.unique(painting.labels, return_inverse=True)
    encoder = with_powers(Encoder.learn(rows, dict.fromkeys(AXES, Kind.NUMBER), (), "plain"), rows, degree, True)
    X, y = encoder.encode(rows).astype(float), y[rows.index]
    theta = fit(X, y, _L2, classes=len(classes), tolerance=_TOLERANCE).theta
    logs = log_softmax(scores(theta, X))
    cost = _parameters(painting, degree) - float(logs[np.arange(len(y)), y].sum())
    return Boundary(classes.tolist(), degree, encoder, theta, float(np.mean(logs.argmax(1) == y)), cost)


def _parameters(painting: Painting, degree: int) -> int:
    return (len(painting.classes) - 1) * (degree + 1) * (degree + 2) // 2


def length(path: Points) -> float:
    return float(_distances(path)[-1])


def along(path: Points, count: int) -> Points:
    """Evenly spaced positions from a path's start to its end."""
    distances = _distances(path)
    return np.column_stack([np.interp(np.linspace(0, distances[-1], count), distances, axis) for axis in path.T])


def _distances(path: Points) -> NDArray[np.float64]:
    return np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
