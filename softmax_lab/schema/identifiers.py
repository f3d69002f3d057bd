"""Detecting identifier columns, such as keys, row numbers and names, which are no use as inputs."""

import re
from collections.abc import Sequence

import numpy as np

from softmax_lab.tables import Column, trimmed
from softmax_lab.tables.arrays import Flags, Floats, matching
from softmax_lab.wording import vocabulary

_KEYS = vocabulary("id uuid guid key identifier identificador identifiant rowid pk ssn isbn")
_COUNTERS = vocabulary("no nr num number nummer numero número n° # index idx row serial sno")
_CODES = vocabulary("zip zipcode postcode postal plz code código codigo phone telephone sku")
_NAMES = vocabulary("name names surname firstname lastname fullname username nombre apellido nom prénom nome naam")
_NAMES |= vocabulary("vorname nachname имя фио 姓名 名前 氏名 이름")
_FRAME_INDEX = re.compile(r"Unnamed: 0(?:\.\d+)?|__index_level_\d+__")  # as pandas saves it
_ORDINARY_ID = re.compile(r"(?:[aou]|ac|[ao]l|v|gr|br|^b|^k|m|[ai]p)id$")
_TITLED = re.compile(r"[^\W\d_]+")


def name_words(name: str) -> list[str]:
    """Return a column name's words in lower case: 'PassengerId' and 'passenger_id' both give passenger, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W\d_]+°?|#", spaced.lower()) or [""]


def _is_key_name(name: str) -> bool:
    """Whether a name is a key's, such as 'customer_id'."""
    words = name_words(name)
    run_together = words[-1].endswith("id") and not _ORDINARY_ID.search(words[-1])  # userid, but not paid
    return (
        words[-1] in _KEYS
        or words[0] == "id"
        or run_together
        or name.endswith(("编号", "序号", "学号", "番号", "번호"))
    )


def _is_counter_name(name: str) -> bool:
    """Whether a name is a serial number's: 'Sample Number' is, and 'number of rooms' and 'body mass index' are not."""
    words = name_words(name)
    return words[-1] in _COUNTERS and len(words) <= (1 if words[-1] in ("index", "num") else 3)


def why_codes(column: Column, read: Flags, levels: Floats) -> str | None:
    """Return why a column of digits holds codes rather than amounts, or None if it doesn't.

    `read` says which of its distinct cells are numbers, and `levels` are their different values, sorted.
    """
    whole = bool((levels == np.round(levels)).all())
    if whole and matching(trimmed(column.values), r"0\d{2,}")[read].any():
        return "Codes with leading zeros"
    if levels[0] >= 1e15 and matching(trimmed(column.values), r"\d{16,}")[read].all():
        return "Codes too long to be amounts"
    last = name_words(column.name)[-1]
    if whole and len(levels) > 2 and (last == "id" or (last in _CODES and levels[0] >= 100)):
        return "Codes, going by the name"
    return None


def why_number_identifier(column: Column, values: Floats, levels: Floats, filled: int, *, first: bool) -> str | None:
    """Return why a column of numbers is an identifier, or None if it isn't.

    `values` are its distinct cells as numbers, and `levels` the different ones, sorted. `filled` rows have a number,
    and `first` says that it is the table's first column.
    """
    if len(levels) < 3 or not (levels == np.round(levels)).all():
        return None
    variety, density = len(levels) / filled, len(levels) / (levels[-1] - levels[0] + 1)
    if _is_key_name(column.name) and (variety > 0.5 or (len(levels) > 50 and variety > 0.05)):
        return "Named like an identifier, and seldom repeats"
    if _FRAME_INDEX.fullmatch(column.name) and variety > 0.5:
        return "Numbers the rows"
    if variety < 0.1 or filled < 0.95 * len(column):
        return None
    steps = np.diff(values[column.codes])
    unnamed = column.name in ("column_1", "X", "...1")  # the last two are R's
    if _is_counter_name(column.name) and (variety > 0.95 or np.mean(steps == 1) > 0.8):
        return "Named like a serial number, and counts the rows"
    # Amounts this large are mostly round, and a file's first column is where its keys go.
    if (
        first
        and unnamed
        and filled >= 100
        and variety > 0.9
        and np.median(levels) >= 1e5
        and np.mean(levels % 10 == 0) < 0.3
    ):
        return "Has no name, and holds long numbers that seldom repeat"
    if variety < 0.99:
        return None
    from_start, rising = levels[0] in (0, 1), bool((steps > 0).all())
    if density == 1 and from_start and (filled >= 30 or (first and rising and (unnamed or filled >= 10))):
        return "Numbers the rows"
    if (density > 0.9 and filled >= 300) or (first and unnamed and filled >= 30 and density > 0.5):
        return "Numbers the rows"
    if first and filled >= 100 and levels[0] >= 1e4 and rising:
        return "A different long number in every row"
    return None


def why_text_identifier(
    name: str, sample: Sequence[str], distinct: int, filled: int, *, prose: bool, wordy: bool
) -> str | None:
    """Return why a column of strings is an identifier, or None if it isn't.

    `sample` holds some of its `distinct` cells, which fill `filled` rows. The cells are sentences if `prose`, and
    mostly have several words if `wordy`.
    """
    if distinct < 5:
        return None
    variety, words = distinct / filled, name_words(name)
    if _is_key_name(name) and (variety > 0.5 or (distinct > 50 and variety > 0.05)):
        return "Named like an identifier, and seldom repeats"
    proper = np.mean([_is_proper_name(text) for text in sample]) > 0.8
    if (
        {words[0], words[-1]} & _NAMES
        and (proper or not prose)
        and (variety > 0.5 or (distinct > 50 and variety > 0.2))
    ):
        return "Names, which seldom repeat"
    if proper and variety > 0.8 and distinct >= 20 and all(len(text.split()) <= 4 for text in sample[:20]):
        return "Looks like names, which seldom repeat"
    if prose or (wordy and np.mean([" " in text or not text.isascii() for text in sample]) > 0.5):
        return None
    if (variety > 0.95 and distinct >= 10) or (variety > 0.75 and distinct > 50):
        return "Different in every row" if distinct == filled else "Codes that seldom repeat"
    return None


def _is_proper_name(text: str) -> bool:
    """Whether a text has no digits, and most of its words begin with a capital."""
    words = _TITLED.findall(text)
    return bool(words) and not re.search(r"\d", text) and sum(word[0].isupper() for word in words) > 0.6 * len(words)
