"""What kind of thing each column holds, and why we think so."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from softmax_lab.schema import identifiers
from softmax_lab.schema.categories import BLANK, as_categories
from softmax_lab.schema.dates import ambiguous_century, ambiguous_date, as_dates, distinct_dates
from softmax_lab.schema.numbers import ambiguous_number, as_numbers, converted_number, distinct_numbers, missing
from softmax_lab.tables.arrays import Flags, holds, matching, remembered, to_arrow
from softmax_lab.tables.table import GLANCE, PLACEHOLDER, Column, Table, trimmed
from softmax_lab.wording import counted, on_lines, quoted, some

SAMPLE = 400  # distinct cells looked at one by one
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese
_FIRST_SERIAL = 20_000  # a spreadsheet's day in 1954; a column with less is more likely to hold amounts
_DATED = re.compile("date|dob|datum|fecha|дата|日期|timestamp|birthday|born|joined|hired|created|updated|signup")
_WORD = re.compile(r"[^\W\d_]{2}\S*")


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"


@dataclass(frozen=True)
class Profile:
    kind: Kind
    reason: str
    missing: int
    distinct: int
    notices: tuple[str, ...] = ()

    @property
    def used(self) -> bool:
        return self.kind not in (Kind.IDENTIFIER, Kind.CONSTANT)


@remembered
def profile(table: Table) -> Mapping[str, Profile]:
    """Kinds go by the rows that can be trusted, since a shifted row puts its cells under the wrong names."""
    if not 0 < len(table.problems) < len(table) / 2:
        return {column.name: _profile(column, table) for column in table.columns}
    rest = table.take(~table.trusted)
    return {
        name: replace(found, missing=found.missing + int(rest[name].counts[missing(rest[name].values)].sum()))
        for name, found in profile(table.take(table.trusted)).items()
    }


def _profile(column: Column, table: Table) -> Profile:
    if _plainly_words(column):
        return _as_spill(column, table) or _as_words(column)
    return _as_spill(column, table) or _as_number(column, table) or _as_date(column, table) or _as_words(column)


def _plainly_words(column: Column) -> bool:
    """Spares a column of very many different strings from being parsed as numbers and as dates."""
    if len(column.values) < 10 * GLANCE:
        return False
    few = column.glance()
    return bool(as_numbers(few).unreadable.mean() > 0.8 and as_dates(few).unreadable.mean() > 0.8)


def _as_spill(column: Column, table: Table) -> Profile | None:
    """A model that used such a column would ask for it in every clean file."""
    if not (table.dialect and table.dialect.header and PLACEHOLDER.fullmatch(column.name)):
        return None
    gaps = int(column.counts[missing(column.values)].sum())
    if not 0.95 * len(column) < gaps < len(column):
        return None
    reason = "Has no name and is nearly always empty, like cells that spilled over"
    return Profile(Kind.CONSTANT, reason, gaps, int(np.count_nonzero(column.counts[~missing(column.values)])))


def _as_number(column: Column, table: Table) -> Profile | None:
    numbers = distinct_numbers(column)
    read = np.isfinite(numbers.values) & (column.counts > 0)
    if not _mostly(column, read, numbers.unreadable):
        return None
    filled, levels = int(column.counts[read].sum()), np.unique(numbers.values[read])
    gaps = len(column) - filled
    if len(levels) == 1 and not gaps and levels[0] < 1e15:
        return _constant(column)
    dated = levels[0] >= _FIRST_SERIAL and any(map(_DATED.fullmatch, identifiers.name_words(column.name)))
    if (dated or 19000101 <= levels[0] <= levels[-1] <= 20991231) and np.isfinite(
        distinct_dates(column).values[read]
    ).all():
        return None
    if reason := identifiers.numbered(column, numbers.values, levels, filled, first=column is table.columns[0]):
        return Profile(Kind.IDENTIFIER, reason, gaps, len(levels))
    if code := identifiers.digit_code(column, read, levels):
        return _as_words(column, code)
    notices = _unreadable(column, table, numbers.unreadable, "number")
    if (index := ambiguous_number(column)) is not None:
        notices.append(
            f"In {quoted(column.name)}, {_cell(column, table, index)} was read as {numbers.values[index]:g}. "
            "Nothing in the file says which mark is the decimal one: set the decimal mark if this is wrong."
        )
    if (index := converted_number(column, numbers)) is not None:
        notices.append(
            f"{quoted(column.name)} mixes units, so {_cell(column, table, index)} was read as "
            f"{numbers.values[index]:g} {numbers.unit}."
        )
    what = "Whole numbers" if (levels == np.round(levels)).all() else "Numbers"
    unit = numbers.unit
    if holds(column.values.filter(to_arrow(read)), ":") and unit in ("", "h"):
        what, unit = "Times, as hours", ""
    reason = f"{what} from {_short(levels[0])} to {_short(levels[-1])} {unit}".rstrip()
    return Profile(Kind.NUMBER, reason, gaps, len(levels), tuple(notices))


def _as_date(column: Column, table: Table) -> Profile | None:
    dates = distinct_dates(column)
    read = np.isfinite(dates.values) & (column.counts > 0)
    if not _mostly(column, read, dates.unreadable):
        return None
    gaps, levels = len(column) - int(column.counts[read].sum()), np.unique(dates.values[read])
    if len(levels) == 1 and not gaps:
        return _constant(column)
    notices = _unreadable(column, table, dates.unreadable, "date")
    if (index := ambiguous_date(column)) is not None:
        notices.append(
            f"In {quoted(column.name)}, {_cell(column, table, index)} was read with the "
            f"{'day' if dates.day_first else 'month'} first, as {dates.values[index].item():%d %B %Y}. "
            "Nothing in the file says which comes first: set the date order if this is wrong."
        )
    if (index := ambiguous_century(column, dates)) is not None:
        notices.append(
            f"In {quoted(column.name)}, {_cell(column, table, index)} was read as in {dates.values[index].item():%Y}. "
            "Write years in full if this is wrong."
        )
    first, last = levels[[0, -1]].astype("datetime64[D]")
    return Profile(Kind.DATE, f"Dates from {first} to {last}", gaps, len(levels), tuple(notices))


def _as_words(column: Column, code: str | None = None) -> Profile:
    """A category, free text or an identifier. `code` says why digits are not being read as amounts."""
    present = np.flatnonzero((column.counts > 0) & ~missing(column.values))
    filled, distinct = int(column.counts[present].sum()), len(present)
    gaps = len(column) - filled
    sample = trimmed(column.values).take(to_arrow(present[:: distinct // SAMPLE + 1])).to_pylist()
    variety = distinct / max(filled, 1)
    words = np.mean([len(_WORD.findall(text)) + len(_UNSPACED.findall(text)) / 2 for text in sample] or [0])
    prose = (words >= 3 and variety > 0.5 and distinct >= 8) or (words >= 4 and distinct > 50 and variety > 0.02)
    if reason := identifiers.named(column.name, sample, distinct, filled, prose=bool(prose), wordy=bool(words >= 1.5)):
        return Profile(Kind.IDENTIFIER, reason, gaps, distinct)
    if prose or (words >= 1.5 and variety > 0.5 and distinct > 50):
        return Profile(Kind.TEXT, f"Free text, about {counted(round(words), 'word')} a cell", gaps, distinct)
    categories = as_categories(column)
    gaps, levels = int((categories.codes == BLANK).sum()), categories.levels
    if not levels:
        return Profile(Kind.CONSTANT, "Empty in every row", gaps, 0)
    if len(levels) == 1 and not gaps:
        return _constant(column)
    reason = f"{code or counted(len(levels), 'value')}: {some(levels, 3)}"
    return Profile(Kind.CATEGORY, reason, gaps, len(levels), categories.notices)


def _constant(column: Column) -> Profile:
    return Profile(Kind.CONSTANT, f"{quoted(column.cells([0])[0])} in every row", 0, 1)


def _mostly(column: Column, read: Flags, unreadable: Flags) -> bool:
    """Whether the cells that can't be read are mere slips: few rows, or one or two words among many values."""
    bad = unreadable & (column.counts > 0)
    if not bad.any() or not read.any():
        return bool(read.any())
    share = column.counts[bad].sum() / column.counts[read | bad].sum()
    lone_slip = column.counts[bad].sum() == 1 and read.sum() >= 4
    stand_in = share <= 0.5 and bad.sum() <= 2 and read.sum() >= 15
    coded = matching(column.values.filter(to_arrow(bad)), r"\s*[a-z]{1,3}\d[\d.]*\s*").sum() > 5  # as in 250, V57
    return bool((share <= 0.02 or (share <= 0.1 and read.sum() >= 10) or lone_slip or stand_in) and not coded)


def _unreadable(column: Column, table: Table, unreadable: Flags, noun: str) -> list[str]:
    if not unreadable.any() or not len(rows := np.flatnonzero(unreadable[column.codes])):
        return []
    return [
        f"In {quoted(column.name)}, {counted(len(rows), 'cell')} could not be read as a {noun} and will count as "
        f"missing: {some(dict.fromkeys(column.cells(rows)), 3)} ({on_lines(table.lines[rows])})."
    ]


def _cell(column: Column, table: Table, index: int) -> str:
    return f"{quoted(column.values[index].as_py())} ({on_lines(table.lines[column.codes == index][:1])})"


def _short(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e12 else f"{number:.4g}"
