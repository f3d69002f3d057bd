"""What the user is told about how a training column's numbers and dates were read."""

import numpy as np

from softmax_lab.schema import numerals
from softmax_lab.schema.dates import Dates, ambiguous_century, ambiguous_date, conflicting_dates, dates_both_ways
from softmax_lab.schema.missing import missing_markers
from softmax_lab.schema.numbers import Numbers, ambiguous_number, converted_number, readable_both_ways
from softmax_lab.tables import Column, Table
from softmax_lab.tables.arrays import Flags, first_of, to_arrow
from softmax_lab.wording import counted, on_lines, quoted, some


def number_notices(column: Column, table: Table, numbers: Numbers) -> list[str]:
    """Return notices of guessed readings and of cells read as missing. `numbers` are the parsed distinct cells."""
    name, values = quoted(column.name), numbers.values
    notices = _missing_cell_notices(column, table, numbers, "number")
    if (index := ambiguous_number(column)) is not None:
        notices.append(
            f"In {name}, {_cite_cell(column, table, index)} was read as {values[index]:g}. "
            "Nothing in the file says which mark is the decimal one: set the decimal mark if this is wrong."
        )
    if numbers.format.decimal == ".," and (index := first_of(readable_both_ways(column))) is not None:
        notices.append(
            f"{name} has both decimal points and decimal commas, so {_cite_cell(column, table, index)} was read as "
            f"{values[index]:g}. Set the decimal mark if this is wrong."
        )
    if (index := converted_number(column, numbers)) is not None:
        notices.append(
            f"{name} mixes units, so {_cite_cell(column, table, index)} was read as {values[index]:g} {numbers.unit}."
        )
    return notices + limit_notices(column, numbers)


def limit_notices(column: Column, numbers: Numbers) -> list[str]:
    """Return a sentence that states the value given to cells such as <1.0, if there are any."""
    limits, notices = numerals.limits(column.values), []
    for flags in (limits.below, limits.above):
        if flags.any() and (found := flags & np.isfinite(numbers.values) & (column.counts > 0)).any():
            index = int(np.where(found, column.counts, 0).argmax())
            halved = flags is limits.below and numbers.format.limits == "half" and numbers.values[index] > 0
            notices.append(
                f"In {quoted(column.name)}, a limit stands for the number in "
                f"{counted(int(column.counts[found].sum()), 'row')}. Such cells count as "
                f"{'half of their limit' if halved else 'their limit'}: "
                f"{quoted(column.values[index].as_py())} was read as {numbers.values[index]:g}."
            )
    return notices


def date_notices(column: Column, table: Table, dates: Dates) -> list[str]:
    """Return notices of guessed readings and of cells read as missing. `dates` are the parsed distinct cells."""
    name, values = quoted(column.name), dates.values
    notices = _missing_cell_notices(column, table, dates, "date") + order_conflict(column, dates)
    if (index := ambiguous_date(column)) is not None and np.isfinite(values[index]):
        notices.append(
            f"In {name}, {_cite_cell(column, table, index)} was read with the "
            f"{'day' if dates.format.day_first else 'month'} first, as {values[index].item():%d %B %Y}. "
            "Nothing in the file says which comes first: set the date order if this is wrong."
        )
    if (index := ambiguous_century(column, dates)) is not None:
        notices.append(
            f"In {name}, {_cite_cell(column, table, index)} was read as in {values[index].item():%Y}. "
            "Write years in full if this is wrong."
        )
    return notices


def order_conflict(column: Column, dates: Dates) -> list[str]:
    """Return a sentence on a column that has dates in both orders, if that leaves any other cell in doubt."""
    conflict, doubtful = conflicting_dates(column), first_of(dates_both_ways(column) & np.isfinite(dates.values))
    if conflict is None or doubtful is None:
        return []
    by_day, by_month, either = (quoted(column.values[index].as_py()) for index in (*conflict, doubtful))
    return [
        f"{quoted(column.name)} mixes two date orders: {by_day} has the day first, and {by_month} the month. "
        f"{either} could be either, and was read as {dates.values[doubtful].item():%d %B %Y}. "
        "Write the dates in one order if this is wrong."
    ]


def _missing_cell_notices(column: Column, table: Table, parsed: Numbers | Dates, noun: str) -> list[str]:
    """Return a sentence on the cells that can't be read, and one on the missing codes."""
    name, notices = quoted(column.name), []
    if parsed.unreadable.any() and len(rows := np.flatnonzero(parsed.unreadable[column.codes])):
        notices.append(
            f"In {name}, {counted(len(rows), 'cell')} could not be read as a {noun} and will count as "
            f"missing: {some(dict.fromkeys(column.cells(rows)), 3)} ({on_lines(table.lines[rows])})."
        )
    if parsed.format.missing_codes and (coded := _coded(column, parsed)).any():
        notices.append(
            f"In {name}, {some(column.values.filter(to_arrow(coded)).to_pylist())} was read as a code for no answer, "
            f"and counts as missing in {counted(int(column.counts[coded].sum()), 'row')}. "
            "If it is a real value, set the missing codes on the column's card, or with --missing."
        )
    return notices


def _coded(column: Column, parsed: Numbers | Dates) -> Flags:
    """Return which distinct cells are missing because they are codes."""
    return ~np.isfinite(parsed.values) & ~parsed.unreadable & ~missing_markers(column.values) & (column.counts > 0)


def _cite_cell(column: Column, table: Table, index: int) -> str:
    """Return the distinct cell at `index` in quotes, with the first line that it is on."""
    return f"{quoted(column.values[index].as_py())} ({on_lines(table.lines[column.codes == index][:1])})"
