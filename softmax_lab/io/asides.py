"""The rows under a header that are not data: the header again, comments, titles, rules, notes and totals."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from softmax_lab.schema.numbers import as_numbers
from softmax_lab.tables.arrays import Flags, Ints, matching, scalar, to_numpy
from softmax_lab.tables.table import Column, trimmed

_TOTAL = re.compile(
    r"(?:grand |sub-? ?|eind)?tota(?:ls?|le|al)(?: g[eé]n[eé]rale?| geral| complessivo)?|sum"
    r"|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|(?:общий )?итого?|合计|总计|合計|総計",
    re.I,
)
_MEAN = re.compile(r"average|avg|mean|mittelwert", re.I)
_RULE = re.compile(r"\s*(?:[-=:+]{2,}\s*)?")
_PHRASE = r"\s*\S+\s+\S.*"


def repeated_headers(columns: Sequence[Column], names: Sequence[str]) -> Flags:
    # In a single column, a cell that equals the name is far more likely to be a value.
    repeats = np.full(len(columns[0]), len(columns) > 1 and any(map(str.strip, names)))
    for name, column in zip(names, columns, strict=True):
        if name.strip() and repeats.any():
            cells = pc.utf8_lower(trimmed(column.values))
            repeats &= to_numpy(pc.equal(cells, pc.utf8_lower(scalar(name.strip()))))[column.codes]
    return repeats


def remarks(columns: Sequence[Column], filled: Ints, ragged: Flags, after_gap: Flags, repeats: Flags) -> Flags:
    """Comments and rules anywhere, and titles, notes and totals at the foot of each block of rows.

    `filled` counts each row's cells that are not empty. A block ends where the header `repeats`.
    """
    if not filled.any() or len(columns) == 1:
        return np.zeros(len(filled), bool)
    first = next((column for column in columns if not column.empty), columns[0])
    most = np.maximum(np.where(ragged, len(columns) / 2, min(2, len(columns) / 3)), 1)
    suspects = ragged | (filled <= most)
    opening = first.take(suspects).compact()  # these rows are few, so only their cells are looked at

    def among_all(flags: Flags) -> Flags:
        spread = np.zeros(len(filled), bool)
        spread[suspects] = flags
        return spread

    def opens_with(pattern: str) -> Flags:
        return among_all(matching(opening.values, pattern)[opening.codes])

    lone = ~first.blank[first.codes] & (filled == 1)
    found = (lone | ragged) & opens_with(r"\s*(?:#|//).*")
    found |= lone & ragged & opens_with(r"%.*|\x1a|[-=+`]{3,}")
    if filled[0] > 1:  # the rule under the header of a Markdown or SQL table
        found[0] |= all(_RULE.fullmatch(column.cells([0])[0]) for column in columns)

    # A bare row could be a row cut short, unless it stands apart, heads a new block or is unlike its column.
    bare = (filled <= most) & among_all(as_numbers(opening).unreadable)
    usual = first.take(~lone).glance()
    numeric = np.isfinite(as_numbers(usual).values).sum() > len(usual) / 2
    few_phrases = matching(usual.values, _PHRASE)[usual.codes].sum() <= len(usual) / 10
    unlike = lone & (numeric | (few_phrases & opens_with(_PHRASE)))
    gap, passed = after_gap | np.append(False, filled[:-1] == 0), bare | (filled == 0) | found
    for end in [*np.flatnonzero(repeats), len(filled)]:
        start = end
        while start > 0 and passed[start - 1] and not repeats[start - 1]:
            start -= 1
        apart = np.logical_or.accumulate(gap[start:end]) | (end < len(filled))
        found[start:end] |= bare[start:end] & (apart | unlike[start:end]) & (start > 0)
        if start > 2:  # with a sum or two, a row is bare too
            found[_summaries(columns, filled, min(start + 3, end), start)] = True
    return found & (filled > 0)


def _summaries(columns: Sequence[Column], filled: Ints, end: int, start: int) -> list[int]:
    """The rows of totals and means from `start` to `end`, and in an unbroken run above.

    'Average' is also a grade, so it counts only after a total, or if its numbers are the means of those above.
    """
    while start > 2 and (not filled[start - 1] or _word(columns, start - 1)):
        start -= 1
    found: list[int] = []
    for row in range(start, end):
        word = _word(columns, row)
        if word and (found or _TOTAL.fullmatch(word) or _holds_means(columns, row, start)):
            found.append(row)
    return found


def _word(columns: Sequence[Column], row: int) -> str:
    """The row's first cell, if that is a word for a total or a mean, no other row has it, and numbers follow."""
    first = next((column for column in columns if not column.blank[column.codes[row]]), columns[0])
    word = first.cells([row])[0].strip(" :")
    if not (_TOTAL.fullmatch(word) or _MEAN.fullmatch(word)) or first.counts[first.codes[row]] > 1:
        return ""
    others = (column.take([row]).compact() for column in columns if column is not first)
    return "" if any(as_numbers(cell).unreadable[0] for cell in others) else word


def _holds_means(columns: Sequence[Column], row: int, above: int) -> bool:
    """Allowing for rounding."""
    for column in columns:
        values = as_numbers(column).values
        known = values[:above][np.isfinite(values[:above])]
        if len(known) and abs(values[row] - known.mean()) > max(min(0.5, known.std() / 2), known.std() / 20):
            return False
    return True
