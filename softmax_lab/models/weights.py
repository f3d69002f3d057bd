"""A predictive model's weights, arranged for reading."""

from dataclasses import dataclass

import numpy as np

from softmax_lab.features.picture import Picture
from softmax_lab.features.strokes import DIRECTIONS, GRID, WINDOWS
from softmax_lab.models.model import Model
from softmax_lab.tables import Table


@dataclass(frozen=True, eq=False)
class Weights:
    features: list[str]
    values: np.ndarray  # (features, classes)


def centred(model: Model) -> np.ndarray:
    """(classes, features). Adding one vector to every class changes no probability, so the classes' mean is removed."""
    return model.theta[:, 1:] - model.theta[:, 1:].mean(0)


def strongest(model: Model, label: int | None = None, most: int = 18) -> Weights:
    """The features with the largest weights in any class or, from positive to negative, in the one given."""
    weights = centred(model)
    top = np.argsort(-np.abs(weights if label is None else weights[[label]]).max(0), kind="stable")[:most]
    if label is not None:
        top = top[np.argsort(-weights[label, top], kind="stable")]
    return Weights([model.encoder.features[feature] for feature in top], weights[:, top].T)


def as_pictures(model: Model) -> np.ndarray | None:
    """(classes, side, side), if the model reads pictures. For strokes, the ink whose edges the weights favour."""
    for source, start, end in zip(model.encoder.sources, model.encoder.starts, model.encoder.starts[1:], strict=False):
        if isinstance(source, Picture):
            weights = centred(model)[:, start:end]
            return _ink(weights) if source.strokes else weights.reshape(-1, source.side, source.side)
    return None


def _ink(weights: np.ndarray) -> np.ndarray:
    """A stroke weight asks for ink that deepens one way in one place. Ink is most wanted where those ways converge."""
    ways = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    field = WINDOWS.T @ np.einsum("kdij,d->kij", weights.reshape(-1, DIRECTIONS, GRID, GRID), ways) @ WINDOWS
    return -np.gradient(field.real, axis=2) - np.gradient(field.imag, axis=1)


def weights_table(model: Model) -> Table:
    """Every weight as the model holds it, one column for each class."""
    columns = {f"weight({name})": row for name, row in zip(model.classes, model.theta, strict=True)}
    return Table.of("weights", {"feature": ["Intercept", *model.encoder.features], **columns})
