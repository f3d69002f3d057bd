"""From the rows under a header to a table: what is not data is set aside, and each doubt is told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.io.asides import remarks, repeated_headers
from softmax_lab.io.headers import Layout
from softmax_lab.tables.arrays import Flags, Ints
from softmax_lab.tables.table import NO_HEADER, Column, Table, tidy, unique_names
from softmax_lab.wording import counted, listed, on_lines, quoted, some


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
        if column.blank.any():
            filled -= column.blank[column.codes]
    for row, cells in grid.surplus.items():
        filled[row] += sum(bool(cell.strip()) for cell in cells)

    repeats = repeated_headers(grid.columns, layout.names)
    asides = remarks(grid.columns, filled, grid.fields != len(grid.columns), grid.after_gap, repeats)
    kept = (filled > 0) & ~repeats & ~asides
    if not kept.any():
        raise InputError(f"The file has a header ({on_lines([layout.header or 1])}) but no rows under it.")
    notices = [*layout.notices, *grid.notices]
    inside = np.arange(len(kept)) < np.flatnonzero(kept)[-1]
    if len(empty := grid.lines[(filled == 0) & inside]):
        notices.append(f"Skipped {counted(len(empty), 'row')} with every cell empty ({on_lines(empty)}).")
    if repeats.any():
        notices.append(f"Skipped the header where it is repeated ({on_lines(grid.lines[repeats])}).")
    if len(rows := np.flatnonzero(asides)):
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


def _real_columns(columns: Sequence[Column], layout: Layout, expect: Sequence[str]) -> list[int]:
    """All but the nameless, empty columns at the edges, which stray separators make."""
    real = [
        place
        for place, (name, column) in enumerate(zip(layout.names, columns, strict=True))
        if name.strip() or not column.empty or f"column_{place + 1}" in expect
    ] or [0]
    return list(range(0 if layout.header == NO_HEADER else real[0], real[-1] + 1))


def _problems(grid: Grid, kept: Flags, last: Column, width: int) -> tuple[dict[int, str], list[str]]:
    """A note for each kept row whose cells may sit under the wrong names, and notices of harmless habits."""
    rows, fields, full = np.flatnonzero(kept), grid.fields[kept], len(grid.columns)
    short, long = fields < width, fields > full
    ends_blank = bool(last.blank[last.codes[~short & ~long]].any())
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
