"""Measuring the path of a pen."""

import numpy as np
from numpy.typing import NDArray

Stroke = NDArray[np.float64]  # (points, 2): x and y


def path_length(path: Stroke) -> float:
    """Return the distance along a path, from its first point to its last."""
    return float(_distances(path)[-1])


def resample(path: Stroke, count: int) -> Stroke:
    """Return `count` evenly spaced points along a path, from its start to its end."""
    distances = _distances(path)
    return np.column_stack([np.interp(np.linspace(0, distances[-1], count), distances, axis) for axis in path.T])


def _distances(path: Stroke) -> NDArray[np.float64]:
    """Return the distance along the path to each of its points, (points,)."""
    return np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
