"""The penalised loss J over a flat slice of the weights, and the optimiser's path projected onto that slice."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Objective, cross_entropy, scores
from softmax_lab.models.model import Model
from softmax_lab.progress import Progress, unwatched
from softmax_lab.training.history import affordable_rows, kept_snapshots, penalised_losses, sample
from softmax_lab.training.run import HoldoutFit

GRID_SIDE = 33
MOST_LOGITS = 30_000_000  # grid points times rows times classes
RIM_HEIGHT = 0.3  # the grid reaches to where J has risen again by this share of its fall, if that is near
REACHES = np.linspace(0.15, 2.5, 12)  # at which the rim is looked for, in lengths of the path
MOST_OFFERED = 200  # weights, in a menu


@dataclass(frozen=True, eq=False)
class LossSurface:
    """J on a grid. The slice runs through the last weights, which are the only ones of the path sure to lie on it."""

    titles: tuple[str, str]
    across: np.ndarray  # the grid's coordinates, (GRID_SIDE,)
    up: np.ndarray
    heights: np.ndarray  # J, (up, across)
    steps: np.ndarray  # the numbers of the path's steps
    path: np.ndarray  # (steps, 2): each step's projection onto the slice
    path_losses: np.ndarray  # J of each step's own weights
    projected_losses: np.ndarray  # J at each step's projection
    share_in_slice: float  # of the path's squared distance from its end
    rows: int  # that J was measured on
    sampled: bool  # whether those are fewer than the training set


def most_moved_weights(holdout: HoldoutFit) -> list[int]:
    """Return the indices in the flattened Θ of the weights that moved most in training.

    The first two belong to different features, so that they are not mirror images. The rest are in Θ's order.
    """
    travel = np.ptp([snapshot.theta for snapshot in kept_snapshots(holdout)], axis=0)
    first, *rest = np.argsort(-travel.round(9), axis=None, kind="stable")[:MOST_OFFERED].tolist()
    second = next((weight for weight in rest if (weight - first) % travel.shape[1]), rest[0])
    return [first, second, *sorted(set(rest) - {second})]


def weight_name(model: Model, weight: int) -> str:
    """Return "class: feature" for the weight at this index in the flattened Θ."""
    label, column = divmod(weight, model.theta.shape[1])
    return f"{model.classes[label]}: {model.encoder.feature_names[column - 1] if column else 'intercept'}"


def loss_surface(
    holdout: HoldoutFit, weights: tuple[int, int] | None = None, progress: Progress = unwatched
) -> LossSurface:
    """Return J over two weights, given as indices in the flattened Θ, or over the path's two principal directions."""
    snapshots = kept_snapshots(holdout)
    thetas = np.array([snapshot.theta for snapshot in snapshots])
    end = thetas[-1]
    moves = (thetas - end).reshape(len(thetas), -1)
    if weights:
        directions = np.zeros((2, end.size))
        directions[[0, 1], weights] = 1
        origin = end.take(weights)
        titles = weight_name(holdout.model, weights[0]), weight_name(holdout.model, weights[1])
    else:
        directions, origin, titles = _main_directions(moves), np.zeros(2), ("First direction", "Second direction")
    path = moves @ directions.T
    dataset = sample(holdout.train, min(MOST_LOGITS // (GRID_SIDE**2 * len(end)), affordable_rows(holdout)))
    objective = holdout.objective(dataset)
    flat = _Slice(objective, np.array([end, *directions.reshape(2, *end.shape)]))
    path_losses = penalised_losses(objective, thetas)
    rim = path_losses[-1] + RIM_HEIGHT * (path_losses[0] - path_losses[-1])
    across, up = _grid_around(path, flat, rim)
    heights = np.empty((GRID_SIDE, GRID_SIDE))
    for line, level in enumerate(up):
        progress(line / GRID_SIDE, "")
        heights[line] = flat.losses(np.column_stack([across, np.full(GRID_SIDE, level)]))
    return LossSurface(
        titles=titles,
        across=across + origin[0],
        up=up + origin[1],
        heights=heights,
        steps=np.array([snapshot.step for snapshot in snapshots]),
        path=path + origin,
        path_losses=path_losses,
        projected_losses=flat.losses(path),
        share_in_slice=float(np.sum(path**2) / np.sum(moves**2)) if moves.any() else 1.0,
        rows=len(dataset),
        sampled=len(dataset) < len(holdout.train),
    )


class _Slice:
    """J at Θ₀ + a Θ₁ + b Θ₂. The logits are linear in (a, b), so the features are multiplied only three times."""

    def __init__(self, objective: Objective, basis: np.ndarray) -> None:
        self.objective = objective
        self.logits = np.array([scores(theta, objective.X).T for theta in basis], np.float32)  # (3, classes, rows)
        penalised = basis[:, :, 1:].reshape(3, -1)
        self.penalty_form = objective.l2 / 2 * penalised @ penalised.T

    def losses(self, places: np.ndarray) -> np.ndarray:
        """Return J, (count,), at each pair of slice coordinates (a, b) in `places`, (count, 2)."""
        mix = np.column_stack([np.ones(len(places)), places])
        logits = np.matmul(mix.astype(np.float32), self.logits.transpose(1, 0, 2))  # (classes, count, rows)
        row_losses = cross_entropy(logits.reshape(len(logits), -1).T, np.tile(self.objective.y, len(places)))
        penalties = np.sum(mix @ self.penalty_form * mix, axis=1)
        return row_losses.reshape(len(places), -1) @ self.objective.normalised_weights + penalties


def _main_directions(moves: np.ndarray) -> np.ndarray:
    """Return the two principal directions (2, weights) of the path, signed so that it starts at the lower left.

    `moves` (steps, weights) holds each step's flattened weights minus the final ones.
    """
    padded = np.vstack([moves, np.zeros_like(moves[:1])])  # so that the SVD gives two directions even for zero steps
    directions = np.linalg.svd(padded, full_matrices=False)[2][:2]
    return directions * np.where(directions @ moves[0] > 0, -1, 1)[:, None]


def _grid_around(path: np.ndarray, flat: _Slice, rim: float) -> np.ndarray:
    """Grid coordinates (2, GRID_SIDE) that hold a path (steps, 2), which ends at zero, and the bowl up to J = `rim`."""
    length = np.ptp(path, axis=0).max() or 1.0
    spans = np.maximum(np.ptp(path, axis=0), 0.25 * length)  # so that a straight path still lies on a surface

    def reach(axis: int, sign: int) -> float:
        """The grid's end in one of the four directions."""
        places = np.zeros((len(REACHES), 2))
        places[:, axis] = sign * length * REACHES
        to_rim = length * REACHES[flat.losses(places) > rim][:1]
        return sign * max((sign * path[:, axis]).max() + 0.1 * spans[axis], 0.6 * spans[axis], *to_rim)

    return np.array([np.linspace(reach(axis, -1), reach(axis, 1), GRID_SIDE) for axis in (0, 1)])
