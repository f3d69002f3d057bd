"""Target leakage: columns that determine the class, or that the class determines.

To see whether a column determines the class, each row is paired with another that has the same value, or else the next
value up. The column's strength is the share of class disagreements that this pairing removes, compared with pairing
rows at random. No row is paired with itself, so having many distinct values does not raise a column's strength.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from softmax_core import to_dense
from softmax_lab.features.text import TextEncoder
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import BLANK, Kind, TypedRows
from softmax_lab.tables.arrays import Flags
from softmax_lab.training.dataset import Dataset, Index

CERTAIN = 0.98  # strength; legitimate measurements, however strong, leave some overlap between classes
COPY = 0.85  # enough for a column with one value for each class, which looks like the target with typos
SUSPECT = 0.75  # enough for any column of repeated values, if no other column comes close
AHEAD = 3  # the best other column must leave at least this many times as many disagreements
PLENTY = 30  # rows; fewer may share a real trait of their class, as birds have feathers
FEW = 120  # rows; in fewer, the best of several good measurements may sort the classes by luck
SAMPLE = 4000  # rows, and more where nearly all are of one class
COMMON_WORDS = 500


@dataclass(frozen=True)
class Leak:
    """A column that may give the answer away, and what about it does so."""

    column: str
    through: Literal["values", "ranges", "blanks", "zeros", "words", "grouping", "text", "alone", "together"]


def find_leaks(dataset: Dataset, progress: Progress = unwatched) -> list[Leak]:
    """Examine each input column alone, a picture's pixels aside. Return the leaks in the table's order."""
    dataset = dataset.take(independent_sample(dataset))
    if not len(dataset):
        return []
    # Chance must leave enough disagreements that none of this many columns would remove them all by luck.
    enough = 4 + np.log(max(len(dataset.kinds), 1))
    rows = dataset.rows.excerpt()
    found: dict[str, Leak] = {}
    suspects, groupings, lucky, rival = {}, {}, [], 0.0
    for done, (name, kind) in enumerate(dataset.kinds.items()):
        progress(done / len(dataset.kinds), "Looking for a column that gives the answer away")
        values = _sortable_values(rows, name, kind)
        strength, repeated = _strength(values, dataset, kind in (Kind.NUMBER, Kind.DATE), enough)
        per_class = len(np.unique(values)) / len(np.unique(dataset.y))
        if _follows_class(np.isinf(values)[None], dataset.y, enough):
            found[name] = Leak(name, "blanks")
        elif strength >= CERTAIN and kind is Kind.NUMBER and per_class > 2 and len(dataset) < FEW:
            lucky.append(name)
        elif strength >= CERTAIN or (strength >= COPY and per_class == 1):
            found[name] = Leak(name, "values" if repeated else "ranges")
        elif kind is Kind.TEXT and _follows_class(
            _word_indicators(rows, name), dataset.y, max(3 * enough, len(dataset) / 20)
        ):
            found[name] = Leak(name, "words")
        elif (typical := _value_of_each_class(values, dataset.y, enough)) is not None:
            groupings[name] = typical
        elif kind is Kind.NUMBER and _follows_class((values == 0)[None], dataset.y, PLENTY):
            found[name] = Leak(name, "zeros")
        elif repeated and strength >= SUSPECT:
            suspects[name] = strength
        else:
            rival = max(rival, strength)
    found |= {name: Leak(name, "values") for name, strength in suspects.items() if AHEAD * (1 - strength) <= 1 - rival}
    found |= {name: Leak(name, "ranges") for name in lucky if rival < 0.5 and len(lucky) == 1}
    found |= {name: Leak(name, "grouping") for name in _revealing_groupings(groupings, dataset.y)}
    return [found[name] for name in dataset.kinds if name in found]


def independent_sample(dataset: Dataset) -> Index:
    """Return the positions of a few thousand rows, shuffled.

    Duplicates are left out, since they would be paired with each other, and so are classes of only one row.
    """
    rows = np.arange(len(dataset))
    if not dataset.spec.group:
        rows = np.unique(dataset.groups * len(dataset.classes) + dataset.y, return_index=True)[1]
    others = len(rows) - np.bincount(dataset.y[rows]).max()
    rows = np.random.default_rng(0).permutation(rows)[: max(SAMPLE, 200 * len(rows) // max(others, 1))]
    return rows[np.bincount(dataset.y[rows])[dataset.y[rows]] > 1]


def _sortable_values(rows: TypedRows, name: str, kind: Kind) -> NDArray[np.float64]:
    """Numbers that sort as the column's cells do, with infinity for a blank, (rows,)."""
    if kind is Kind.NUMBER:
        return np.nan_to_num(rows.numbers(name), nan=np.inf)
    if kind is Kind.DATE:
        dates = rows.dates(name)
        return np.where(np.isnat(dates), np.inf, dates.astype(np.int64))
    codes = rows.categories(name).codes
    return np.where(codes == BLANK, np.inf, codes)


def _word_indicators(rows: TypedRows, name: str) -> Flags:
    """Which rows hold each of the column's commonest words, (words, rows)."""
    return to_dense(TextEncoder.learn(rows, name, COMMON_WORDS).encode(rows)).T > 0


def _follows_class(marks: Flags, y: Index, enough: float) -> bool:
    """Whether any boolean indicator in `marks` (indicators, rows) is determined by the class, bar a few rows.

    An indicator counts only if it is true in at least `enough` rows, and false in as many.
    """
    sizes = np.bincount(y)
    marked = np.array([np.bincount(y[mark], minlength=len(sizes)) for mark in marks]).reshape(-1, len(sizes))
    fewer = np.minimum(marked.sum(axis=1), len(y) - marked.sum(axis=1))
    return bool(np.any((fewer >= enough) & (np.minimum(marked, sizes - marked).sum(axis=1) <= (1 - CERTAIN) * fewer)))


def _value_of_each_class(values: NDArray[np.float64], y: Index, enough: float) -> Index | None:
    """Return the index of each class's value (classes,) if the class all but determines the column, or else None."""
    levels, codes = np.unique(values, return_inverse=True)
    k = y.max() + 1
    if len(levels) > k + 1:
        return None
    counts = np.bincount(y * len(levels) + codes, minlength=k * len(levels)).reshape(k, -1)
    fewer = len(y) - counts.sum(axis=0).max()
    decided = fewer >= enough and len(y) - counts.max(axis=1).sum() <= (1 - CERTAIN) * fewer
    return counts.argmax(axis=1) if decided else None


def _revealing_groupings(groupings: dict[str, Index], y: Index) -> list[str]:
    """Return which class-determined columns are leaks, given the index of each class's value in each.

    All are if together they identify every class. Otherwise, those are that have PLENTY rows outside their commonest
    value.
    """
    present = np.unique(y)
    spellings = {tuple(typical[label] for typical in groupings.values()) for label in present}
    return [
        name
        for name, typical in groupings.items()
        if len(spellings) == len(present) or len(y) - np.bincount(typical[y]).max() >= PLENTY
    ]


def _strength(values: NDArray[np.float64], dataset: Dataset, ordered: bool, enough: float) -> tuple[float, bool]:
    """Return how well a column predicts the class (0 is chance, 1 is perfect), and whether its values mostly repeat.

    The strength is 0 if fewer than `enough` disagreements are expected by chance. `ordered` is for numbers and dates.
    """
    order = np.argsort(values, kind="stable")
    values, y, groups, places = values[order], dataset.y[order], dataset.groups[order], np.arange(len(order))
    starts, ends = np.searchsorted(values, values), np.searchsorted(values, values, "right")
    lone = ends - starts == 1
    partner = np.where(lone | (places + 1 < ends), places + 1, starts) % len(y)
    counted = groups != groups[partner]
    chance = 1 - (np.bincount(y)[y] - 1) / (len(y) - 1)
    differs = y != y[partner] if ordered else np.where(lone, chance, y != y[partner])
    # Even a perfect ordering has a disagreement at each boundary between classes, so those don't count.
    boundaries = min(np.sum(differs[lone & counted]), len(np.unique(y))) if ordered else 0
    expected = chance[counted].sum() - boundaries
    strength = 1 - (differs[counted].sum() - boundaries) / expected if expected >= enough else 0.0
    return float(strength), not ordered or bool(np.mean(ends - starts >= len(y) / (4 * len(dataset.classes))) >= 0.5)
