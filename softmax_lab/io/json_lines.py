"""JSON Lines: an object on each line, whose keys name the columns."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.io.sizes import check_shape
from softmax_lab.progress import Progress, unwatched
from softmax_lab.tables import Column, Skipped, Table, unique_names
from softmax_lab.tables.arrays import strings

_REPORT_EVERY = 20_000  # lines


class _Number(str):
    """A JSON number as it was typed, so that 3.10 and a 20-digit code lose nothing."""


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number)


def is_json_lines(text: bytes) -> bool:
    """Return whether the first line is a whole JSON object, and is not a whole document with the rows inside it."""
    if not text[:1000].lstrip().startswith(b"{"):
        return False
    lines = (line for line in io.BytesIO(text) if not line.isspace())
    try:
        first = json.loads(next(lines))
    except (ValueError, RecursionError):
        return False
    return next(lines, None) is not None or not any(isinstance(value, list | dict) for value in first.values())


def read_json_lines(text: bytes, name: str, progress: Progress = unwatched) -> Table:
    """Read UTF-8 JSON Lines. A nested object gives columns such as `user.age`; a list stays as its JSON text."""
    cells: dict[str, list[str]] = {}
    lines: list[int] = []
    blank_lines: list[int] = []
    for line, row in enumerate(stream := io.BytesIO(text), 1):
        if row.isspace():
            blank_lines.append(line)
            continue
        for key, cell in _row(row, line).items():
            if key not in cells:
                check_shape(len(lines), len(cells) + 1)
            column = cells.setdefault(key, [])
            if len(column) < len(lines):
                column += [""] * (len(lines) - len(column))
            column.append(cell)
        lines.append(line)
        if line % _REPORT_EVERY == 0:
            check_shape(len(lines), len(cells))
            progress(0.1 + 0.7 * stream.tell() / len(text), "Reading the rows")
    if not cells:
        raise InputError("The objects in this JSON Lines file are all empty.")
    check_shape(len(lines), len(cells))
    padded = (column + [""] * (len(lines) - len(column)) for column in cells.values())
    columns = tuple(map(_column, unique_names(list(cells)), padded))
    skipped = (Skipped("empty", np.array(blank_lines)),) if blank_lines else ()
    return Table(name, columns, np.array(lines), skipped=skipped)


def _row(text: bytes, line: int) -> dict[str, str]:
    """Parse one line into its cells by column name. Raises InputError if it is not a JSON object."""
    try:
        row = _DECODER.decode(text.decode())
        if isinstance(row, dict):
            return dict(_flattened(row, ""))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"Line {line} is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}."
        ) from None
    raise InputError(f"Line {line} is not a JSON object, and each line of a JSON Lines table must be one.")


def _flattened(row: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    """Yield an object's cells as (name, text), with nested objects' keys joined by dots."""
    for key, value in row.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None or not prefix:
            yield prefix + key, "" if value is None else _as_json(value)


def _as_json(value: Any) -> str:
    """Return a parsed value as JSON text, with its numbers as they were typed."""
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _column(name: str, cells: list[str]) -> Column:
    """Return the cells as a column, marking those that were JSON numbers."""
    index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    column = Column(name, strings(list(index)), np.fromiter(map(index.__getitem__, cells), np.int32, len(cells)))
    native = np.array([isinstance(cell, _Number) for cell in index])
    return replace(column, native=native) if native.any() else column
