"""What was assumed in reading a file, in words."""

from softmax_lab.io.separators import SEPARATORS
from softmax_lab.tables import NO_HEADER, Dialect

MARKS = {".": "point", ",": "comma"}
ORDERS = {True: "day first", False: "month first"}


def header_words(line: int) -> str:
    """Return a header's place in words, such as 'line 3' or 'none'."""
    return "none" if line == NO_HEADER else f"line {line}"


def assumptions(dialect: Dialect | None) -> dict[str, str]:
    """Return the settings that apply to this file in words, such as {'separator': 'semicolon'}."""
    if dialect is None:
        return {}
    words = {
        "sheet": dialect.sheet,
        "encoding": dialect.encoding,
        "separator": dialect.separator and SEPARATORS.get(dialect.separator, dialect.separator),
        "header": None if dialect.header is None else header_words(dialect.header),
        "decimal mark": dialect.decimal and MARKS[dialect.decimal],
        "date order": None if dialect.day_first is None else ORDERS[dialect.day_first],
    }
    return {setting: value for setting, value in words.items() if value}
