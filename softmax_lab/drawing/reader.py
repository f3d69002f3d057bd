"""The digit readers that ship: two softmax regressions, one on raw pixels and one on stroke features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softmax_core import scores, softmax
from softmax_lab.drawing.ink import checked, render
from softmax_lab.features.strokes import Pictures, stroke_features

WEIGHTS = Path(__file__).parents[1] / "models" / "digits" / "weights.npz"
SCRIBBLE = 10  # an eleventh class, for drawings that are no digit

VIEWS: dict[str, Callable[[Pictures], NDArray[np.float32]]] = {
    "strokes": stroke_features,
    "pixels": lambda pictures: pictures.reshape(len(pictures), -1),
}


@dataclass(frozen=True, eq=False)
class Reader:
    view: str  # a key of VIEWS
    theta: NDArray[np.float64]  # (11, features + 1), intercepts first
    common: NDArray[np.float64]  # (directions, features): what most drawings share, which a lesson leaves alone
    prepare: Callable[[Pictures], Pictures] = np.asarray  # into the size and units of its training pictures

    def features(self, pictures: Pictures) -> NDArray[np.float64]:
        return VIEWS[self.view](self.prepare(pictures)).astype(float)

    def probabilities(self, picture: Pictures) -> NDArray[np.float64]:
        """Of the ten digits. What goes to 'scribble' is shared out evenly: it adds doubt and favours no digit."""
        eleven = softmax(scores(self.theta, self.features(picture[None])))[0]
        return eleven[:SCRIBBLE] + eleven[SCRIBBLE] / SCRIBBLE


@cache
def shipped(view: str) -> Reader:
    with np.load(WEIGHTS) as saved:
        return Reader(view, saved[f"{view}_theta"].astype(float), saved[f"{view}_common"].astype(float))


def read_digit(strokes: Iterable[ArrayLike]) -> NDArray[np.float64]:
    """The probabilities of 0 to 9, from lists of (x, y) points with y down, at any position and scale."""
    return shipped("strokes").probabilities(render(checked(strokes)))
