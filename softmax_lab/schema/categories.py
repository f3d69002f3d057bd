"""Cells as categories: which spellings are the same level."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from msgspec import structs

from softmax_lab.schema.missing import is_code, missing_markers, stated_codes
from softmax_lab.schema.numbers import distinct_numbers, holds_truths, parse_numbers
from softmax_lab.schema.numerals import truth_values
from softmax_lab.tables import Column, folded, tidy
from softmax_lab.tables.arrays import Floats, Ints, strings
from softmax_lab.wording import listed, quoted, some, vocabulary

BLANK, UNSEEN = -1, -2  # the codes of a missing cell, and of a cell that is none of the known levels

# Only programs and questionnaires write these. 'NA' and '-' are often real categories, except among numbers.
_NO_VALUE = frozenset(["", "?", ".", "n/a", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "#NULL!", "<NA>", "\\N"])
_ANSWERS = vocabulary("none nil unknown")  # real categories even among numbers, as in None, 1, 2
_INITIALS = ({"m", "f"}, {"m", "w"}, {"y", "n"}, {"j", "n"}, {"t", "f"})
_WHOLE = re.compile(r"(-?\d+)[.,]0")
_DECIMAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)")


@dataclass(frozen=True, eq=False)
class Categories:
    """A column's levels, and which of them each row has."""

    levels: tuple[str, ...]
    codes: Ints  # (rows,) indices into levels, or BLANK
    notices: tuple[str, ...] = ()


def as_categories(column: Column, missing_codes: Sequence[str] | None = None) -> Categories:
    """Group a column's cells into levels, each named by its commonest spelling.

    Levels are in the order that the file declares, or else in natural order, with numbers by value. `missing_codes`
    replace those that the file and the reading options state.
    """
    present = np.flatnonzero(column.counts)
    texts = [tidy(text) for text in column.values.to_pylist()]
    rows = Counter[str]()
    for index, count in zip(present.tolist(), column.counts[present].tolist(), strict=True):
        rows[texts[index]] += count
    coded = is_code(column.values, stated_codes(column) if missing_codes is None else missing_codes)
    gaps = _gap_markers(column, {texts[index] for index in present[missing_markers(column.values)[present]]}, rows)
    gaps |= {texts[index] for index in present[coded[present]]}
    for gap in gaps:
        del rows[gap]

    cased = _case_matters(rows)
    groups = defaultdict[str, list[str]](list)
    for text, _ in rows.most_common():
        groups[_without_point_zero(text) if cased else _loose_key(text)].append(text)
    declared = {tidy(level): position for position, level in enumerate(column.declared.levels)}
    spellings = sorted(
        groups.values(), key=lambda group: (declared.get(group[0], len(declared)), _natural_sort_key(group[0]))
    )
    level = {text: index for index, group in enumerate(spellings) for text in group}
    codes = np.array([level.get(text, BLANK) for text in texts], np.int32).take(column.codes)

    notices = []
    if merged := [f"{some(group[1:], 3)} as {quoted(group[0])}" for group in spellings if len(group) > 1]:
        notices.append(f"In {quoted(column.name)}, spellings were merged: {listed(merged, 3)}.")
    if cased:
        notices.append(f"In {quoted(column.name)}, capital and small letters were kept apart.")
    if typed := sorted(gaps - {""}):
        notices.append(f"In {quoted(column.name)}, {some(typed)} was read as missing.")
    return Categories(tuple(group[0] for group in spellings), codes, tuple(notices))


def match(column: Column, levels: Sequence[str], missing_codes: Sequence[str] | None = None) -> Ints:
    """Return each row's index in `levels`, or BLANK, or UNSEEN: (rows,).

    A cell is compared as typed, then without case, then by its amount, and then as true or false if the whole column
    says so. A looser comparison counts only if it matches exactly one level. `missing_codes` are as in `as_categories`.
    """
    cased = len({folded(level) for level in levels}) < len(levels)
    keys: list[Callable[[str], object]] = [str, _without_point_zero] if cased else [str, _caseless_key, _loose_key]
    texts = [tidy(text) for text in column.values.to_pylist()]
    coded = is_code(column.values, stated_codes(column) if missing_codes is None else missing_codes)
    found = np.where(coded | (column.counts == 0), BLANK, UNSEEN).astype(np.int32)
    for key in [*keys, _exact_value]:
        if not len(unmatched := np.flatnonzero(found == UNSEEN)):
            break
        index: dict[object, int] = {}
        for position, level in enumerate(levels):
            index[key(level)] = UNSEEN if key(level) in index else position
        found[unmatched] = [index.get(key(texts[position]), UNSEEN) for position in unmatched.tolist()]
    if (found == UNSEEN).any():
        _match_values(found, *_as_amounts(column, levels))
        if sorted(known := truth_values(strings(levels))) == [0, 1] and holds_truths(column):
            _match_values(found, truth_values(column.values), known)
        found[(found == UNSEEN) & missing_markers(column.values)] = BLANK
    return found.take(column.codes)


def _gap_markers(column: Column, markers: set[str], rows: Counter[str]) -> set[str]:
    """Return those of a category column's markers, such as "?" and "NA", that mean a missing cell and not a level."""
    markers -= set(column.declared.levels)
    if len(markers) < len(rows) and all(_DECIMAL.fullmatch(text) for text in rows if text not in markers):
        return {marker for marker in markers if marker.lower() not in _ANSWERS}
    return markers & (_NO_VALUE | {"NA"} if column.context.na_missing else _NO_VALUE)


def _as_amounts(column: Column, levels: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the distinct cells and the levels as numbers in one unit, so that "$1,000" can match "1000"."""
    known = Column.of("", levels)
    numbers = distinct_numbers(known)
    own, unit = distinct_numbers(column).format, numbers.format.unit
    cells = parse_numbers(column, structs.replace(own, unit=unit or own.unit, limits="missing")).values
    amounts = parse_numbers(known, structs.replace(numbers.format, limits="missing")).values.take(known.codes)
    return np.where(np.abs(cells) < 1e15, cells, np.nan), amounts  # longer codes can round to the same float


def _match_values(found: Ints, cells: Floats, levels: Floats) -> None:
    """In `found`, give each unmatched cell the level that has its value, if just one level has."""
    for position in np.flatnonzero((found == UNSEEN) & np.isfinite(cells)).tolist():
        if len(same := np.flatnonzero(levels == cells[position])) == 1:
            found[position] = same[0]


def _case_matters(rows: Counter[str]) -> bool:
    """Whether spellings that differ only in case are different levels, given each spelling's number of rows.

    They are if all such spellings repeat one letter, as in a and A or AA and Aa, and the rarer ones fill over a tenth
    of their rows. Initials such as m and f are never kept apart.
    """
    groups = defaultdict[str, list[int]](list)
    for text, count in rows.items():
        groups[text.casefold()].append(count)
    clashes = {key: counts for key, counts in groups.items() if len(counts) > 1}
    if not clashes or any(len(set(key)) > 1 for key in clashes) or any(set(groups) <= pair for pair in _INITIALS):
        return False
    return sum(map(max, clashes.values())) < 0.9 * sum(map(sum, clashes.values()))


def _without_point_zero(text: str) -> str:
    """Return "9" for "9.0" or "9,0", and any other text unchanged."""
    return found[1] if (found := _WHOLE.fullmatch(text)) else text


def _caseless_key(text: str) -> str:
    """Return a comparison key that ignores case, character width, curly apostrophes and a trailing ".0"."""
    return _without_point_zero(text.lower() if text.isascii() else folded(text).replace("’", "'"))


def _loose_key(text: str) -> str:
    """Return `_caseless_key`, also ignoring a final full stop."""
    return _caseless_key(text).removesuffix(".")


def _exact_value(text: str) -> Decimal | str:
    """Return a number's exact value, and any other text as it is."""
    return Decimal(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else text


def _natural_sort_key(text: str) -> tuple[int, Decimal | list[str], str]:
    """Return a key that sorts numbers first and by value, and "item 9" before "item 10"."""
    if isinstance(value := _exact_value(text), Decimal):
        return 0, value, text
    return 1, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text.casefold())], text
