"""From the rows under a header to a table: what is not data is set aside, and each doubt is told."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from softmax_lab.errors import InputError
from softmax_lab.tables.arrays import Flags, Ints, matching, scalar, to_numpy
from softmax_lab.tables.headers import Layout
from softmax_lab.tables.numbers import as_numbers
from softmax_lab.tables.table import NO_HEADER, Column, Table, tidy, trimmed, unique_names
from softmax_lab.tables.wording import counted, listed, on_lines, quoted, some

_TOTAL = re.compile(r"(?:grand )?totals?|sum|summe|gesamt|totale|totaal|average|mean|итого|合计|总计|合計", re.I)
_RULE = re.compile(r"\s*(?:[-=:+]{2,}\s*)?")


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows made as wide as their header."""

    columns: Sequence[Column]
    lines: Ints
    fields: Ints  # (rows,) how many each row really had
    surplus: Mapping[int, Sequence[str]]  # row index -> its fields past the header's
    after_gap: Flags  # (rows,) an empty line comes before it
    notices: tuple[str, ...] = ()


def to_table(name: str, grid: Grid, layout: Layout, expect: Sequence[str]) -> Table:
    filled = np.full(len(grid.lines), len(grid.columns))
    for column in grid.columns:
        if (blank := _blank(column)).any():
            filled -= blank[column.codes]
    for row, cells in grid.surplus.items():
        filled[row] += sum(bool(cell.strip()) for cell in cells)

    repeats = _repeated_headers(grid, layout)
    remarks = _remarks(grid, layout, filled, repeats)
    kept = (filled > 0) & ~repeats & ~remarks
    if not kept.any():
        raise InputError(f"The file has a header ({on_lines([layout.header or 1])}) but no rows under it.")
    notices = [*layout.notices, *grid.notices]
    inside = np.arange(len(kept)) < np.flatnonzero(kept)[-1]
    if len(empty := grid.lines[(filled == 0) & inside]):
        notices.append(f"Skipped {counted(len(empty), 'row')} with every cell empty ({on_lines(empty)}).")
    if repeats.any():
        notices.append(f"Skipped the header where it is repeated ({on_lines(grid.lines[repeats])}).")
    if len(rows := np.flatnonzero(remarks)):
        text = " ".join(column.cells(rows[:1])[0] for column in grid.columns)
        notices.append(
            f"Skipped {counted(len(rows), 'line')} of titles, remarks or totals: {quoted(text, 60)} "
            f"({on_lines(grid.lines[rows])})."
        )

    columns = grid.columns if kept.all() else [column.take(kept).compact() for column in grid.columns]
    places = _real_columns(columns, layout, expect)
    problems, habits = _problems(grid, kept, columns[places[-1]], places[-1] + 1)
    typed = [layout.names[place] for place in places]
    names = unique_names(typed)
    if renamed := [new for old, new in zip(typed, names, strict=True) if tidy(old) not in ("", new)]:
        notices.append(f"Some column names are repeated, so the later ones became {some(renamed)}.")
    named = tuple(replace(columns[place], name=new) for place, new in zip(places, names, strict=True))
    return Table(name, named, grid.lines[kept], problems, (*notices, *habits))


def _blank(column: Column) -> Flags:
    """Which of the column's values are empty and in some row."""
    blank = to_numpy(pc.binary_length(trimmed(column.values))) == 0
    return blank & (column.counts > 0) if blank.any() else blank


def _empty(column: Column) -> bool:
    return column.counts[_blank(column)].sum() == len(column)


def _repeated_headers(grid: Grid, layout: Layout) -> Flags:
    repeats = np.full(len(grid.lines), layout.header != NO_HEADER)
    for name, column in zip(layout.names, grid.columns, strict=True):
        if name.strip() and repeats.any():
            cells = pc.utf8_lower(trimmed(column.values))
            repeats &= to_numpy(pc.equal(cells, pc.utf8_lower(scalar(name.strip()))))[column.codes]
    # In a single column, a cell that equals the name is far more likely to be a value.
    return repeats & (len(grid.columns) > 1)


def _remarks(grid: Grid, layout: Layout, filled: Ints, repeats: Flags) -> Flags:
    """Comments and rules anywhere, titles above a repeated header, and notes and totals at the foot."""
    if not filled.any() or len(grid.columns) == 1:
        return np.zeros(len(filled), bool)
    first = next((column for column in grid.columns if not _empty(column)), grid.columns[0])
    starts = ~_blank(first)[first.codes]
    lone, ragged = starts & (filled == 1), grid.fields != len(grid.columns)
    remarks = (lone | ragged) & matching(first.values, r"\s*(?:#|//).*")[first.codes]
    remarks |= (lone & ragged) & matching(first.values, r"%.*|\x1a|[-=+`]{3,}")[first.codes]
    if filled[0] > 1:  # the rule under the header of a Markdown or SQL table
        remarks[0] |= all(_RULE.fullmatch(column.cells([0])[0]) for column in grid.columns)

    numbers = as_numbers(first)
    numeric = np.isfinite(numbers.values).mean() > 0.5
    phrase = matching(first.values, r"\s*\S+\s+\S.*")[first.codes]
    out_of_place = numbers.unreadable & (numeric | (phrase & (phrase[~lone].sum() < 0.1 * len(phrase))))
    gap = grid.after_gap | np.append(False, filled[:-1] == 0)
    most = np.where(ragged, len(grid.columns) / 2, min(2, len(grid.columns) / 3))
    bare = starts & (filled <= np.maximum(most, 1)) & numbers.unreadable
    for end in [*np.flatnonzero(repeats), len(filled)]:
        start = end
        while start > 0 and not repeats[start - 1] and (bare[start - 1] or not filled[start - 1] or remarks[start - 1]):
            start -= 1
        # A bare row could be a row cut short, unless it stands apart, heads a new block or is unlike its column.
        apart = np.logical_or.accumulate(gap[start:end]) | (end < len(filled))
        remarks[start:end] |= bare[start:end] & (apart | (out_of_place & lone)[start:end]) & (start > 0)
        if start > 2 and _is_total(grid, first, start - 1):
            remarks[start - 1] = True
    return remarks & (filled > 0)


def _is_total(grid: Grid, first: Column, row: int) -> bool:
    if not _TOTAL.fullmatch(first.cells([row])[0].strip(" :")) or first.counts[first.codes[row]] > 1:
        return False
    others = [column.cells([row])[0] for column in grid.columns if column is not first]
    return not as_numbers(Column.of("", others)).unreadable.any()


def _real_columns(columns: Sequence[Column], layout: Layout, expect: Sequence[str]) -> list[int]:
    """All but the nameless, empty columns at the edges, which stray separators make."""
    real = [
        place
        for place, (name, column) in enumerate(zip(layout.names, columns, strict=True))
        if name.strip() or not _empty(column) or f"column_{place + 1}" in expect
    ] or [0]
    return list(range(0 if layout.header == NO_HEADER else real[0], real[-1] + 1))


def _problems(grid: Grid, kept: Flags, last: Column, width: int) -> tuple[dict[int, str], list[str]]:
    """A note for each kept row whose cells may sit under the wrong names, and notices of harmless habits."""
    rows, fields, full = np.flatnonzero(kept), grid.fields[kept], len(grid.columns)
    short, long = fields < width, fields > full
    ends_blank = bool(_blank(last)[last.codes[~short & ~long]].any())
    if not ends_blank or long.mean() > 0.5:  # so empty fields past the end are spare separators, not a shift
        long[long] = [any(map(str.strip, grid.surplus[row])) for row in rows[long]]
    notices = []
    if not ends_blank and short.sum() >= max(5, 0.1 * len(rows)) and not short.all() and fields.min() > 1:
        notices.append(
            f"{counted(int(short.sum()), 'row')} stop early, as when a program leaves off empty cells at the end. "
            f"Their last cells were read as empty ({on_lines(grid.lines[rows[short]])})."
        )
        short[:] = False
    problems = {}
    for index in np.flatnonzero(short | long).tolist():
        count, surplus = fields[index], grid.surplus.get(rows[index], ())
        problems[index] = (
            f"Line {grid.lines[rows[index]]} has {counted(count, 'field')} where {width} were expected, "
            "so its cells may be in the wrong columns."
        ) + (f" Left over: {listed([f'“{cell}”' for cell in surplus[:100]], 100, len(surplus))}." if surplus else "")
    return problems, notices
