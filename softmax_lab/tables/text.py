"""Cells and column names as text."""

import datetime
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.tables.arrays import holds, remembered

PLACEHOLDER = re.compile(r"column_\d+")  # the name of a column that had none
_PADDING = " \0\t\r\n\xa0\u2009\u202f\u3000\u200b\ufeff"


def is_number(cell: object) -> bool:
    """Return whether a typed cell is a number. True and False are not."""
    return isinstance(cell, int | float | np.number) and not isinstance(cell, bool)


def spell(cell: object) -> str:
    """Return a typed cell (a number, a date, bytes…) as text that reads back exactly. None and NaN give ""."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def tidy(text: str) -> str:
    """Return the text without padding, doubled spaces, invisible marks or differences of Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.replace("\0", "").split())


def folded(text: str) -> str:
    """Return the text tidied and case-folded, for comparing names and labels."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def trimmed(values: pa.Array) -> pa.Array:
    """Return an array of strings without the spaces and invisible marks at their ends."""
    return _trimmed(values) if holds(values, _PADDING) else values


@remembered
def _trimmed(values: pa.Array) -> pa.Array:
    return pc.utf8_trim(values, _PADDING)


def unique_names(header: Sequence[str]) -> list[str]:
    """Return the names tidied. An empty one is named by its position, as in column_3; a repeat gets _2, _3…"""
    wanted = [tidy(name) for name in header]
    reserved, names = set(wanted), dict[str, None]()
    repeats: dict[str, int] = {}
    for place, given in enumerate(wanted, 1):
        name = stem = given or f"column_{place}"
        while name in names or (name != given and name in reserved):
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        names[name] = None
    return list(names)
