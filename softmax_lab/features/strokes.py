"""Stroke features: which way the edges of the ink run in each part of a picture.

Raw pixels change completely when a stroke shifts a little. These features pool gradient directions over a coarse grid,
like a histogram of oriented gradients, and so vary less between writers. Saved models hold weights for exactly these
features: a change to anything below is a change of the model format.
"""

import numpy as np
from numpy.typing import NDArray

Pictures = NDArray[np.float32]

SIDE = 28  # every picture is redrawn at this size
DIRECTIONS = 12
GRID = 7
FEATURES = DIRECTIONS * GRID * GRID

_BLOCK = 32  # pictures at a time: their twelve direction planes then stay in the processor's cache
_TINY = np.float32(1e-12)
_SPREAD = 5.5  # the ink's standard deviation along its longer axis after straightening, in pixels
_LENGTH = 10.0  # the norm of each feature vector, chosen so that the same penalties suit these and other features
_OFFSETS = np.arange(SIDE, dtype=np.float32) - np.float32((SIDE - 1) / 2)


def stroke_features(images: NDArray[np.floating]) -> NDArray[np.float32]:
    """Return the features of pictures (m, side, side) with ink in 0..1: (m, FEATURES), by direction, row and column."""
    features = np.empty((len(images), FEATURES), np.float32)
    for start in range(0, len(images), _BLOCK):
        rows = slice(start, start + _BLOCK)
        features[rows] = np.sqrt(pool(edges(straighten(images[rows]))))
    features *= _LENGTH / np.sqrt(np.einsum("ij,ij->i", features, features) + _TINY)[:, None]
    return features


def straighten(images: NDArray[np.floating]) -> Pictures:
    """Make each picture upright, centred on its ink and of a standard size: (m, side, side) -> (m, SIDE, SIDE)."""
    ink = np.clip(images, 0, 1).astype(np.float32)
    at = np.arange(ink.shape[1], dtype=np.float32)
    per_row, per_column = ink.sum(2), ink.sum(1)
    mass = per_row.sum(1) + _TINY
    y0, x0 = per_row @ at / mass, per_column @ at / mass
    dy, dx = at - y0[:, None], at - x0[:, None]
    var_y = (per_row * dy * dy).sum(1) / mass + 1 / 12  # 1/12 is the variance within one pixel
    var_x = (per_column * dx * dx).sum(1) / mass + 1 / 12
    covariance = (dy[:, None, :] @ ink @ dx[:, :, None]).ravel() / mass
    slant = np.clip(covariance / var_y, -1, 1)
    height, width = np.sqrt(var_y), np.sqrt(np.maximum(var_x - 2 * slant * covariance + slant**2 * var_y, 1 / 12))
    longer = np.maximum(height, width)
    # A narrow digit is widened only part of the way, so that a 1 stays thin.
    step_y, step_x = (longer * (spread / longer) ** 0.75 / _SPREAD for spread in (height, width))
    down = step_y[:, None] * _OFFSETS  # (m, SIDE)
    reach = np.maximum(step_y, 1)[:, None, None]
    rows = np.maximum(1 - np.abs(down[:, :, None] - dy[:, None, :]) / reach, 0) / reach @ ink  # (m, SIDE, side)
    across = (x0[:, None] + slant[:, None] * down)[:, :, None] + (step_x[:, None] * _OFFSETS)[:, None, :]
    return _interpolate_rows(rows, across)


def _interpolate_rows(rows: Pictures, across: Pictures) -> Pictures:
    """Interpolate `rows` (m, SIDE, side) linearly at the positions `across` (m, SIDE, SIDE), with 0 outside."""
    m, count, side = rows.shape
    padded = np.zeros((m, count, side + 3), np.float32)
    padded[:, :, 1 : side + 1] = rows
    position = np.clip(across + 1, 0, side + 1)
    left = np.floor(position)
    index = left.astype(np.intp) + (np.arange(m * count) * (side + 3)).reshape(m, count, 1)
    first, second = padded.ravel().take(index), padded.ravel()[1:].take(index)
    return first + (position - left) * (second - first)


def edges(upright: Pictures) -> Pictures:
    """Measure how far each pixel's Sobel gradient points each way: (m, SIDE, SIDE) -> (m, DIRECTIONS, SIDE, SIDE)."""
    gx, gy = _SMOOTH @ upright @ _DIFFERENCE.T, _DIFFERENCE @ upright @ _SMOOTH.T
    gradient = np.stack([gx, gy, np.sqrt(gx * gx + gy * gy)], axis=1).reshape(-1, 3, SIDE * SIDE)
    planes = _DIRECTION_FILTERS @ gradient
    return np.maximum(planes, 0, out=planes).reshape(-1, DIRECTIONS, SIDE, SIDE)


def pool(planes: Pictures) -> NDArray[np.float32]:
    """Sum each plane around the points of a coarse grid: (m, DIRECTIONS, SIDE, SIDE) -> (m, FEATURES)."""
    return (WINDOWS @ (planes.reshape(-1, SIDE) @ WINDOWS.T).reshape(-1, SIDE, GRID)).reshape(-1, FEATURES)


def _pooling_windows() -> NDArray[np.float32]:
    """Return a truncated Gaussian window around each grid point along one axis: (GRID, SIDE)."""
    centres = (np.arange(GRID) - (GRID - 1) / 2) * SIDE / GRID
    distance = np.abs(_OFFSETS - centres[:, None])
    return np.where(distance < 9, np.exp(-0.5 * (distance / 1.8) ** 2), 0).astype(np.float32)


def _direction_filters() -> NDArray[np.float32]:
    """Return rows that take (gx, gy, |g|) to |g| (cos(angle to the direction) - cos(cut-off)), with no arctangent."""
    angles = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
    cut_off = np.full(DIRECTIONS, angles[1])
    return np.column_stack([np.cos(angles), np.sin(angles), -np.cos(cut_off)]).astype(np.float32)


WINDOWS = _pooling_windows()  # (GRID, SIDE)
_DIRECTION_FILTERS = _direction_filters()  # (DIRECTIONS, 3)
_DIFFERENCE = (np.eye(SIDE, k=1) - np.eye(SIDE, k=-1)).astype(np.float32)
_SMOOTH = (np.eye(SIDE, k=1) + 2 * np.eye(SIDE) + np.eye(SIDE, k=-1)).astype(np.float32)
