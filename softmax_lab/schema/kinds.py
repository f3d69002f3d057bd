"""What kind of thing each column of a training table holds, in what format, and why we think so."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from softmax_lab.schema import identifiers
from softmax_lab.schema.categories import BLANK, as_categories
from softmax_lab.schema.choices import choice_separator, distinct_choices
from softmax_lab.schema.dates import Dates, as_dates, distinct_dates
from softmax_lab.schema.formats import ColumnFormat, Kind
from softmax_lab.schema.measurements import measurements
from softmax_lab.schema.missing import is_code, missing_markers, stated_codes
from softmax_lab.schema.notices import date_notices, number_notices
from softmax_lab.schema.numbers import Numbers, as_numbers, training_numbers
from softmax_lab.tables import GLANCE, PLACEHOLDER, Column, Table, trimmed
from softmax_lab.tables.arrays import Flags, matching, remembered, to_arrow
from softmax_lab.wording import counted, quoted, some

KindChanges = tuple[tuple[str, Kind], ...]  # columns, and the kinds that the user gave them
CodeChanges = tuple[tuple[str, tuple[str, ...]], ...]  # columns, and the missing codes that the user gave them
Codes = tuple[str, ...] | None  # one column's missing codes, or None if they are to be worked out

SAMPLE = 400  # distinct cells looked at one by one
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese
_FIRST_SERIAL = 20_000  # a spreadsheet's day in 1954; a column with less is more likely to hold amounts
_DATED = re.compile("date|dob|datum|fecha|дата|日期|timestamp|birthday|born|joined|hired|created|updated|signup")
LONGEST_CODE = 5  # parts, of a code that is written with spaces
_WORD = re.compile(r"[^\W\d_]{2}\S*")


@dataclass(frozen=True)
class Profile:
    """One column's detected format, with the reason for its kind, its counts and any notices on how it was read."""

    format: ColumnFormat
    reason: str  # why it has its kind, or what it holds
    missing: int  # rows without a value
    distinct: int  # different values
    notices: tuple[str, ...] = ()

    @property
    def kind(self) -> Kind:
        """What the column holds."""
        return self.format.kind

    @property
    def used(self) -> bool:
        """Whether a column of this kind is an input."""
        return self.kind not in (Kind.IDENTIFIER, Kind.CONSTANT)


def profile(table: Table, kinds: KindChanges = (), missing: CodeChanges = ()) -> Mapping[str, Profile]:
    """Return each column's profile by name, with the user's changes of `kinds` and `missing` codes."""
    return _changed_profiles(table, kinds, missing) if kinds or missing else _detected_profiles(table)


@remembered
def _detected_profiles(table: Table) -> dict[str, Profile]:
    """Return every column's profile without the user's changes. Columns of plain decimals take a vectorised path."""
    plain = {
        name: Profile(format, f"Numbers from {_format_number(low)} to {_format_number(high)}", missing, distinct)
        for name, format, low, high, missing, distinct in measurements(
            () if table.problems else table.columns, _FIRST_SERIAL
        )
    }
    return {name: plain.get(name) or _profile_in(table, name, None, None) for name in table.names}


@remembered
def _changed_profiles(table: Table, kinds: KindChanges, missing: CodeChanges) -> dict[str, Profile]:
    """Return the detected profiles, recomputing those of the columns whose kind or missing codes the user set."""
    profiles, kind, codes = dict(_detected_profiles(table)), dict(kinds), dict(missing)
    for name in (kind.keys() | codes.keys()) & profiles.keys():
        if name in codes or kind[name] != profiles[name].kind:
            profiles[name] = _profile_in(table, name, kind.get(name), codes.get(name))
    return profiles


def _profile_in(table: Table, name: str, kind: Kind | None, codes: Codes) -> Profile:
    """Profile one column from the well-formed rows, since a malformed row puts its cells under the wrong names."""
    if not 0 < len(table.problems) < len(table) / 2:
        return _profile(table[name], table, kind, codes)
    trusted, rest = _trusted_rows(table), table[name].take(~table.trusted)
    found = _profile(trusted[name], trusted, kind, codes)
    return replace(found, missing=found.missing + int(rest.counts[missing_markers(rest.values)].sum()))


@remembered
def _trusted_rows(table: Table) -> Table:
    return table.take(table.trusted)


def _profile(column: Column, table: Table, kind: Kind | None, codes: Codes) -> Profile:
    """Profile a column as the kind that the user chose, or that its file declares, or that its cells show."""
    declared = column.declared.kind
    match kind:
        case Kind.NUMBER:
            return _number_profile(column, table, training_numbers(column, codes))
        case Kind.DATE:
            return _date_profile(column, table, distinct_dates(column, codes))
        case Kind.CATEGORY:
            return _choices_profile(column, codes) or _category_profile(column, codes)
        case Kind.TEXT | Kind.IDENTIFIER | Kind.CONSTANT:
            return _unparsed_profile(column, codes, kind, "Free text" if kind is Kind.TEXT else "Left out")
    if declared == "category":
        return _unless_constant(column, _category_profile(column, codes))
    if declared == "date":
        return _unless_constant(column, _date_profile(column, table, distinct_dates(column, codes)))
    if spill := _as_spill(column, table):
        return spill
    if declared == "text" or _is_clearly_text(column):
        return _as_words(column, codes)
    return _as_number(column, table, codes) or _as_date(column, table, codes) or _as_words(column, codes)


def _is_clearly_text(column: Column) -> bool:
    """Whether a column has very many distinct cells, and over 80% of a sample are neither numbers nor dates."""
    if len(column.values) < 10 * GLANCE:
        return False
    few = column.glance()
    return bool(as_numbers(few).unreadable.mean() > 0.8 and as_dates(few).unreadable.mean() > 0.8)


def _as_spill(column: Column, table: Table) -> Profile | None:
    """Return a constant's profile for a nameless, nearly empty column, or None for any other.

    Such cells have spilled over from a neighbour, and a model that used them would require the column in every file.
    """
    if not (table.dialect and table.dialect.header and PLACEHOLDER.fullmatch(column.name)):
        return None
    reason = "Has no name and is nearly always empty, like cells that spilled over"
    found = _unparsed_profile(column, None, Kind.CONSTANT, reason)
    return found if 0.95 * len(column) < found.missing < len(column) else None


def _as_number(column: Column, table: Table, codes: Codes) -> Profile | None:
    """Return the profile of a column of numbers, which may be an identifier or codes, or None if it is not numeric."""
    numbers = training_numbers(column, codes)
    read = np.isfinite(numbers.values) & (column.counts > 0)
    if not _mostly_read(column, read, numbers.unreadable):
        return None
    levels, filled = np.unique(numbers.values[read]), int(column.counts[read].sum())
    if len(levels) == 1 and filled == len(column) and levels[0] < 1e15:
        return _constant_profile(column)
    named_date = levels[0] >= _FIRST_SERIAL and any(map(_DATED.fullmatch, identifiers.name_words(column.name)))
    compact_date = 19000101 <= levels[0] <= levels[-1] <= 20991231
    if (named_date or compact_date) and np.isfinite(distinct_dates(column).values[read]).all():
        return None
    if reason := identifiers.why_number_identifier(
        column, numbers.values, levels, filled, first=column is table.columns[0]
    ):
        return Profile(ColumnFormat(Kind.IDENTIFIER), reason, len(column) - filled, len(levels))
    if reason := identifiers.why_codes(column, read, levels):
        return _as_words(column, codes, reason)
    return _number_profile(column, table, numbers)


def _as_date(column: Column, table: Table, codes: Codes) -> Profile | None:
    """Return the profile of a column of dates, or None if too few cells parse as dates."""
    dates = distinct_dates(column, codes)
    if not _mostly_read(column, np.isfinite(dates.values) & (column.counts > 0), dates.unreadable):
        return None
    return _unless_constant(column, _date_profile(column, table, dates))


def _as_words(column: Column, codes: Codes, why_not_amounts: str | None = None) -> Profile:
    """Profile a column of strings as a multi-select, an identifier, free text, a category or a constant.

    `why_not_amounts` is the reason to show for a column of digits that is read as a category.
    """
    if choices := _choices_profile(column, codes):
        return choices
    present = np.flatnonzero(_non_missing(column, codes))
    filled, distinct = int(column.counts[present].sum()), len(present)
    sample = trimmed(column.values).take(to_arrow(present[:: distinct // SAMPLE + 1])).to_pylist()
    variety = distinct / max(filled, 1)
    words = np.mean([_count_words(text) for text in sample] or [0])
    prose = (words >= 3 and variety > 0.5 and distinct >= 8) or (words >= 4 and distinct > 50 and variety > 0.02)
    if reason := identifiers.why_text_identifier(
        column.name, sample, distinct, filled, prose=bool(prose), wordy=bool(words >= 1.5)
    ):
        return _unparsed_profile(column, codes, Kind.IDENTIFIER, reason)
    if prose or (words >= 1.5 and variety > 0.5 and distinct > 50):
        return _unparsed_profile(column, codes, Kind.TEXT, f"Free text, about {counted(round(words), 'word')} a cell")
    return _unless_constant(column, _category_profile(column, codes, why_not_amounts))


def _count_words(text: str) -> float:
    """Return about how many words a cell holds. Terms such as "e404" count only in a run too long to be one code."""
    terms = sum(any(map(str.isalpha, term)) for term in text.split())
    return max(len(_WORD.findall(text)) + len(_UNSPACED.findall(text)) / 2, terms if terms > LONGEST_CODE else 0)


def _number_profile(column: Column, table: Table, numbers: Numbers) -> Profile:
    read = np.isfinite(numbers.values) & (column.counts > 0)
    levels = np.unique(numbers.values[read])
    what, unit = "Whole numbers" if (levels == np.round(levels)).all() else "Numbers", numbers.unit
    if numbers.format.clock:
        what, unit = "Times, as hours", ""
    reason = (
        f"{what} from {_format_number(levels[0])} to {_format_number(levels[-1])} {unit}".rstrip()
        if len(levels)
        else "No numbers"
    )
    gaps = len(column) - int(column.counts[read].sum())
    return Profile(numbers.format, reason, gaps, len(levels), tuple(number_notices(column, table, numbers)))


def _date_profile(column: Column, table: Table, dates: Dates) -> Profile:
    read = np.isfinite(dates.values) & (column.counts > 0)
    levels = np.unique(dates.values[read])
    days = levels.astype("datetime64[D]")
    reason = f"Dates from {days[0]} to {days[-1]}" if len(days) else "No dates"
    gaps = len(column) - int(column.counts[read].sum())
    return Profile(dates.format, reason, gaps, len(levels), tuple(date_notices(column, table, dates)))


def _category_profile(column: Column, codes: Codes, what: str | None = None) -> Profile:
    format = ColumnFormat(Kind.CATEGORY, _given_or_stated(column, codes))
    found = as_categories(column, format.missing_codes)
    reason = f"{what or counted(len(found.levels), 'value')}: {some(found.levels, 3)}"
    return Profile(format, reason, int((found.codes == BLANK).sum()), len(found.levels), found.notices)


def _choices_profile(column: Column, codes: Codes) -> Profile | None:
    """Profile a multi-select column, or return None for any other."""
    if not (separator := choice_separator(column)):
        return None
    format = ColumnFormat(Kind.CATEGORY, _given_or_stated(column, codes), separator=separator)
    found = distinct_choices(column, format)
    reason = f"Any of {counted(len(found.levels), 'choice')}: {some(found.levels, 3)}"
    return Profile(
        format, reason, int(column.counts[found.blank].sum()), int(np.count_nonzero(_non_missing(column, codes)))
    )


def _unparsed_profile(column: Column, codes: Codes, kind: Kind, reason: str) -> Profile:
    """Profile a column whose cells are kept as they are: text, an identifier or a constant."""
    filled, format = _non_missing(column, codes), ColumnFormat(kind, _given_or_stated(column, codes))
    return Profile(format, reason, len(column) - int(column.counts[filled].sum()), int(filled.sum()))


def _unless_constant(column: Column, found: Profile) -> Profile:
    """Return the profile, or a constant's if the column is empty or has one value throughout."""
    if not found.distinct:
        return Profile(ColumnFormat(Kind.CONSTANT), "Empty in every row", found.missing, 0)
    return _constant_profile(column) if found.distinct == 1 and not found.missing else found


def _constant_profile(column: Column) -> Profile:
    return Profile(ColumnFormat(Kind.CONSTANT), f"{quoted(column.cells([0])[0])} in every row", 0, 1)


def _given_or_stated(column: Column, codes: Codes) -> tuple[str, ...]:
    """Return the missing codes given for this column or, if they are None, those stated for its file."""
    return stated_codes(column) if codes is None else codes


def _non_missing(column: Column, codes: Codes) -> Flags:
    """Return which of `column.values` are in some row, and don't say "missing"."""
    gaps = missing_markers(column.values) | is_code(column.values, _given_or_stated(column, codes))
    return (column.counts > 0) & ~gaps


def _mostly_read(column: Column, read: Flags, unreadable: Flags) -> bool:
    """Whether enough distinct cells parse for the rest to be typos or placeholders: few rows, or one or two words."""
    bad = unreadable & (column.counts > 0)
    if not bad.any() or not read.any():
        return bool(read.any())
    share = column.counts[bad].sum() / column.counts[read | bad].sum()
    lone_slip = column.counts[bad].sum() == 1 and read.sum() >= 4
    stand_in = share <= 0.5 and bad.sum() <= 2 and read.sum() >= 15
    coded = matching(column.values.filter(to_arrow(bad)), r"\s*[a-z]{1,3}\d[\d.]*\s*").sum() > 5  # as in 250, V57
    return bool((share <= 0.02 or (share <= 0.1 and read.sum() >= 10) or lone_slip or stand_in) and not coded)


def _format_number(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e12 else f"{number:.4g}"
