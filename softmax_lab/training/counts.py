"""Recognising a table of counts, in which each row stands for as many cases as one of its columns says."""

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.schema import Kind, as_numbers, profile
from softmax_lab.schema.identifiers import name_words
from softmax_lab.tables import Column, Table
from softmax_lab.tables.arrays import remembered
from softmax_lab.wording import quoted, vocabulary

_COUNT_WORDS = vocabulary(
    "freq frequency frequencies count counts cnt n tally occurrences nobs fweight fw anzahl häufigkeit frecuencia "
    "frequência fréquence frequenza effectif effectifs recuento conteo contagem aantal antal liczba количество "
    "частота 频数 频次 人数 数量 計数 度数 件数 빈도"
)
# These name a count only in a table that shows more signs of being one: alone, they could as well be measurements.
_CASE_WORDS = vocabulary(
    "number num no total size weight wt w cases people persons respondents patients subjects students customers "
    "passengers participants individuals responses observations obs records rows population casos personas nombre"
)
_SHARE_WORDS = vocabulary("percent percentage pct prop proportion share")
_NEVER_COUNTS = (Kind.CATEGORY, Kind.DATE, Kind.TEXT)
MOST_COLUMNS = 30  # a cross-tabulation of more columns would have a count of 1 in nearly every row
UNLIKELY_PAIRS = 5  # separate cases that should make this many identical pairs make none once in 150 tables


@remembered
def find_count_column(table: Table, target: str, settled: frozenset[str]) -> str | None:
    """Return the name of the column that counts the rows, or None if each row is a case of its own.

    In a table of counts, the other columns list each combination of their values once, although they have so few
    values that separate cases would repeat. Raises InputError if the table looks so but no name confirms it.
    `settled` are columns that the user has said something else about.
    """
    if len(table.columns) > MOST_COLUMNS:
        return None
    profiles = profile(table)
    factors = [name for name in table.names if name == target or (profiles[name].used and not is_share(name))]
    named, unnamed = [], []
    for column in table.columns:
        if column.name == target or column.name in settled or profiles[column.name].kind in _NEVER_COUNTS:
            continue
        others = [table[name] for name in factors if name != column.name]
        if len(others) < 2 or not _is_cross_tabulation(others) or not _holds_counts(column):
            continue
        # An experiment or a diary lists each combination once too, but with one outcome, where counts list several.
        outcomes = len(table) / _combinations([other for other in others if other.name != target])
        words = set(name_words(column.name))
        if (words & _COUNT_WORDS and outcomes > 1.1) or (words & _CASE_WORDS and outcomes > 1.4):
            named.append(column.name)
        elif outcomes > 1.4 and profiles[column.name].kind is Kind.NUMBER and _varies_like_counts(column, others):
            unnamed.append(column.name)
    if not named and unnamed:
        name = quoted(unnamed[-1])
        raise InputError(
            f"This looks like a table of counts: the other columns list each combination of their values once, and "
            f"{name} holds whole numbers. Say whether {name} counts the rows, on its card or with --frequency, or is "
            "a measurement, with --no-frequency."
        )
    return named[-1] if named else None


def is_share(name: str) -> bool:
    """Whether a column's name says that it holds percentages, which a table of counts often lists beside them."""
    return "%" in name or bool(_SHARE_WORDS.intersection(name_words(name)))


def _holds_counts(column: Column) -> bool:
    """Whether nearly all cells are whole numbers from 0 up. The few others are then reported as mistakes."""
    if is_share(column.name):
        return False
    values = as_numbers(column.glance()).values
    return bool(np.mean((values >= 0) & (values == np.round(values))) >= 0.75)


def _is_cross_tabulation(columns: list[Column]) -> bool:
    """Whether no two rows agree in all these columns, though they fill half of the grid or chance would pair some."""
    rows = len(columns[0])
    grid = np.prod([float(np.count_nonzero(column.counts)) for column in columns])
    chance_pairs = rows * (rows - 1) / 2 * np.prod([np.sum((column.counts / rows) ** 2) for column in columns])
    crowded = rows >= max(grid / 2, 4) or chance_pairs >= UNLIKELY_PAIRS
    return bool(crowded and rows <= grid and _combinations(columns) == rows)


def _varies_like_counts(column: Column, factors: list[Column]) -> bool:
    """Whether the column has more different values than any factor, and so is no factor of the grid itself."""
    return bool(np.count_nonzero(column.counts) > max(np.count_nonzero(factor.counts) for factor in factors))


def _combinations(columns: list[Column]) -> int:
    """The number of different rows that these columns make."""
    multipliers = np.random.default_rng(0).integers(2**63, size=len(columns))
    hashes = np.sort(sum(column.codes * multiplier for column, multiplier in zip(columns, multipliers, strict=True)))
    return 1 + int(np.count_nonzero(np.diff(hashes)))
