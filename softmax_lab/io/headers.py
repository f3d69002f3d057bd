"""Where a table starts, and whether its first row holds names or data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from softmax_lab.errors import InputError
from softmax_lab.io.evidence import Evidence
from softmax_lab.io.records import COMMENT, Record
from softmax_lab.io.separators import usual_width
from softmax_lab.tables.table import NO_HEADER, PLACEHOLDER, folded
from softmax_lab.wording import counted, on_lines, quoted

_HASH = re.compile(r"^\s*#\s+(?!of\b)(?=\S)")  # as NumPy and gnuplot write a header


@dataclass(frozen=True)
class Layout:
    header: int  # its line, or NO_HEADER
    names: Sequence[str]  # as typed, one for each column; all empty without a header
    start: int  # the first line of data
    notices: tuple[str, ...]


def find_layout(sample: Sequence[Record], header: int | None, expect: Sequence[str]) -> Layout:
    """`sample` is the file's first records, `header` the user's choice if any, and `expect` names to look for."""
    rows = [row for row in sample if row.filled]
    if not rows:
        raise InputError("The file is empty.")
    width = usual_width([row.cells for row in rows if not row.cells[0].startswith(COMMENT)] or [rows[-1].cells])
    evidence = Evidence.of(rows, width)
    if header is None:
        place = _expected_header(rows, expect)
        if place is None:
            place = _likely_header(rows, evidence, all(map(PLACEHOLDER.fullmatch, expect or [""])))
    elif header == NO_HEADER:
        place = None
    elif (place := next((place for place, row in enumerate(rows) if row.line == header), None)) is None:
        raise InputError(f"Line {header} can't be the header: no row of names starts there.")

    if place is None:
        # A comment can have as many commas as a row, but then other comments follow it.
        comments = [row.line for row in takewhile(lambda row: row.commented, rows) if evidence.is_title(row)]
        data = (place for place, row in enumerate(rows) if row.line > max(comments, default=0))
        first = next((place for place in data if not evidence.is_title(rows[place])), 0)
        return Layout(NO_HEADER, [""] * width, rows[first].line, _skipped(rows[:first], "above the table"))
    below = rows[place + 1 :]
    units = below[: next((count for count, row in enumerate(below[:3]) if not evidence.is_subheading(row)), 0)]
    below = below[len(units) :]
    names, notices = _fitted(rows[place].cells, [row.cells for row in below])
    if units and len(units[0].cells) == len(names):  # a question's options stand under one heading
        names = [name if name.strip() else lower for name, lower in zip(names, units[0].cells, strict=True)]
    notices += _skipped(rows[:place], "above the header") + _skipped(units, "of units or remarks under the header")
    # Without rows in the sample, the data starts after the last line that the header spans.
    after = rows[place].line + 1 + sum(cell.count("\n") for cell in rows[place].cells)
    return Layout(rows[place].line, names, below[0].line if units else after, notices)


def _skipped(rows: Sequence[Record], where: str) -> tuple[str, ...]:
    if not rows:
        return ()
    text, lines = " ".join(rows[0].cells), on_lines([row.line for row in rows])
    return (f"Skipped {counted(len(rows), 'line')} {where}: {quoted(text, 60)} ({lines}).",)


def _fitted(header: list[str], rows: Sequence[list[str]]) -> tuple[list[str], tuple[str, ...]]:
    """The header's names, made as many as the rows have fields where the reason for a difference is plain."""
    width = usual_width(rows) if rows else len(header)
    if header[0].strip() == "#" and len(header) == width + 1:
        return header[1:], ()
    names = [_HASH.sub("", header[0]), *header[1:]]
    usual = [cells for cells in rows if len(cells) == width]
    if width <= len(names) or sum(len(cells) == len(names) for cells in rows) >= 0.2 * len(rows):
        return names, ()
    used = max((place + 1 for cells in usual for place, cell in enumerate(cells) if cell.strip()), default=0)
    if used <= len(names):  # a separator ends each row, but not the header
        return names + [""] * (width - len(names)), ()
    if used == len(names) + 1 and len(usual) > 1:
        notice = "The header is one name short, so the first column was taken to have none and is called “column_1”."
        return ["", *names] + [""] * (width - used), (notice,)
    return names, ()


def _expected_header(rows: Sequence[Record], expect: Sequence[str]) -> int | None:
    if not (wanted := {folded(name) for name in expect}):
        return None
    found = [len(wanted.intersection(map(folded, row.cells))) for row in rows[:50]]
    return found.index(max(found)) if max(found) > len(wanted) / 2 else None


def _likely_header(rows: Sequence[Record], evidence: Evidence, nameless: bool) -> int | None:
    """The fullest row of names above the first full row of data. `nameless` says that no header is expected."""
    best, best_merit, flawless, data_above = None, 0.0, False, False
    for place, row in enumerate(rows[:200]):
        below = rows[place + 1] if place + 1 < len(rows) else None
        if not _could_be_names(row, below, evidence):
            continue
        vote = evidence.vote(row)
        twin = below is not None and below.cells == row.cells
        by_default = vote == 0 and best is None and not (nameless or twin or evidence.has_values(row))
        # Only a word over numbers can outweigh what came before: any rare row looks like a header among categories.
        if (vote > 0 or by_default) and (evidence.misfits(row) or not (data_above or flawless)):
            names = min(len({cell.strip() for cell in row.cells} - {""}), evidence.width)
            adjoins = below is None or below.line == row.line + 1
            flaws = 0.5 * row.commented + 0.25 * (not adjoins) + 0.6 * (len(row.cells) != evidence.width)
            if names - flaws > best_merit:
                best, best_merit, flawless = place, names - flaws, not flaws
        elif not row.commented:
            full = len(row.cells) == evidence.width and row.filled >= evidence.filled
            if full or best_merit >= evidence.width - 1:
                break
            data_above = True
    return best


def _could_be_names(row: Record, below: Record | None, evidence: Evidence) -> bool:
    """A comment can be the header only if it is as wide as the table, and no other kind of comment follows."""
    if row.commented and below is not None and below.commented and len(below.cells) != len(row.cells):
        return False
    return not evidence.is_title(row) or bool(_HASH.match(" ".join(row.cells)) and row.filled >= evidence.width)
