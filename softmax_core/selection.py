"""Splitting rows, and choosing between models by their loss on rows that they did not see."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Losses = NDArray[np.float64]


def _deal(y: Rows, groups: Rows, seed: int) -> Rows:
    """Each row's place in a queue of its groups, shuffled within each class.

    Every k-th group of that queue is a stratified sample. A group of mixed classes queues with its rarest.
    """
    counts = np.bincount(y)
    rarity = np.argsort(np.argsort(counts, kind="stable"))
    _, groups = np.unique(groups, return_inverse=True)
    strata = np.full(groups.max() + 1, len(counts))
    np.minimum.at(strata, groups, rarity[y])
    queue = np.lexsort((np.random.default_rng(seed).random(len(strata)), strata))
    return np.argsort(queue)[groups]


def folds(y: Rows, groups: Rows, count: int, seed: int = 0) -> list[tuple[Rows, Rows]]:
    """Stratified (training, test) pairs that test each row once and keep each group on one side."""
    fold = _deal(y, groups, seed) % count
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def hold_out(y: Rows, groups: Rows, share: float, seed: int = 0) -> tuple[Rows, Rows]:
    """One stratified (training, test) pair. Groups stay on one side, and every class keeps some training rows."""
    place = _deal(y, groups, seed)
    share = max(share, 1 / (place.max() + 1))
    held = np.floor((place + 1) * share + 1e-9) > np.floor(place * share + 1e-9)
    held &= ~np.isin(place, place[~np.isin(y, y[~held])])
    return np.flatnonzero(~held), np.flatnonzero(held)


def until_worse(path: Iterable[Losses], gain: float = 1e-3) -> Iterator[Losses]:
    """Follow validation losses along a path of falling penalties, until they clearly rise or twice fail to improve.

    Gains that are small but growing count: they show a penalty that is still far too strong.
    """
    best, saved, idle = np.inf, np.inf, 0
    for losses in path:
        yield losses
        loss = losses.mean()
        idle = 0 if best - loss > gain * loss + 1e-4 or best - loss > 1.5 * saved > 0 else idle + 1
        best, saved = min(best, loss), best - loss
        if idle == 2 or loss > best * (1 + 10 * gain):
            return


def simplest_good(candidates: Sequence[Losses], errors: float = 1.5, gain: float = 5e-3) -> int:
    """The candidate to keep, given each one's loss per row, simplest first.

    A richer one has to win by `errors` standard errors of the paired difference and by `gain` of the loss.
    """
    kept = 0
    for index, losses in enumerate(candidates):
        saved = candidates[kept] - losses
        if saved.mean() > max(errors * saved.std() / np.sqrt(len(saved)), gain * candidates[kept].mean()):
            kept = index
    return kept
