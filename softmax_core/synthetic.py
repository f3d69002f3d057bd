"""Seeded data sets in the plane, each with any number of classes."""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState  # its streams never change between NumPy versions

# Given the sorted labels y (m,) and the number of classes k, a pattern returns each row's place (m, 2) before any
# noise, and the standard deviation of the noise that suits it.
Pattern = Callable[[np.ndarray, int, RandomState], tuple[np.ndarray, float]]


def _polar(radius: np.ndarray | float, turns: np.ndarray) -> np.ndarray:
    """Points (m, 2) from their distances from the origin, and their angles as shares of a full turn."""
    return np.column_stack([radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns)])


def _blobs(y: np.ndarray, k: int, random: RandomState) -> tuple[np.ndarray, float]:
    """A centre for each class, anywhere in a square."""
    return random.uniform(-10, 10, (k, 2))[y], 1.0


def _overlapping(y: np.ndarray, k: int, random: RandomState) -> tuple[np.ndarray, float]:
    """Centres on a circle, with neighbours 2.5 standard deviations apart."""
    return _polar(1.25 / np.sin(np.pi / k), y / k + random.uniform()), 1.0


def _moons(y: np.ndarray, k: int, random: RandomState) -> tuple[np.ndarray, float]:
    """A chain of half circles that open down and up in turn, each with a tip inside the next."""
    arc = _polar(1.0, random.uniform(0, 0.5, len(y)))
    return np.column_stack([arc[:, 0] + 1.2 * y, np.where(y % 2, 0.4 - arc[:, 1], arc[:, 1])]), 0.1


def _rings(y: np.ndarray, k: int, random: RandomState) -> tuple[np.ndarray, float]:
    """Circles round the origin, one unit apart."""
    return _polar(y + 0.5, random.uniform(size=len(y))), 0.17


def _spirals(y: np.ndarray, k: int, random: RandomState) -> tuple[np.ndarray, float]:
    """Arms that wind less as there are more of them, so that they stay apart."""
    along = np.sqrt(random.uniform(0.01, 1, len(y)))
    return _polar(5 * along, y / k + along * min(1.0, 2.5 / k)), min(0.25, 1.2 / k)


def _xor(y: np.ndarray, k: int, random: RandomState) -> tuple[np.ndarray, float]:
    """Each class holds two opposite sectors: for two classes, opposite quadrants."""
    sector = y + k * random.randint(2, size=len(y))
    turns = (sector + random.uniform(0.08, 0.92, len(y))) / (2 * k)
    return _polar(3 * np.sqrt(random.uniform(0.05, 1, len(y))), turns), 0.4 / k


GENERATORS: dict[str, Pattern] = {
    "blobs": _blobs,
    "overlapping": _overlapping,
    "imbalanced": _overlapping,
    "moons": _moons,
    "rings": _rings,
    "spirals": _spirals,
    "xor": _xor,
}


def generate(name: str, *, rows: int, classes: int, noise: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return points (rows, 2) of the named pattern and their labels (rows,), in random order.

    Every class has at least one row. `noise` multiplies the spread that suits the pattern.
    """
    if name not in GENERATORS:
        raise ValueError(f"There is no generator named {name!r}. Choose from {', '.join(GENERATORS)}.")
    if not 2 <= classes <= rows:
        raise ValueError("Generated data needs at least two classes, and at least one row for each.")
    shares = np.geomspace(1, 0.08 if name == "imbalanced" else 1, classes)
    ends = np.rint(shares.cumsum() / shares.sum() * (rows - classes)).astype(int)
    y = np.repeat(np.arange(classes), 1 + np.diff(ends, prepend=0))
    random = RandomState(seed)
    points, spread = GENERATORS[name](y, classes, random)
    X = points + noise * spread * random.normal(size=(rows, 2))
    order = random.permutation(rows)[random.permutation(rows)]  # the classic recipe shuffles, then splits at random
    return X[order], y[order]
