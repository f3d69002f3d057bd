"""Splitting rows, and choosing between models by their loss on rows that they did not see."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.intp]
Losses = NDArray[np.float64]


def _deal(y: Integers, groups: Integers, seed: int) -> Integers:
    """Each row's place in a queue of its groups, shuffled within each class.

    Every k-th group of that queue is a stratified sample. A group of mixed classes queues with its rarest.
    """
    counts = np.bincount(y)
    rank = np.argsort(np.argsort(counts, kind="stable"))
    _, groups = np.unique(groups, return_inverse=True)
    strata = np.full(groups.max() + 1, len(counts))
    np.minimum.at(strata, groups, rank[y])
    queue = np.lexsort((np.random.default_rng(seed).random(len(strata)), strata))
    return np.argsort(queue)[groups]


def folds(y: Integers, groups: Integers, count: int, seed: int = 0) -> list[tuple[Integers, Integers]]:
    """Return the positions of stratified (training, test) pairs that test each row once and keep each group whole."""
    fold = _deal(y, groups, seed) % count
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def hold_out(y: Integers, groups: Integers, share: float, seed: int = 0) -> tuple[Integers, Integers]:
    """Return the positions of a stratified (training, test) pair, given labels and group numbers, (m,) each.

    Groups stay on one side, and every class keeps some training rows.
    """
    place = _deal(y, groups, seed)
    share = max(share, 1 / (place.max() + 1))
    held = np.floor((place + 1) * share + 1e-9) > np.floor(place * share + 1e-9)
    held &= ~np.isin(place, place[~np.isin(y, y[~held])])
    return np.flatnonzero(~held), np.flatnonzero(held)


def is_past_best(losses: Sequence[float], gain: float = 1e-3, floor: float = 1e-4) -> bool:
    """Whether weaker penalties can't matter, given the mean validation losses so far along falling penalties.

    A step matters if it saves more than `gain` of the loss plus `floor`. The path is over when the loss has clearly
    risen, when two steps in a row did not matter, or when the savings shrink so fast that all those to come, as a
    geometric series, would not. Savings that are small but growing count: they show a penalty that is far too strong.
    """
    if len(losses) > 1 and losses[-1] > min(losses) * (1 + 10 * gain):
        return True
    if len(losses) < 3:
        return False
    earlier, latest = losses[-3] - losses[-2], losses[-2] - losses[-1]
    enough = gain * losses[-1] + floor
    if latest > 1.5 * earlier > 0:
        return False
    if earlier > enough and latest < earlier:
        return latest <= 0 or latest**2 / (earlier - latest) < enough
    return latest <= enough


def best_penalty(path: Sequence[Losses], errors: float = 0.25) -> int:
    """Return the index of the penalty to keep, given each validation row's loss, (m,), at each falling penalty.

    It is the one with the least loss, or the next weaker if that is within `errors` standard errors of it. The final
    fit has more rows than a fold had, so it needs less of a penalty, and that settles a near tie.
    """
    best = int(np.argmin([losses.mean() for losses in path]))
    is_tied = best + 1 < len(path) and not clearly_better(path[best], path[best + 1], errors, gain=0)
    return best + 1 if is_tied else best


def clearly_better(losses: Losses, rival: Losses, errors: float = 1.5, gain: float = 5e-3) -> bool:
    """Whether one model beats a rival, given their losses on the same rows, (m,) each.

    It has to win by `errors` standard errors of the paired difference, and by `gain` of the rival's loss.
    """
    saved = rival - losses
    return bool(saved.mean() > max(errors * saved.std() / np.sqrt(len(saved)), gain * rival.mean()))
