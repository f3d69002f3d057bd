"""The penalised loss over a flat slice of the weights, and the optimiser's path as seen from that slice."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Objective
from softmax_lab.exploration.plane import Floats
from softmax_lab.models.model import Model
from softmax_lab.progress import Progress, unwatched
from softmax_lab.training.history import MOST_CELLS, judge, kept_steps, sample
from softmax_lab.training.run import HoldoutFit

Weight = int  # a place in the flattened Θ

SIDE = 33
MOST_SCORES = 30_000_000
MOST_OFFERED = 200


@dataclass(frozen=True, eq=False)
class Landscape:
    """The slice runs through the last weights, which are therefore the only ones of the path sure to lie on it."""

    titles: tuple[str, str]
    across: Floats
    up: Floats
    heights: Floats  # J on the slice, (up, across)
    steps: np.ndarray
    path: Floats  # (steps, 2): the nearest place on the slice
    real: Floats  # J of the weights themselves
    beneath: Floats  # J at the nearest place on the slice
    held: float  # the share of the path's squared distance from its end that lies within the slice
    rows: int
    sampled: bool


def movers(holdout: HoldoutFit) -> list[Weight]:
    """The weights that moved most. The first two belong to different features, so that they are not mirror images."""
    travel = np.ptp(kept_steps(holdout)[1], axis=0)
    order = np.argsort(-travel.round(9), axis=None, kind="stable")[:MOST_OFFERED]
    first, *rest = order.tolist()
    second = next((weight for weight in rest if (weight - first) % travel.shape[1]), rest[0])
    return [first, second, *sorted(set(rest) - {second})]


def weight_name(model: Model, weight: Weight) -> str:
    label, column = divmod(weight, model.theta.shape[1])
    return f"{model.encoder.features[column - 1] if column else 'Intercept'}, class {model.classes[label]}"


def survey(
    holdout: HoldoutFit, weights: tuple[Weight, Weight] | None = None, progress: Progress = unwatched
) -> Landscape:
    """Over two different weights, or else over the path's two main directions."""
    steps, thetas = kept_steps(holdout)
    end, k = thetas[-1], thetas.shape[1]
    moves = (thetas - end).reshape(len(thetas), -1)
    if weights:
        directions, origin = 1.0 * (np.arange(end.size) == np.array(weights)[:, None]), end.take(weights)
        titles = weight_name(holdout.model, weights[0]), weight_name(holdout.model, weights[1])
    else:
        directions, origin, titles = _main_directions(moves), np.zeros(2), ("First direction", "Second direction")
    path = moves @ directions.T
    spans = np.ptp(path, axis=0)
    spans = np.maximum(spans, 0.25 * spans.max() * (not weights or spans == 0)) if spans.any() else np.ones(2)
    across, up = np.linspace(
        np.minimum(path.min(axis=0) - 0.1 * spans, -0.6 * spans),
        np.maximum(path.max(axis=0) + 0.1 * spans, 0.6 * spans),
        SIDE,
        axis=1,
    )
    dataset = sample(holdout.train, min(MOST_SCORES // (SIDE**2 * k), MOST_CELLS // end.size))
    objective = holdout.objective(dataset)

    def on_slice(places: Floats) -> Floats:
        return _heights(objective, end + (places @ directions).reshape(-1, *end.shape))

    heights = np.empty((SIDE, SIDE))
    for line, level in enumerate(up):
        progress(line / SIDE, "")
        heights[line] = on_slice(np.column_stack([across, np.full(SIDE, level)]))
    held = float(np.sum(path**2) / np.sum(moves**2)) if moves.any() else 1.0
    where = (across + origin[0], up + origin[1], heights, steps, path + origin)
    real, sampled = _heights(objective, thetas), len(dataset) < len(holdout.train)
    return Landscape(titles, *where, real, on_slice(path), held, len(dataset), sampled)


def _main_directions(moves: Floats) -> Floats:
    """Two orthonormal rows, signed so that the path starts at the lower left."""
    padded = np.vstack([moves, np.zeros_like(moves[:1])])  # a run of no steps has two directions as well
    directions = np.linalg.svd(padded, full_matrices=False)[2][:2]
    return directions * np.where(directions @ moves[0] > 0, -1, 1)[:, None]


def _heights(objective: Objective, thetas: Floats) -> Floats:
    return judge(objective, thetas)[0] + [objective.penalty(theta) for theta in thetas]
