"""A predictive model's weights, arranged for reading."""

from dataclasses import dataclass

import numpy as np

from softmax_lab.features.strokes import DIRECTIONS, GRID, WINDOWS
from softmax_lab.models.model import Model
from softmax_lab.tables import Table


@dataclass(frozen=True, eq=False)
class Weights:
    """Some features' names, with their centred weights."""

    features: list[str]
    values: np.ndarray  # (features, classes)


def centred(model: Model) -> np.ndarray:
    """Return the weights minus their mean over the classes, which changes no probability: (classes, features)."""
    return model.theta[:, 1:] - model.theta[:, 1:].mean(0)


def strongest(model: Model, label: int | None = None, most: int = 18) -> Weights:
    """Return the `most` features with the largest absolute centred weights.

    With a class index `label`, only its weights count, and they are sorted from positive to negative. Without one, each
    feature is ranked by its largest weight in any class.
    """
    weights = centred(model)
    top = np.argsort(-np.abs(weights if label is None else weights[[label]]).max(0), kind="stable")[:most]
    if label is not None:
        top = top[np.argsort(-weights[label, top], kind="stable")]
    return Weights([model.encoder.feature_names[feature] for feature in top], weights[:, top].T)


def as_pictures(model: Model) -> np.ndarray | None:
    """Return each class's weights as a picture, (classes, side, side), or None if the model reads no pictures."""
    if (picture := model.encoder.picture) is None:
        return None
    weights = centred(model)[:, model.encoder.slices[picture.name]]
    return _pixel_map(weights) if picture.strokes else weights.reshape(-1, picture.side, picture.side)


def _pixel_map(weights: np.ndarray) -> np.ndarray:
    """Return how much each class favours ink at each pixel, (classes, side, side), from its stroke weights.

    The weights form a field of preferred image gradients. Gradients point towards ink, so the result is the negative
    divergence of that field.
    """
    directions = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    field = WINDOWS.T @ np.einsum("kdij,d->kij", weights.reshape(-1, DIRECTIONS, GRID, GRID), directions) @ WINDOWS
    return -np.gradient(field.real, axis=2) - np.gradient(field.imag, axis=1)


def weights_table(model: Model) -> Table:
    """Return every weight as the model holds it, one column for each class."""
    columns = {f"weight({name})": row for name, row in zip(model.classes, model.theta, strict=True)}
    return Table.of("weights", {"feature": ["Intercept", *model.encoder.feature_names], **columns})
