"""Ways of quoting that are not CSV's, rewritten as CSV line for line, so that line numbers stay true."""

import csv
import re
from collections.abc import Callable

_SINGLE = r"'((?:[^'\\\n]|\\.|'')*)'"
_SINGLE_FIELD = re.compile(rf"(?<![^\s,;|]){_SINGLE}(?![^\s,;|])")
_SINGLE_ROW = re.compile(rf"{_SINGLE}(?:[ \t,;|]+{_SINGLE})+ *\n")
_ONE_CELL = re.compile(r'(?m)^"((?:[^"\n]|"")*)"$')
_PADDED_HEADER = re.compile(r"[^;\n,]*,[^;\n]*;+\n")


def rewriter(head: str) -> Callable[[str], str] | None:
    """Return the function that turns this file's text into CSV, judging by its `head`, or None if it is CSV."""
    head = head[: head.rfind("\n") + 1].replace("\r\n", "\n")
    if _SINGLE_ROW.match(head):
        return _double_quoted
    if (rows := _unwrapped(head)) != head and _splits_evenly(rows):
        return _unwrapped
    return None


def _double_quoted(text: str) -> str:
    """Return the text with its single-quoted fields in double quotes."""

    def field(found: re.Match[str]) -> str:
        inside = re.sub(r"\\([nt])|[\\'](.)", lambda escape: escape[2] or " ", found[1])
        return '"' + inside.replace('"', '""') + '"'

    return _SINGLE_FIELD.sub(field, text)


def _unwrapped(text: str) -> str:
    """Return the text without the quotes or padding that a spreadsheet put round whole lines."""
    text = text.replace("\r\n", "\n")
    if _PADDED_HEADER.match(text):
        text = re.sub(r"(?m)(?<!;);+$", "", text)
    return _ONE_CELL.sub(lambda found: found[1].replace('""', '"'), text)


def _splits_evenly(text: str) -> bool:
    """Whether commas, or semicolons, split every line into the same three or more fields."""
    lines = list(filter(None, re.split("[\r\n]", text)))
    widths = ({len(next(csv.reader([line], delimiter=mark))) for line in lines} for mark in ",;")
    return len(lines) > 1 and any(len(found) == 1 and min(found) > 2 for found in widths)
