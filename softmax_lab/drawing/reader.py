"""The digit readers that ship: two softmax regressions, one on raw pixels and one on stroke features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softmax_core import scores, softmax
from softmax_lab.drawing.ink import as_strokes, render
from softmax_lab.features.strokes import Pictures, stroke_features

WEIGHTS = Path(__file__).parents[1] / "models" / "digits" / "weights.npz"
SCRIBBLE = 10  # an eleventh class, for drawings that are no digit

# Each takes pictures (m, side, side) to features (m, n).
FEATURE_MAPS: dict[str, Callable[[Pictures], NDArray[np.float32]]] = {
    "strokes": stroke_features,
    "pixels": lambda pictures: pictures.reshape(len(pictures), -1),
}


@dataclass(frozen=True, eq=False)
class DigitReader:
    """A softmax regression from a picture to the ten digits and SCRIBBLE."""

    feature_map: str  # a key of FEATURE_MAPS
    theta: NDArray[np.float64]  # (11, 1 + n), intercepts first
    common_directions: NDArray[np.float64]  # (directions, n): what most drawings share, which corrections leave alone
    prepare: Callable[[Pictures], Pictures] = np.asarray  # into the size and units of its training pictures

    def features(self, pictures: Pictures) -> NDArray[np.float64]:
        """Return the features, (m, n), of pictures (m, SIDE, SIDE) with ink in 0..1."""
        return FEATURE_MAPS[self.feature_map](self.prepare(pictures)).astype(float)

    def logits(self, picture: Pictures) -> NDArray[np.float64]:
        """Return one picture's logits for 0 to 9 and SCRIBBLE, (11,)."""
        return scores(self.theta, self.features(picture[None]))[0]

    def probabilities(self, picture: Pictures) -> NDArray[np.float64]:
        """Return the probabilities of 0 to 9. SCRIBBLE's is shared out evenly, so it adds doubt and favours none."""
        eleven = softmax(self.logits(picture))
        return eleven[:SCRIBBLE] + eleven[SCRIBBLE] / SCRIBBLE


@cache
def shipped_reader(feature_map: str) -> DigitReader:
    """Return the bundled reader for "strokes" or "pixels"."""
    with np.load(WEIGHTS) as saved:
        theta, common = (saved[f"{feature_map}_{part}"].astype(float) for part in ("theta", "common"))
    return DigitReader(feature_map, theta, common)


def read_digit(strokes: Iterable[ArrayLike]) -> NDArray[np.float64]:
    """Return the probabilities of 0 to 9, from lists of (x, y) points with y down, at any position and scale."""
    return shipped_reader("strokes").probabilities(render(as_strokes(strokes)))
