"""From the lines under a header to a table. Every line becomes a row, or is listed with the reason why not."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.io.headers import Layout
from softmax_lab.io.non_data_rows import Body, non_data_rows
from softmax_lab.io.records import Record
from softmax_lab.tables import NO_HEADER, Column, Skipped, Table, tidy, unique_names
from softmax_lab.tables.arrays import Flags, Ints
from softmax_lab.wording import counted, listed, on_lines, quoted, some

_QUOTED_LINES, _QUOTED_CELLS = 100, 30  # of the lines skipped for one reason, and of each one's cells
_WHERE = {
    "title": "above the table",
    "subheading": "of units or remarks under the header",
    "comment": "of comments",
    "ruled line": "of dashes",
    "total": "of totals",
    "note": "of notes",
}


@dataclass(frozen=True, eq=False)
class Grid:
    """The records under a header, each made as wide as the header."""

    columns: Sequence[Column]
    lines: Ints  # (records,) where each starts
    fields: Ints  # (records,) how many each really had
    surplus: Mapping[int, Sequence[str]] = field(default_factory=dict)  # record index -> its fields past the header's
    blank_lines: Ints = field(default_factory=lambda: np.zeros(0, int))  # with nothing on them, so not records
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    """Where a grid lies in a file that is read in blocks."""

    lines_before: int = 0
    until: int | None = None  # the first line that is left for the next block
    places: Sequence[int] = ()  # of the columns that every block has


def to_table(
    name: str,
    grid: Grid,
    layout: Layout,
    keep: Collection[int] = (),
    expect: Sequence[str] = (),
    part: Part | None = None,
) -> Table:
    """Return the grid's rows as a table. Lines in `keep` are rows whatever they look like.

    Raises InputError if there are none, unless the grid is only a `part` of its file.
    """
    filled = _filled_cells(grid)
    after_gap = np.isin(grid.lines - 1, np.append(grid.blank_lines, grid.lines[filled == 0]))
    found = non_data_rows(Body(grid.columns, layout.names, filled, grid.fields != len(grid.columns), after_gap))
    if keep:
        found = {reason: flags & ~np.isin(grid.lines, list(keep)) for reason, flags in found.items()}
    kept = ~np.logical_or.reduce(list(found.values()))
    if part and part.until:
        within = grid.lines < part.until
        kept, found = kept & within, {reason: flags & within for reason, flags in found.items()}
        grid = replace(grid, blank_lines=grid.blank_lines[grid.blank_lines < part.until])
    if not kept.any() and part is None:
        raise InputError(f"The file has a header ({on_lines([layout.header or 1])}) but no rows under it.")
    skipped = _skipped(grid, layout, found)
    notices = [*(_notice(one, layout) for one in skipped if one.texts), *layout.notices, *grid.notices]
    # A blank line may be a missing value where there is only one column. Elsewhere it is mere spacing.
    empty = grid.lines[found["empty"]]
    empty = np.union1d(empty, grid.blank_lines) if len(grid.columns) == 1 else empty
    if len(empty := empty[(empty >= layout.start) & (empty < grid.lines[kept].max(initial=0))]):
        notices.append(f"Skipped {counted(len(empty), 'row')} with every cell empty ({on_lines(empty)}).")

    columns = grid.columns
    if any(flags.any() for flags in found.values()):  # a skipped line's cells must not count as evidence
        columns = [column.take(kept).compact() for column in columns]
    elif not kept.all():
        columns = [column.take(slice(kept.sum())) for column in columns]
    places = part.places if part else real_columns(columns, layout, expect)
    problems, habits = _problems(grid, kept, columns[places[-1]], places[-1] + 1)
    for column in (*columns[: places[0]], *columns[places[-1] + 1 :]):  # empty, unless an earlier block dropped them
        for row in np.flatnonzero(~column.blank[column.codes]).tolist():
            problems[row] = (
                f"Line {grid.lines[kept][row]} has a cell in a column with no name: “{column.cells([row])[0]}”."
            )
    typed = [layout.names[place] for place in places]
    names = unique_names(typed)
    if renamed := [new for old, new in zip(typed, names, strict=True) if old != new and tidy(old) not in ("", new)]:
        notices.append(f"Some column names are repeated, so the later ones became {some(renamed)}.")
    named = tuple(replace(columns[place], name=new) for place, new in zip(places, names, strict=True))
    return Table(name, named, grid.lines[kept], problems, (*notices, *habits), skipped=skipped)


def _filled_cells(grid: Grid) -> Ints:
    """Return how many cells of each record are not empty: (records,)."""
    filled = np.full(len(grid.lines), len(grid.columns))
    for column in grid.columns:
        if (blank := column.blank).any():
            filled -= blank[column.codes]
    for row, cells in grid.surplus.items():
        filled[row] += sum(bool(cell.strip()) for cell in cells)
    return filled


def _skipped(grid: Grid, layout: Layout, found: Mapping[str, Flags]) -> tuple[Skipped, ...]:
    """Return the skipped lines grouped by reason. `found` flags the grid's records for each reason."""

    def text(cells: Sequence[str]) -> str:
        return " ".join(cell.strip() for cell in cells[:_QUOTED_CELLS] if cell.strip())

    def of_records(reason: str, records: Sequence[Record]) -> Skipped:
        lines = np.array([record.line for record in records], int)
        return Skipped(reason, lines, tuple(text(record.cells) for record in records[:_QUOTED_LINES]))

    skipped = [of_records("title", layout.titles), of_records("subheading", layout.subheadings)]
    for reason, flags in found.items():
        if reason != "empty" and len(rows := np.flatnonzero(flags)):
            cells = (column.cells(rows[:_QUOTED_LINES]) for column in grid.columns[:_QUOTED_CELLS])
            skipped.append(Skipped(reason, grid.lines[rows], tuple(map(text, zip(*cells, strict=True)))))
    empty = np.concatenate([np.array(layout.empty_lines, int), grid.blank_lines, grid.lines[found["empty"]]])
    return tuple(one for one in (*skipped, Skipped("empty", np.sort(empty))) if len(one.lines))


def _notice(skipped: Skipped, layout: Layout) -> str:
    """Return the sentence that tells of one group of skipped lines."""
    if skipped.reason == "repeated header":
        return f"Skipped the header where it is repeated ({on_lines(skipped.lines)})."
    where = "above the header" if skipped.reason == "title" and layout.header else _WHERE[skipped.reason]
    count = counted(len(skipped.lines), "line")
    return f"Skipped {count} {where}: {quoted(skipped.texts[0], 60)} ({on_lines(skipped.lines)})."


def real_columns(columns: Sequence[Column], layout: Layout, expect: Sequence[str]) -> list[int]:
    """Return the indices of all but the nameless, empty columns at the edges, which stray separators make."""
    expected = set(expect)

    def is_real(place: int) -> bool:
        return bool(layout.names[place].strip()) or not columns[place].empty or f"column_{place + 1}" in expected

    first = 0 if layout.header == NO_HEADER else next(filter(is_real, range(len(columns))), 0)
    return list(range(first, next(filter(is_real, reversed(range(len(columns)))), 0) + 1))


def _problems(grid: Grid, kept: Flags, last: Column, width: int) -> tuple[dict[int, str], list[str]]:
    """Return a note for each kept row whose cells may be in the wrong columns, and a notice if many rows end early."""
    rows, fields, full = np.flatnonzero(kept), grid.fields[kept], len(grid.columns)
    short, long = fields < width, fields > full
    if not short.any() and not long.any():
        return {}, []
    ends_blank = bool(last.blank[last.codes[~short & ~long]].any())
    if not ends_blank or long.mean() > 0.5:  # so empty fields past the end are spare separators, not a shift
        long[long] = [any(map(str.strip, grid.surplus[row])) for row in rows[long]]
    notices = []
    is_habit = short.sum() >= max(5, 0.1 * len(rows)) and not short.all() and (fields.min() > 1 or width == 2)
    if is_habit and not ends_blank:
        notices.append(
            f"{counted(int(short.sum()), 'row')} stop early, as when a program leaves off empty cells at the end. "
            f"Their last cells were read as empty ({on_lines(grid.lines[rows[short]])})."
        )
        short[:] = False
    problems = {}
    for index in np.flatnonzero(short | long).tolist():
        problems[index] = (
            f"Line {grid.lines[rows[index]]} has {counted(fields[index], 'field')} where {width} were expected, "
            "so its cells may be in the wrong columns."
        )
        if surplus := grid.surplus.get(rows[index], ()):
            problems[index] += f" Left over: {listed([f'“{cell}”' for cell in surplus[:100]], 100, len(surplus))}."
    return problems, notices
