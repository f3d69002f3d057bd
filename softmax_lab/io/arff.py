"""Weka's ARFF: a header that declares each attribute, then a row on each line, dense or sparse."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.io.parsing import TextLines, parse
from softmax_lab.io.sizes import check_shape
from softmax_lab.tables import Column, Declared, Table, unique_names
from softmax_lab.wording import quoted

_OPENING = re.compile(rb"(?i)(?:\s*%[^\n]*\n)*+\s*(?:@relation\b[^\n]*\n(?:\s*%[^\n]*\n)*+\s*)?@attribute[ \t]")
_DATA = re.compile(r"(?im)^[ \t]*@data\b[ \t]*(?:%.*)?\r?$")
# Commas and white space both separate. What is left over is a quote that is never closed.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{}]|%.*|[^\s,{}%'"][^\s,{}%]*|['"]""")
_IRREGULAR = re.compile(r"""['"%{ \t]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "EEE": "%a"}
_JAVA_LETTERS = {"y": "%Y", "M": "%m", "d": "%d", "D": "%j", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"}
_JAVA_LETTERS |= {"a": "%p", "E": "%a", "Z": "%z", "X": "%z", "z": "%Z"}


def is_arff(text: bytes) -> bool:
    """Return whether the text opens with ARFF's declarations."""
    return _OPENING.match(text) is not None


def read_arff(text: str, name: str) -> Table:
    """Read an ARFF file. Each column keeps its declared type, nominal values and date format."""
    if not (data := _DATA.search(text)):
        raise InputError("This ARFF file has no @data line, so it has no rows.")
    header = text[: data.start()].split("\n")
    attributes = _attributes(header)
    names, declared = zip(*attributes, strict=True)
    rows, weights = text[data.end() :].split("\n")[1:], {}
    start = len(header) + 1
    check_shape(len(rows), len(names))
    for index, row in enumerate(rows):
        if _IRREGULAR.search(row):
            cells, weights[index + start] = _instance(_tokens(row, index + start), declared, index + start)
            rows[index] = ",".join(map(_as_field, cells))
    grid = parse(TextLines(("\n" * len(header) + "\n".join(rows)).encode()), ",", start, len(names))
    if not len(grid.lines):
        raise InputError("This ARFF file has no rows under its @data line.")
    if len(wrong := np.flatnonzero(grid.fields != len(names))):
        line, fields = grid.lines[wrong[0]], grid.fields[wrong[0]]
        raise InputError(f"Line {line} has {fields} values, and this ARFF file declares {len(names)} attributes.")
    named = zip(grid.columns, unique_names(names), declared, strict=True)
    columns = tuple(replace(column, name=name, declared=about) for column, name, about in named)
    for column in columns:
        _check_nominal(column, grid.lines)
    notices = _weight_notices({line: weights.get(line, "1") for line in grid.lines.tolist()})
    return Table(name, columns, grid.lines, notices=notices)


def _tokens(text: str, line: int) -> list[str]:
    """Split a line into values and braces, without its comment. Quoted values keep their quotes."""
    tokens = [token for token in _TOKEN.findall(text) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise InputError(f"Line {line} of this ARFF file has a quote that is never closed.")
    return tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _as_field(cell: str) -> str:
    """Return a value as a quoted CSV field.

    A line break inside a value becomes a space, so that each row stays on its line.
    """
    return '"' + re.sub("[\r\n]", " ", cell).replace('"', '""') + '"'


def _attributes(header: Sequence[str]) -> list[tuple[str, Declared]]:
    """Return the name and declared type of each attribute in the header's lines."""
    declarations: list[tuple[int, list[str]]] = []
    for line, text in enumerate(header, 1):
        if text.lstrip().lower().startswith("@attribute"):
            declarations.append((line, _tokens(text, line)[1:]))
        elif declarations and not text.lstrip().startswith("@"):  # a long list of nominal values may be wrapped
            declarations[-1][1].extend(_tokens(text, line))
    return [_attribute(tokens, line) for line, tokens in declarations]


def _attribute(tokens: Sequence[str], line: int) -> tuple[str, Declared]:
    """Return the name and declared type in the tokens that follow one @attribute."""
    if len(tokens) < 2:
        raise InputError(f"The attribute on line {line} of this ARFF file has no type.")
    name, kind, rest = _unquoted(tokens[0]), tokens[1].lower(), [_unquoted(token) for token in tokens[2:]]
    if kind == "{":
        return name, Declared("category", levels=tuple(level for level in rest if level != "}"), missing=("?",))
    if kind.startswith(("numeric", "real", "integer")):
        return name, Declared("number", missing=("?",))
    if kind == "string":  # which may hold names, codes or messages, so its kind is left to be found
        return name, Declared(missing=("?",))
    if kind == "date":
        return name, Declared("date", missing=("?",), date_format=_strptime_pattern(" ".join(rest) or _ISO_DATE, line))
    raise InputError(f"The attribute {quoted(name)} (line {line}) has the type {quoted(kind)}, which is not read.")


def _strptime_pattern(java: str, line: int) -> str:
    """Translate a pattern of Java's SimpleDateFormat."""

    def translated(found: re.Match[str]) -> str:
        if not found[2]:
            return found[1] or "'"
        if (field := _JAVA_FIELDS.get(found[0]) or _JAVA_LETTERS.get(found[2])) is None:
            raise InputError(
                f"The date format {quoted(java)} (line {line}) has the field {found[0]}, which is not read."
            )
        return field

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", translated, java.replace("%", "%%"))


def _instance(tokens: list[str], declared: Sequence[Declared], line: int) -> tuple[list[str], str]:
    """Return a line's cells and its weight. A sparse row leaves out zeros and the first of nominal values."""
    weight = "1"
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens, weight = tokens[:-3], tokens[-2]
    if tokens[:1] != ["{"]:
        return list(map(_unquoted, tokens)), weight
    cells = [about.levels[0] if about.levels else "0" if about.kind == "number" else "?" for about in declared]
    places, values = tokens[1:-1:2], tokens[2:-1:2]
    if (
        tokens[-1] != "}"
        or len(places) != len(values)
        or not all(p.isdecimal() and int(p) < len(cells) for p in places)
    ):
        raise InputError(f"Line {line} of this ARFF file is not a sparse row of its {len(cells)} attributes.")
    for place, value in zip(places, values, strict=True):
        cells[int(place)] = _unquoted(value)
    return cells, weight


def _check_nominal(column: Column, lines: np.ndarray) -> None:
    """Refuse a nominal column that holds a value which the header does not declare."""
    if column.declared.levels:
        known = {"?", "", *(re.sub("[\r\n]", " ", level) for level in column.declared.levels)}
        for code, value in enumerate(column.values.to_pylist()):
            if value not in known:
                raise InputError(
                    f"Line {lines[column.codes == code][0]} has {quoted(value)} for {quoted(column.name)}, "
                    "which is not one of the values that this ARFF file declares for it."
                )


def _weight_notices(weights: dict[int, str]) -> tuple[str, ...]:
    """Return a notice if all rows have one weight other than 1. Raises InputError if their weights differ."""
    (first_line, first), *_ = by_line = [(line, weight.removesuffix(".0")) for line, weight in weights.items()]
    for line, weight in by_line:
        if weight != first:
            raise InputError(
                f"The rows of this ARFF file have different instance weights ({first} on line {first_line}, and "
                f"{weight} on line {line}), which are not read. Save it as CSV with the weights in a column, and name "
                "that column with --weights."
            )
    return () if first == "1" else (f"Every row has the instance weight {first}, so each was counted once.",)
