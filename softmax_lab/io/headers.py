"""Where a table starts, and which line holds its names. The rules for a single line are in `header_rules`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from softmax_lab.errors import InputError
from softmax_lab.io import header_rules as rules
from softmax_lab.io.header_rules import first_match
from softmax_lab.io.records import COMMENT, Record
from softmax_lab.io.sample import ComparedLine, Sample
from softmax_lab.io.separators import usual_width
from softmax_lab.tables import NO_HEADER, PLACEHOLDER, Dialect, folded

_HASH = re.compile(r"^\s*#\s+(?!of\b)(?=\S)")  # as NumPy and gnuplot write a header
_MOST_TITLES, _MOST_SUBHEADINGS = 200, 3  # lines
_FEWEST_ROWS = 5  # that show a line to be a subheading


@dataclass(frozen=True)
class Layout:
    """What the top of a file holds."""

    header: int  # its line, or NO_HEADER
    names: Sequence[str]  # as typed, one for each column; all empty without a header
    start: int  # the first line of data
    titles: Sequence[Record] = ()  # the lines above the table
    subheadings: Sequence[Record] = ()  # the lines between the header and the data
    taken_back: Sequence[Record] = ()  # such lines that the user wants as rows
    notices: tuple[str, ...] = ()
    empty_lines: Sequence[int] = ()  # above the first line of data


def find_layout(first_records: Sequence[Record], chosen: Dialect, expect: Sequence[str]) -> Layout:
    """Return the layout that a file's first records show.

    The header is the line that the user has `chosen`, else one that holds most of the names that a model `expect`s,
    else the one that the rules find.
    """
    rows = [row for row in first_records if row.filled]
    if not rows:
        raise InputError("The file is empty.")
    width = usual_width([row.cells for row in rows if not row.cells[0].startswith(COMMENT)] or [rows[-1].cells])
    sample = Sample(rows, width)
    if chosen.header is None:
        nameless = bool(expect) and all(map(PLACEHOLDER.fullmatch, expect))
        header = line_with_names(rows, expect) or _likely_header(rows, sample, nameless)
    else:
        header = next((row for row in rows if row.line == chosen.header), None)
        if header is None and chosen.header != NO_HEADER:
            raise InputError(f"Line {chosen.header} can't be the header: no row of names starts there.")
    if header is None:
        layout = _without_header(rows, sample, chosen.keep)
    else:
        layout = _with_header(header, rows, sample, chosen.keep)
    used = {row.line + offset for row in rows if row.line < layout.start for offset in range(row.span)}
    return replace(layout, empty_lines=[line for line in range(1, layout.start) if line not in used])


def line_with_names(rows: Sequence[Record], names: Sequence[str]) -> Record | None:
    """Return the first of the top rows that holds the most of these names, if it holds over half of them."""
    if not (wanted := set(map(folded, names))) or not rows:
        return None
    most, best = 0, None
    for row in rows[:50]:
        if (found := len(wanted.intersection(map(folded, row.cells)))) > most:
            most, best = found, row
        if most == len(wanted):
            break
    return best if most > len(wanted) / 2 else None


def _likely_header(rows: Sequence[Record], sample: Sample, nameless: bool) -> Record | None:
    """Return the header among the top rows, after skipping titles, or None if the table starts with data."""
    top = None
    for row in rows[_comment_lines(rows, sample.width) : _MOST_TITLES]:
        line = sample.compare(_without_hash(row, sample.width))
        if first_match(rules.TITLE_RULES, line):
            continue
        if top is None or _replaces(line, top):
            top = line
        elif not first_match(rules.HEADER_RULES, line) and row.filled >= min(sample.usual_filled, top.names):
            break
    if top is None:
        return None
    header = next(row for row in rows if row.line == top.record.line)
    if first_match(rules.HEADER_RULES, top):
        return header
    is_repeated = any(row.cells == header.cells for row in rows[rows.index(header) + 1 :][:1])
    return None if first_match(rules.DATA_RULES, top) or top.has_values or nameless or is_repeated else header


def _comment_lines(rows: Sequence[Record], width: int) -> int:
    """Count the opening comments. The last of them may be the header, or data, if it is as wide as the table."""
    comments = list(takewhile(lambda row: row.commented or row.cells[0].strip() == "#", rows))
    odd = [place for place, row in enumerate(comments) if len(_without_hash(row, width).cells) != width]
    return odd[-1] + 1 if odd and len(comments) < len(rows) else 0


def _without_hash(row: Record, width: int) -> Record:
    """Return the row without a leading "#" field, if that is its one surplus field."""
    return row._replace(cells=row.cells[1:]) if row.cells[0].strip() == "#" and len(row.cells) == width + 1 else row


def _replaces(lower: ComparedLine, upper: ComparedLine) -> bool:
    """Whether `lower` is the header and `upper` only a title, though it has about as many fields as the table."""
    rule = first_match(rules.HEADER_RULES, lower)
    if rule is None or lower.names < upper.names:
        return False
    # Any rare row looks like names above categories, so weak evidence can't outweigh a row of data.
    if rule is not rules.WORDS_OVER_NUMBERS and first_match((*rules.HEADER_RULES, *rules.DATA_RULES), upper) in (
        rules.DATA_RULES
    ):
        return not lower.has_values and any(cell.value is not None and not cell.over_numbers for cell in upper.cells)
    is_misshapen = upper.record.commented or len(upper.record.cells) != upper.width
    if lower.names > upper.names or (is_misshapen and len(lower.record.cells) == lower.width):
        return True
    if lower.has_values or lower.recurring:
        return False
    if upper.has_values and not upper.numbers_are_a_series:
        return True  # such as the date of an export
    # Both lines are all words. The one nearer the data wins, unless it describes the other's columns.
    subheading = first_match(rules.SUBHEADING_RULES, lower)
    if subheading and not (subheading is rules.DESCRIPTIONS and any(" " in cell.text.strip() for cell in upper.cells)):
        return False
    telling = lower.words_over_numbers + sum(cell.over_categories for cell in lower.cells)
    is_set_apart = lower.record.line > upper.record.line + 1
    return rule is rules.WORDS_OVER_NUMBERS and (telling > 1 or is_set_apart)


def _without_header(rows: Sequence[Record], sample: Sample, keep: Collection[int]) -> Layout:
    """Return the layout of a file that has no header. Titles on lines in `keep` become rows."""

    def is_title(row: Record) -> bool:
        line = sample.compare(row)
        could_be_row = len(row.cells) == sample.width and not line.words_over_numbers
        return bool(first_match(rules.TITLE_RULES, line)) and not could_be_row

    comments = _comment_lines(rows, sample.width)
    count = comments + len(list(takewhile(is_title, rows[comments:_MOST_TITLES])))
    above = rows[:count] if count < len(rows) else []
    titles, taken_back = [row for row in above if row.line not in keep], [row for row in above if row.line in keep]
    return Layout(NO_HEADER, [""] * sample.width, rows[len(above)].line, titles, (), taken_back)


def _with_header(header: Record, rows: Sequence[Record], sample: Sample, keep: Collection[int]) -> Layout:
    """Return the layout around this header. Titles and subheadings on lines in `keep` become rows."""

    def is_subheading(row: Record) -> bool:
        line = sample.compare(row)
        return not line.has_values and first_match(rules.SUBHEADING_RULES, line) is not None

    place = rows.index(header)
    above, below = rows[:place], rows[place + 1 :]
    between: list[Record] = []
    if sample.width > 1 and len(below) > _FEWEST_ROWS:
        between = list(takewhile(is_subheading, below[:_MOST_SUBHEADINGS]))
    below = below[len(between) :]
    subheadings = [row for row in between if row.line not in keep]
    names, notices = _fitted_names(header.cells, [row.cells for row in below])
    if subheadings and len(subheadings[0].cells) == len(names):  # a question's options stand under one heading
        names = [name if name.strip() else lower for name, lower in zip(names, subheadings[0].cells, strict=True)]
    last = between[-1] if between else header
    return Layout(
        header.line,
        names,
        last.line + last.span,
        [row for row in above if row.line not in keep],
        subheadings,
        [row for row in (*above, *between) if row.line in keep],
        notices,
    )


def _fitted_names(header: list[str], rows: Sequence[list[str]]) -> tuple[list[str], tuple[str, ...]]:
    """Return the header's names, made as many as the rows have fields where the reason is plain, and any notice."""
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
