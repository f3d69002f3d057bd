"""Whether a table's columns are spread as in training. A difference must be both large and beyond chance."""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from softmax_lab.features.categories import Category
from softmax_lab.features.dates import Date
from softmax_lab.features.numbers import Number
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.features.words import Words
from softmax_lab.models.model import Model
from softmax_lab.prediction.cases import amount_in_words, sampled
from softmax_lab.prediction.remarks import word_in_prose
from softmax_lab.wording import quoted

LARGE = 0.15  # the share of rows that must have moved
FALSE_ALARMS = 0.01  # at most this share of tables drawn like the training rows get any warning
SAMPLE = 2000  # rows, for words and pictures, which are costly to encode


@dataclass(frozen=True)
class Drift:
    column: str
    gap: float  # the share of rows that have moved
    detail: str


@dataclass(frozen=True)
class _Shift:
    """The share of rows of which `what` is true, here and in training."""

    what: str
    here: float
    before: float
    rows: tuple[int, float]  # how many rows each share rests on
    among: int = 1  # it is the largest of this many comparisons
    bound: str = ""  # a phrase such as 'at most ', where training's share is known only that well


def drift(model: Model, rows: Rows) -> list[Drift]:
    """The columns that have drifted, the worst first."""
    if not len(rows):
        return []
    sources, found = model.encoder.sources, []
    sample = sampled(rows, SAMPLE)
    for source, start, end in zip(sources, model.encoder.starts, model.encoder.starts[1:], strict=False):
        if isinstance(source, Number | Date):
            shifts = _amounts(source, source.values(rows), model.rows)
        elif isinstance(source, Category):
            shifts = _levels(source, rows, model.rows)
        elif isinstance(source, Words):
            shifts = _words(source, sample, model.rows)
        else:
            found += _picture(source, sample, model.means[start:end], model.rows)
            continue
        if real := [s for s in shifts if abs(s.here - s.before) > max(LARGE, _chance(s, 2 * len(sources)))]:
            worst = max(real, key=lambda shift: abs(shift.here - shift.before))
            detail = f"{worst.what} in {worst.here:.0%} of rows, against {worst.bound}{worst.before:.0%} in training"
            found.append(Drift(source.name, abs(worst.here - worst.before), detail))
    return sorted(found, key=lambda one: -one.gap)


def _chance(shift: _Shift, tests: int) -> float:
    """The gap between two samples' shares that chance seldom passes, by Hoeffding's and Smirnov's bounds."""
    return sqrt((log(2 * tests / FALSE_ALARMS) + log(shift.among)) / 2 * sum(1 / max(count, 1) for count in shift.rows))


def _amounts(source: Number | Date, values: NDArray[np.float64], trained: int) -> list[_Shift]:
    """Training's share below its j-th quantile is at most j / 20, and so is its share above the j-th from the top."""
    scale = source.scale
    known = np.sort(values[~np.isnan(values)])
    shifts = [_Shift("is missing or unreadable", 1 - len(known) / len(values), scale.missing, (len(values), trained))]
    if not len(known):
        return shifts
    quantiles, shares = np.array(scale.quantiles), np.linspace(0, 1, len(scale.quantiles))
    below, above = np.searchsorted(known, quantiles), len(known) - np.searchsorted(known, quantiles[::-1], "right")
    sides = ("before", "after") if isinstance(source, Date) else ("below", "above")
    for side, counts, cuts in zip(sides, (below, above), (quantiles, quantiles[::-1]), strict=True):
        j = int(np.argmax(counts / len(known) - shares))
        cut = amount_in_words(source, cuts[j])
        sizes = (len(known), trained * (1 - scale.missing))
        shifts.append(_Shift(f"is {side} {cut}", counts[j] / len(known), shares[j], sizes, bound="at most " * (j > 0)))
    return shifts


def _levels(source: Category, rows: Rows, trained: int) -> list[_Shift]:
    here, before = np.bincount(source.slots(rows), minlength=len(source.shares)) / len(rows), np.array(source.shares)
    names, sizes = [*map(quoted, source.levels), "rare or new", "missing"], (len(rows), trained)
    worst = int(np.argmax(np.abs(here - before)))
    shifts = [_Shift(f"is {names[worst]}", here[worst], before[worst], sizes, among=len(before))]
    # Many small levels can move together while none moves far.
    grown = here > before
    if grown.sum() > 1:
        what = f"is one of {grown.sum()} values such as {names[int(np.argmax(here - before))]}"
        shifts.append(_Shift(what, here[grown].sum(), before[grown].sum(), sizes, among=2 ** len(before)))
    return shifts


def _words(source: Words, rows: Rows, trained: int) -> list[_Shift]:
    if not source.words:
        return []
    present = source.encode(rows) > 0
    here, sizes = present.mean(axis=1), (len(rows), trained)
    before = ((1 + trained) * np.exp(1 - np.array(source.rarity).clip(1)) - 1) / trained  # the rarity, undone
    worst = int(np.argmax(np.abs(here - before)))
    what = f"has {word_in_prose(source.words[worst])}"
    shifts = [_Shift(what, here[worst], before[worst], sizes, among=len(before))]
    if (silent := 1 - present.any(axis=0).mean()) > 1 - before.max():
        shifts.append(_Shift("has no word that the model knows", silent, 1 - before.max(), sizes, bound="at most "))
    return shifts


def _picture(source: Picture, rows: Rows, means: NDArray[np.float64], trained: int) -> list[Drift]:
    """How far the average picture has moved, in units of the distance between a picture and the average."""
    if len(rows) < 20:
        return []
    block = source.encode(rows).astype(np.float64)
    moved, spread = np.linalg.norm(block.mean(axis=1) - means), sqrt(block.var(axis=1).sum())
    if moved <= spread * max(0.5, 4 * sqrt(1 / len(rows) + 1 / trained)):
        return []
    return [Drift(source.name, 1.0, "looks different from training's, on average")]
