"""The data of the hands-on panels: three logits, and twelve penguins to place weight arrows over."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from softmax_lab import examples

SPECIES = ("Adelie", "Chinstrap", "Gentoo")
FIRST_LOGITS = (1.5, 0.5, -1.0)
# Rows of the penguin bills: four of each species, none hiding another, that arrows from the middle can tell apart.
TWELVE_ROWS = (121, 68, 21, 57, 329, 331, 295, 333, 198, 208, 175, 213)
FIRST_ARROWS = ((0.3, 1.0), (0.4, -0.9), (-1.0, -0.5))  # each points at another class's penguins
SPREAD = 1.5  # of each feature, at which the points and good arrows fill the same picture
ARROWS_RATE = 0.4  # α of the panel's gradient descent
ARROWS_GOAL = 0.1  # a loss that can be reached by hand


@dataclass(frozen=True, eq=False)
class TwelvePenguins:
    """Centred and scaled bill lengths and depths X (12, 2), and class indices y (12,) into SPECIES."""

    X: np.ndarray
    y: np.ndarray


@cache
def twelve_penguins() -> TwelvePenguins:
    """Return the points of the weight arrows' panel. They are centred, so the model needs no intercepts."""
    *measurements, species = (column.cells() for column in examples.load("bills").take(np.array(TWELVE_ROWS)).columns)
    X = np.array(measurements, dtype=float).T
    X = SPREAD * (X - X.mean(axis=0)) / X.std(axis=0)
    return TwelvePenguins(X, np.array([SPECIES.index(name) for name in species]))
