"""Cells as categories: which spellings are the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from softmax_lab.schema.numbers import distinct_numbers, missing
from softmax_lab.tables.arrays import Ints
from softmax_lab.tables.table import Column, folded, tidy
from softmax_lab.wording import listed, quoted, some, vocabulary

BLANK, UNSEEN = -1, -2

# Only programs and questionnaires write these. 'None', 'NA', 'unknown' and '-' are often real categories.
_NO_VALUE = frozenset(["", "?", ".", "n/a", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "#NULL!", "<NA>", "\\N"])
_INITIALS = ({"m", "f"}, {"m", "w"}, {"y", "n"}, {"j", "n"}, {"t", "f"})
_TRUTHS = dict.fromkeys(vocabulary("1 true t yes y wahr vrai verdadero verdadeiro vero waar prawda истина"), 1)
_TRUTHS |= dict.fromkeys(vocabulary("0 false f no n falsch faux falso onwaar fałsz ложь"), 0)
_WHOLE = re.compile(r"(-?\d+)[.,]0")
_DECIMAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)")


@dataclass(frozen=True, eq=False)
class Categories:
    levels: tuple[str, ...]
    codes: Ints  # (rows,) indices into levels, or BLANK
    notices: tuple[str, ...] = ()


def as_categories(column: Column) -> Categories:
    """Each level takes its commonest spelling. Levels are in natural order, with numbers by value."""
    present = np.flatnonzero(column.counts)
    texts = [tidy(text) for text in column.values.to_pylist()]
    rows = Counter[str]()
    for index, count in zip(present.tolist(), column.counts[present].tolist(), strict=True):
        rows[texts[index]] += count
    markers = {texts[index] for index in present[missing(column.values)[present]]}
    if len(markers) == len(rows) or not all(_DECIMAL.fullmatch(text) for text in rows if text not in markers):
        markers &= _NO_VALUE | ({"NA"} if column.context.na_missing else set())
    for marker in markers:
        del rows[marker]

    cased = _case_matters(rows)
    groups = defaultdict[str, list[str]](list)
    for text, _ in rows.most_common():
        groups[_whole(text) if cased else _loose(text)].append(text)
    spellings = sorted(groups.values(), key=lambda group: _natural(group[0]))
    level = {text: index for index, group in enumerate(spellings) for text in group}
    codes = np.array([level.get(text, BLANK) for text in texts], np.int32).take(column.codes)

    notices = []
    if merged := [f"{some(group[1:], 3)} as {quoted(group[0])}" for group in spellings if len(group) > 1]:
        notices.append(f"In {quoted(column.name)}, spellings were merged: {listed(merged, 3)}.")
    if cased:
        notices.append(f"In {quoted(column.name)}, capital and small letters were kept apart.")
    if typed := sorted(markers - {""}):
        notices.append(f"In {quoted(column.name)}, {some(typed)} was read as missing.")
    return Categories(tuple(group[0] for group in spellings), codes, tuple(notices))


def match(column: Column, levels: Sequence[str]) -> Ints:
    """Each row's index in `levels`, or BLANK, or UNSEEN. Looser likenesses count only where they single out a level."""
    cased = len({folded(level) for level in levels}) < len(levels)
    keys: list[Callable[[str], object]] = [str, _whole] if cased else [str, _plain, _loose]
    texts = [tidy(text) for text in column.values.to_pylist()]
    found = np.full(len(texts), UNSEEN, np.int32)
    for key in [*keys, _value]:
        index: dict[object, int] = {}
        for place, level in enumerate(levels):
            index[key(level)] = UNSEEN if key(level) in index else place
        for place in np.flatnonzero((found == UNSEEN) & (column.counts > 0)).tolist():
            found[place] = index.get(key(texts[place]), UNSEEN)
    if (found == UNSEEN).any():
        _match_amounts(column, levels, found)
        known, truths = [_TRUTHS.get(_plain(level), UNSEEN) for level in levels], as_truths(column)
        if sorted(known) == [0, 1] and truths is not None:
            found = np.select([truths == 0, truths == 1], [known.index(0), known.index(1)], found).astype(np.int32)
        found[(found == UNSEEN) & missing(column.values)] = BLANK
    return found.take(column.codes)


def as_truths(column: Column) -> Ints | None:
    """1, 0 or BLANK for each of `column.values`, if all say true or false as some program spells it."""
    said = np.flatnonzero((column.counts > 0) & ~missing(column.values))
    truths = np.full(len(column.values), BLANK)
    for place in said.tolist():
        if (truth := _TRUTHS.get(_plain(tidy(column.values[place].as_py())))) is None:
            return None
        truths[place] = truth
    return truths


def _match_amounts(column: Column, levels: Sequence[str], found: Ints) -> None:
    """Fill in cells such as '$1,000' that spell a level's number another way."""
    known = Column.of("", levels)
    numbers = distinct_numbers(known)
    amounts = numbers.values.take(known.codes)
    for place, amount in enumerate(distinct_numbers(column, unit=numbers.reading).values.tolist()):
        # Past 15 digits, different codes are the same float.
        if found[place] == UNSEEN and abs(amount) < 1e15 and len(same := np.flatnonzero(amounts == amount)) == 1:
            found[place] = same[0]


def _case_matters(rows: Counter[str]) -> bool:
    """True of letters (a, A) and genotypes (AA, Aa), unless they are initials such as m and f or a few slips."""
    groups = defaultdict[str, list[int]](list)
    for text, count in rows.items():
        groups[text.casefold()].append(count)
    clashes = {key: counts for key, counts in groups.items() if len(counts) > 1}
    if not clashes or any(len(set(key)) > 1 for key in clashes) or any(set(groups) <= pair for pair in _INITIALS):
        return False
    return sum(map(max, clashes.values())) < 0.9 * sum(map(sum, clashes.values()))


def _whole(text: str) -> str:
    return found[1] if (found := _WHOLE.fullmatch(text)) else text


def _plain(text: str) -> str:
    return _whole(text.lower() if text.isascii() else folded(text).replace("’", "'"))


def _loose(text: str) -> str:
    return _plain(text).removesuffix(".")


def _value(text: str) -> Decimal | str:
    return Decimal(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else text


def _natural(text: str) -> tuple[int, Decimal | list[str], str]:
    if isinstance(value := _value(text), Decimal):
        return 0, value, text
    return 1, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text.casefold())], text
