"""Measuring the path of a pen."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]  # (points, 2)


def length(path: Points) -> float:
    return float(_distances(path)[-1])


def along(path: Points, count: int) -> Points:
    """Evenly spaced positions from a path's start to its end."""
    distances = _distances(path)
    return np.column_stack([np.interp(np.linspace(0, distances[-1], count), distances, axis) for axis in path.T])


def _distances(path: Points) -> NDArray[np.float64]:
    return np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
