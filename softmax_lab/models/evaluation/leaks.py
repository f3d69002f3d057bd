"""Columns that give the answer away.

Each row is paired with another that has the same value in a column, or else the next value up. A column's strength is
the share of disagreements over the class that this pairing removes, against pairing rows at random. No row vouches for
itself, so a column of many different values gains nothing by it.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from softmax_lab.models.task import Index, Progress, Task, unwatched
from softmax_lab.tables import BLANK, Column, Kind, as_categories, as_dates, as_numbers

CERTAIN = 0.98  # honest measurements, however strong, leave some overlap
SUSPECT = 0.85  # enough for a column of repeated values, such as a copy with slips, if no other column is a rival
RIVAL = 0.5
SAMPLE = 4000  # rows, and more where nearly all are of one class


@dataclass(frozen=True)
class Leak:
    column: str
    through: Literal["values", "ranges", "blanks"]


def find_leaks(task: Task, progress: Progress = unwatched) -> list[Leak]:
    """Among the columns in use. The pixels of a picture are not looked at one by one."""
    task = task.take(_sample(task))
    # Chance must leave enough disagreements that none of this many columns would remove them all by luck.
    enough = 4 + np.log(max(len(task.kinds), 1))
    found: dict[str, tuple[float, Leak]] = {}
    for done, (name, kind) in enumerate(task.kinds.items() if len(task) else ()):
        progress(done / len(task.kinds), "Looking for a column that gives the answer away")
        values = _values(task.rows.table[name].take(task.rows.index), kind)
        if _blanks_follow_class(np.isinf(values), task.y, enough):
            found[name] = 1.0, Leak(name, "blanks")
        else:
            strength, repeated = _strength(values, task, kind in (Kind.NUMBER, Kind.DATE), enough)
            found[name] = strength, Leak(name, "values" if repeated else "ranges")
    alone = sum(RIVAL <= strength < CERTAIN for strength, _ in found.values()) == 1
    return [
        leak
        for strength, leak in found.values()
        if strength >= (SUSPECT if alone and leak.through == "values" else CERTAIN)
    ]


def _sample(task: Task) -> Index:
    """Shuffled rows, without copies, which would vouch for each other, or classes of one row, which have no partner."""
    rows = np.arange(len(task))
    if not task.recipe.group:
        rows = np.unique(task.groups * len(task.classes) + task.y, return_index=True)[1]
    others = len(rows) - np.bincount(task.y[rows]).max()
    rows = np.random.default_rng(0).permutation(rows)[: max(SAMPLE, 200 * len(rows) // max(others, 1))]
    return rows[np.bincount(task.y[rows])[task.y[rows]] > 1]


def _values(column: Column, kind: Kind) -> NDArray[np.float64]:
    """Numbers that sort as the cells do, with infinity for a blank."""
    if kind is Kind.NUMBER:
        return np.nan_to_num(as_numbers(column).values, nan=np.inf)
    if kind is Kind.DATE:
        dates = as_dates(column).values
        return np.where(np.isnat(dates), np.inf, dates.astype(np.int64))
    codes = as_categories(column.compact()).codes
    return np.where(codes == BLANK, np.inf, codes)


def _blanks_follow_class(blank: NDArray[np.bool_], y: Index, enough: float) -> bool:
    """Whether some classes are blank throughout and the others never are, which may give away just one class."""
    blanks, filled = np.bincount(y, blank), np.bincount(y, ~blank)
    fewer = min(blanks.sum(), filled.sum())
    return bool(fewer >= enough and np.minimum(blanks, filled).sum() <= (1 - CERTAIN) * fewer)


def _strength(values: NDArray[np.float64], task: Task, ordered: bool, enough: float) -> tuple[float, bool]:
    """The column's strength, and whether it comes from values that are each shared by many rows."""
    order = np.argsort(values, kind="stable")
    values, y, groups, places = values[order], task.y[order], task.groups[order], np.arange(len(order))
    starts, ends = np.searchsorted(values, values), np.searchsorted(values, values, "right")
    lone = ends - starts == 1
    partner = np.where(lone | (places + 1 < ends), places + 1, starts) % len(y)
    counted = groups != groups[partner]
    chance = 1 - (np.bincount(y)[y] - 1) / (len(y) - 1)
    differs = y != y[partner] if ordered else np.where(lone, chance, y != y[partner])
    # Even perfect ranges end somewhere, once for each class.
    borders = min(np.sum(differs[lone & counted]), len(np.unique(y))) if ordered else 0
    expected = chance[counted].sum() - borders
    strength = 1 - (differs[counted].sum() - borders) / expected if expected >= enough else 0.0
    return float(strength), not ordered or bool(np.mean(ends - starts >= len(y) / (4 * len(task.classes))) >= 0.5)
