"""Ways of quoting that are not CSV's, rewritten as CSV line for line, so that line numbers stay true."""

import csv
import re

from softmax_lab.errors import InputError

_HEAD = 100_000  # characters to judge by
_SINGLE = r"'((?:[^'\\\n]|\\.|'')*)'"
_SINGLE_FIELD = re.compile(rf"(?<![^\s,;|]){_SINGLE}(?![^\s,;|])")
_SINGLE_ROW = re.compile(rf"{_SINGLE}(?:[ \t,;|]+{_SINGLE})+ *\n")
_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)""")
_DATA = re.compile(r"(?im)^@data[ \t]*$")
_ONE_CELL = re.compile(r'(?m)^"((?:[^"\n]|"")*)"$')
_PADDED_HEADER = re.compile(r"[^;\n,]*,[^;\n]*;+\n")


def as_csv(text: str) -> str:
    if _ATTRIBUTE.search(text, 0, _HEAD) and (data := _DATA.search(text)):
        return _from_arff(text[: data.start()], text[data.end() :])
    if _SINGLE_ROW.match(text, 0, _HEAD):
        return _double_quoted(text)
    head = text[: text.rfind("\n", 0, _HEAD) + 1]
    if (rows := _unwrapped(head)) != head and _even(rows):
        return _unwrapped(text)
    return text


def _from_arff(above: str, rows: str) -> str:
    """Weka's format declares the columns one to a line. Their names become a header, on the line of @data."""
    if re.search(r"(?m)^\{", rows):
        raise InputError("This is a sparse ARFF file, which is not read. Save the table as CSV.")
    header = ",".join(_ATTRIBUTE.findall(above))
    return "\n" * above.count("\n") + _double_quoted(header + re.sub(r"(?m)^%.*", "", rows))


def _double_quoted(text: str) -> str:
    def field(found: re.Match[str]) -> str:
        inside = re.sub(r"\\([nt])|[\\'](.)", lambda escape: escape[2] or " ", found[1])
        return '"' + inside.replace('"', '""') + '"'

    return _SINGLE_FIELD.sub(field, text)


def _unwrapped(text: str) -> str:
    """A spreadsheet that expects another separator takes each line for one cell, and saves it quoted or padded."""
    if _PADDED_HEADER.match(text):
        text = re.sub(r"(?m)(?<!;);+$", "", text)
    return _ONE_CELL.sub(lambda found: found[1].replace('""', '"'), text)


def _even(text: str) -> bool:
    """Whether commas, or semicolons, split every line into the same three or more fields."""
    lines = list(filter(None, text.split("\n")))
    widths = ({len(next(csv.reader([line], delimiter=mark))) for line in lines} for mark in ",;")
    return len(lines) > 1 and any(len(found) == 1 and min(found) > 2 for found in widths)
