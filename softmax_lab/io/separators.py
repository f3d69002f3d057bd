"""Which separator splits a text into the most table-like records.

The csv module does the splitting. Its Sniffer is not used, as titles, blank rows and runs of spaces defeat it.
"""

import re
from collections import Counter
from collections.abc import Sequence

from softmax_lab.io.records import COMMENT, records
from softmax_lab.tables import GAPS, ONE_COLUMN, SPACES, folded

SEPARATORS = {  # of two that fit equally well, the earlier wins
    "\t": "tab",
    ";": "semicolon",
    ",": "comma",
    "|": "bar",
    "\x01": "Ctrl-A",  # as Hive writes
    "\x1f": "unit separator",
    SPACES: "spaces",
    GAPS: "wide gaps",
    ONE_COLUMN: "none",
}
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?\s*%?\s*")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
# Signs of a wrong split: another separator outside prose, a loose quote, or two numbers side by side.
_MISSPLIT = re.compile(r'\t|\||[;,](?! [^\W\d])|^\s*"|"\s*$|^-?[\d.]+ +-?[\d.]+(?: |$)|\S {2,}\S')
_ONE_COLUMN_FIT = 0.45  # what a split must beat to be believed


def find_separator(lines: Sequence[str], expect: Sequence[str] = ()) -> str:
    """Return the separator of a file that starts with these lines. One that reveals the `expect`ed names wins."""
    uncommented = [line for line in lines if line.strip() and not line.startswith(COMMENT)]
    lines = uncommented if len(uncommented) > 1 else lines
    splits = {
        separator: [record.cells for record in records(lines, separator)]
        for separator in SEPARATORS
        if separator in (SPACES, GAPS, ONE_COLUMN) or any(separator in line for line in lines)
    }
    fit = {separator: _rate_split(rows, spaced=separator in (SPACES, GAPS)) for separator, rows in splits.items()}
    if _one_column_of_decimals([line.strip() for line in lines if line.strip()]):
        fit[","] = 0
    fit[ONE_COLUMN] = _ONE_COLUMN_FIT
    wanted = {folded(name) for name in expect}

    def merit(separator: str) -> tuple[int, float]:
        """Return a sort key: the number of expected names that the separator reveals, then its split's rating."""
        rows = splits[separator][:20] if wanted and fit[separator] > 0.3 else []
        rows = [cells for cells in rows if len(cells) > 1 or separator == ONE_COLUMN]
        found = max((len(wanted.intersection(map(folded, cells))) for cells in rows), default=0)
        return found, fit[separator] - 0.002 * list(SEPARATORS).index(separator)

    return max(splits, key=merit)


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """Return the commonest number of fields. Wider rows weigh more, because titles and notes are narrow."""
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: widths[width] * min(width - 0.9, 3))


def _rate_split(rows: Sequence[Sequence[str]], *, spaced: bool) -> float:
    """Rate a split from 0 to 1, by how alike the rows' widths are and how whole their cells look."""
    if not rows or (width := usual_width(rows)) < 2:
        return 0
    first = next(place for place, cells in enumerate(rows) if len(cells) == width)
    body = rows[first:]
    whole = [cells for cells in body if len(cells) == width]
    ragged = 0 if spaced else sum(len(cells) > 1 for cells in body) - len(whole)
    alike = (len(whole) + 0.6 * ragged) / (
        len(body) + 0.25 * (first if len(whole) < max(5, first / 10) else min(first, 4))
    )
    cells = [cell for row in whole[:40] for cell in row[:30]]
    numbers = [bool(_NUMBER.fullmatch(cell)) and cell.count(",") < 2 for cell in cells]
    if spaced and first and not any(numbers) and len(rows[0]) == 1 and width == 2:
        return 0  # one column of two-word values under its name
    broken = sum(not number and bool(_MISSPLIT.search(cell)) for cell, number in zip(cells, numbers, strict=True))
    return alike * (0.98 + 0.02 * any(numbers) - 0.5 * broken / len(cells)) * (0.95 if spaced else 1)


def _one_column_of_decimals(lines: Sequence[str]) -> bool:
    """Whether the lines are a name and then numbers with decimal commas."""
    return len(lines) > 1 and "," not in lines[0] and all(_DECIMAL_COMMA.fullmatch(line) for line in lines[1:])
