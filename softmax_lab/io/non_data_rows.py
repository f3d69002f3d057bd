"""The lines under a header that are not rows. A line is a row unless one of the rules here shows otherwise."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from softmax_lab.schema.dates import as_dates
from softmax_lab.schema.missing import missing_markers
from softmax_lab.schema.numbers import as_numbers
from softmax_lab.tables import GLANCE, Column, trimmed
from softmax_lab.tables.arrays import Flags, Ints, holds, matching, scalar, to_numpy

_TOTAL = re.compile(
    r"(?:grand |sub-? ?|eind)?tota(?:ls?|le|al)(?: g[eé]n[eé]rale?| geral| complessivo)?|sum"
    r"|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|(?:общий )?итого?|合计|总计|合計|総計",
    re.IGNORECASE,
)
_MEAN = re.compile(r"average|avg|mean|mittelwert", re.IGNORECASE)
_NOTE = re.compile(
    r"(?:(?:data )?sources?|notes?|quelle|fuente|fonte|bron|remarks?|total(?: \w+)?|(?:last )?updated) ?:.*"
    r"|(?:report )?(?:exported|generated|printed|downloaded|created)(?: (?:on|at|by|from) .*\d.*| ?:.*| \d.*)"
    r"|\(?\d[\d,.]* (?:rows?|records?|row\(s\))(?: \w+)?\)?\.?|page \d+(?: of \d+)?|(?:©|copyright ).*"
    r"|\W*end of (?:report|file|data|table|export)\W*",
    re.IGNORECASE | re.DOTALL,
)
_FREE_TEXT_WORDS = 5  # a column with cells this long could hold any sentence
_MOST_FOOTER_LINES = 30


@dataclass(frozen=True, eq=False)
class Body:
    """The lines under a header, before any is skipped."""

    columns: Sequence[Column]
    names: Sequence[str]
    filled: Ints  # (lines,) how many cells are not empty
    ragged: Flags  # (lines,) it has more or fewer fields than the header
    after_gap: Flags  # (lines,) an empty line comes before it

    @cached_property
    def bare(self) -> Flags:
        """(lines,) which lines fill too few cells to be complete rows."""
        width = len(self.columns)
        return self.filled <= np.maximum(np.where(self.ragged, width / 2, min(2, width / 2)), 1)

    @cached_property
    def repeats_header(self) -> Flags:
        """(lines,) which lines hold the names again."""
        repeats = np.full(len(self.filled), any(map(str.strip, self.names)))
        for name, column in zip(self.names, self.columns, strict=True):
            if not repeats.any():
                break
            if name.strip():
                cells = column.take(repeats).compact() if repeats.sum() < GLANCE else column
                same = to_numpy(pc.equal(pc.utf8_lower(trimmed(cells.values)), pc.utf8_lower(scalar(name.strip()))))
                repeats[repeats if cells is not column else slice(None)] &= same[cells.codes]
        return repeats

    def usual_cells(self, column: Column) -> Column:
        """Return a sample of the column's cells in the complete rows, or in all if there are none."""
        complete = ~self.bare & ~self.repeats_header
        rows = np.flatnonzero(complete) if complete.any() else np.arange(len(complete))
        return column.take(rows[:: len(rows) // GLANCE + 1]).compact()

    def opening(self, row: int) -> tuple[Column, str]:
        """Return the first column that the line fills, and its cell there."""
        column = next((column for column in self.columns if not column.blank[column.codes[row]]), self.columns[0])
        return column, column.cells([row])[0].strip()

    def footers(self) -> Iterator[range]:
        """Yield the range of each block's last lines that are mostly empty or start with a word for a total or mean."""
        filled = np.flatnonzero(self.filled)
        for end in (*np.flatnonzero(self.repeats_header), len(self.filled)):
            start = end
            for row in filled[: np.searchsorted(filled, end)][::-1][:_MOST_FOOTER_LINES].tolist():
                word = self.opening(row)[1].rstrip(" :")
                if self.repeats_header[row] or not (self.bare[row] or _TOTAL.fullmatch(word) or _MEAN.fullmatch(word)):
                    break
                start = row
            if 0 < start < end:
                yield range(start, end)


class BodyRule(NamedTuple):
    """A kind of line that is not a row."""

    name: str
    example: str  # a small file whose last line the rule skips
    find: Callable[[Body], Flags]


def non_data_rows(body: Body) -> dict[str, Flags]:
    """Return which lines each rule skips, by the rule's name. No line is under two names."""
    found = {"empty": body.filled == 0}
    if len(body.columns) > 1:  # in a single column, any cell could be a value
        taken = found["empty"]
        for rule in BODY_RULES:
            found[rule.name] = rule.find(body) & ~taken
            taken = taken | found[rule.name]
    return found


def _holds_values(cells: Column) -> bool:
    """Whether most of the cells that are not missing are numbers or dates."""
    words = as_numbers(cells).unreadable
    if words.any():
        words = words & as_dates(cells).unreadable
    return bool(words.sum() < (~missing_markers(cells.values))[cells.codes].sum() / 2)


def _most_words(cells: Column) -> int:
    """Return the number of words in the longest cell. In scripts without spaces, two characters count as one."""
    texts = cells.values.to_pylist()
    return max((len(text.split()) + sum(letter >= "\u3000" for letter in text) // 2 for text in texts), default=0)


def _flag_comments(body: Body) -> Flags:
    """Flag the lines that are comments.

    A message may start with a hashtag, so among words a comment's mark must stand apart.
    """
    found, suspects = np.zeros(len(body.filled), bool), body.ragged | (body.filled == 1)
    first = next((column for column in body.columns if not column.empty), body.columns[0])
    if not suspects.any() or not holds((cells := first.take(suspects).compact()).values, "#/%"):
        return found
    usual = body.usual_cells(first)
    pattern = r"\s*(?:#|//|%).*" if _holds_values(usual) else r"\s*(?:#+|//|%+)(?:\s.*)?"
    found[suspects] = (matching(cells.values, pattern) & ~missing_markers(cells.values))[cells.codes]
    return found & body.ragged if _most_words(usual) >= _FREE_TEXT_WORDS else found


def _ruled_lines(body: Body) -> Flags:
    """Flag the lines of dashes: in every cell under the header, as in Markdown, or alone on a line."""
    found, suspects = np.zeros(len(body.filled), bool), body.ragged & (body.filled == 1)
    if suspects.any():
        cells = body.columns[0].take(suspects).compact()
        found[suspects] = matching(cells.values, r"[-=+`_*]{3,}")[cells.codes]
    if len(found) and body.filled[0] > 1:
        found[0] = all(
            re.fullmatch(r"\s*(?:[-–=:+]+|[(\[]-[)\]])?\s*", column.cells([0])[0]) for column in body.columns
        )
    return found


def _flag_totals(body: Body) -> Flags:
    """Flag the rows of totals and means at the foot of each block.

    'Total' is also a firm and 'Average' a grade, so the line's other cells must bear the word out.
    """
    found, blocks = np.zeros(len(body.filled), bool), body.repeats_header.sum() + 1
    for footer in body.footers():
        for row in footer:
            first, word = body.opening(row)
            is_total, is_mean = (pattern.fullmatch(word.rstrip(" :")) for pattern in (_TOTAL, _MEAN))
            if not (is_total or is_mean) or first.counts[first.codes[row]] > blocks or footer.start < 2:
                continue
            others = [column for column in body.columns if column is not first and not column.blank[column.codes[row]]]
            if any(as_numbers(column.take([row]).compact()).unreadable[0] for column in others):
                continue
            above = slice(np.flatnonzero(body.repeats_header[:row]).max(initial=-1) + 1, footer.start)
            figures = [(values[row], values[above]) for values in (as_numbers(column).values for column in others)]
            figures = [(figure, values[np.isfinite(values)]) for figure, values in figures if np.isfinite(values).any()]
            if found[footer.start : row].any() or _holds_values(body.usual_cells(first)):
                found[row] = True
            elif figures and is_total:
                is_incomplete = body.filled[row] < np.median(body.filled[above])
                found[row] = is_incomplete or any(_is_sum(*pair) for pair in figures)
            elif figures:
                found[row] = all(_is_mean(*pair) for pair in figures)
    return found


def _is_sum(figure: float, values: np.ndarray) -> bool:
    """Whether `figure` is about the sum of `values`, or at least larger than any of them."""
    return bool(np.isclose(figure, values.sum(), rtol=0.01) or figure > values.max(initial=0))


def _is_mean(figure: float, values: np.ndarray) -> bool:
    """Whether `figure` is the mean of `values`, allowing for rounding."""
    return not len(values) or abs(figure - values.mean()) <= max(min(0.5, values.std() / 2), values.std() / 20)


def _flag_notes(body: Body) -> Flags:
    """Flag the nearly empty lines at the foot of a block whose words could not be a value of their column."""
    found = np.zeros(len(body.filled), bool)
    for footer in body.footers():
        rows = [row for row in footer if body.bare[row] and body.filled[row]]
        worded = [row for row in rows if _NOTE.fullmatch(body.opening(row)[1])]
        for row in rows:
            column, text = body.opening(row)
            usual, words = body.usual_cells(column), len(text.split())
            is_apart = bool(body.after_gap[footer.start : row + 1].any())
            if _holds_values(usual):
                cell = column.take([row]).compact()
                is_words = as_numbers(cell).unreadable[0] and as_dates(cell).unreadable[0]
                found[row] = is_words and (is_apart or body.ragged[row] or (words > 1 and body.filled[row] == 1))
            elif column.counts[column.codes[row]] > 1:
                continue
            elif (longest := _most_words(usual)) >= _FREE_TEXT_WORDS:
                found[row] = worded == rows and (is_apart or body.ragged[row])  # not one message among others
            else:
                heads_block = is_apart and len(rows) == 1 and footer.stop < len(found)
                is_too_long = words > longest + (0 if is_apart and body.ragged[row] else 2)
                stands_alone = not (body.bare & (body.filled > 0))[max(footer.start - GLANCE, 0) : footer.start].any()
                is_lone = body.filled[row] == 1 or body.ragged[row]
                found[row] = row in worded or heads_block or (is_too_long and is_lone and stands_alone)
    return found


BODY_RULES = (
    BodyRule("repeated header", "x,k\n1,a\n2,b\nx,k", lambda body: body.repeats_header),
    BodyRule("comment", "x,k\n1,a\n2,b\n# second day", _flag_comments),
    BodyRule("ruled line", "x,k\n1,a\n2,b\n-----", _ruled_lines),
    BodyRule("total", "who,x\nAnn,1\nBo,2\nTotal,3", _flag_totals),
    BodyRule("note", "x,k\n1,a\n2,b\nSource: the county", _flag_notes),
)
