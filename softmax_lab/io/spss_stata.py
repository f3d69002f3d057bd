"""SPSS's .sav and Stata's .dta, read by ReadStat with their labels and declared missing values."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.io.sizes import check_shape
from softmax_lab.tables import Column, Declared, Table, is_number, spell, unique_names
from softmax_lab.tables.arrays import strings

SPSS = re.compile(rb"\$FL[23]@\(#\)|\$FL[23].{60}(?:[\2\3]\0\0\0|\0\0\0[\2\3])", re.DOTALL)  # how the files start
STATA = re.compile(rb"<stata_dta>|[\x68\x69\x6c\x6e-\x73][\x01\x02]\x01\x00")


def read_spss_or_stata(data: bytes, name: str) -> Table:
    """Read a .sav, .zsav or .dta file. Where every answer has a value label, the cells are those labels."""
    declared_cells(data)
    cells, about = _read(data, user_missing=True)
    if not about.number_rows or not cells:
        raise InputError("The file has no rows.")
    columns = [
        _column(
            new_name,
            cells[variable],
            about.column_names_to_labels.get(variable) or "",
            about.variable_value_labels.get(variable, {}),
            about.missing_ranges.get(variable, []),
            about.missing_user_values.get(variable, []),
        )
        for variable, new_name in zip(cells, unique_names(list(cells)), strict=True)
    ]
    return Table(name, tuple(columns), np.arange(len(columns[0])) + 1)


def declared_cells(data: bytes) -> int:
    """Return how many cells the file says that it has. Raises InputError if they are past the limits."""
    about = _read(data, metadataonly=True)[1]
    check_shape(rows := about.number_rows or 0, columns := about.number_columns or 0)
    return rows * columns


def _read(data: bytes, **options: Any) -> tuple[Any, Any]:
    """Return ReadStat's cells by variable, and its metadata. Raises InputError for a damaged file."""
    import pyreadstat  # slow to import, and seldom needed

    program, reader = ("SPSS", pyreadstat.read_sav) if SPSS.match(data) else ("Stata", pyreadstat.read_dta)
    try:
        return reader(io.BytesIO(data), output_format="dict", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(f"The {program} file can't be read. It may be damaged ({error}).") from None


def _column(
    name: str,
    cells: Sequence[Any],
    label: str,
    value_labels: Mapping[Any, str],
    missing_ranges: Sequence[Any],
    missing_letters: Sequence[Any],
) -> Column:
    """Return one variable as a column, with what its file declares of it.

    SPSS declares missing values as ranges, and Stata as the letters of .a to .z.
    """

    def is_missing(value: Any) -> bool:
        spans = (span for span in missing_ranges if isinstance(span["lo"], str) == isinstance(value, str))
        return value in missing_letters or any(span["lo"] <= value <= span["hi"] for span in spans)

    def code_text(value: Any) -> str:
        return f".{value}" if value in missing_letters else spell(value)

    index = {value: code for code, value in enumerate(dict.fromkeys(cell if cell == cell else None for cell in cells))}
    codes = np.fromiter((index[cell if cell == cell else None] for cell in cells), np.int32, len(cells))
    present = [value for value in index if value is not None and value != ""]
    absent = set(filter(is_missing, present)) if missing_ranges or missing_letters else set()
    answers = [value for value in present if value not in absent]
    # A scale with labels only at its ends, or an age with a label for 999, stays a number.
    if answers and all(value_labels.get(value) for value in answers):
        texts = _distinct_labels(value_labels)
        order = sorted(
            (value for value in texts if not is_missing(value)), key=lambda value: (isinstance(value, str), value)
        )
        missing = tuple(texts.get(value, code_text(value)) for value in present if value in absent)
        declared = Declared("category", label, tuple(texts[value] for value in order), missing)
        values = strings([texts.get(value, code_text(value)) for value in index])
        return Column(name, values, codes, declared=declared).compact()
    declared = Declared(label=label, missing=tuple(code_text(value) for value in present if value in absent))
    column = Column(name, strings(list(map(code_text, index))), codes, declared=declared)
    native = np.array(list(map(is_number, index)), bool)
    return (replace(column, native=native) if native.any() else column).compact()


def _distinct_labels(value_labels: Mapping[Any, str]) -> dict[Any, str]:
    """Return each code's label.

    Two codes that share a label are told apart, as in 'Other (7)' and 'Other (8)'.
    """
    labels = list(value_labels.values())
    return {
        value: label if labels.count(label) == 1 else f"{label} ({spell(value)})"
        for value, label in value_labels.items()
        if label
    }
