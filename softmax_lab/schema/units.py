"""The units that numbers are typed with, and how one turns into another."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.tables.arrays import Flags, Floats, Ints, holds, remembered, scalar, to_numpy

SPACE = r"[ \x{a0}\x{2009}\x{202f}]"
BARE = "none"  # the unit of a column that is read without its cells that have units
NEARLY_ALL = 0.98  # of the rows
_PATTERN = (
    r"[mk]?g|lbs?|oz|[kcmµ]?m[²³23]?|mi|ft|in|sq\.? ?ft|m?[lL]|m?s|sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|hours?|days?"
    r"|weeks?|months?|yrs?|years?|° ?[CF]?|mph|km/h|m/s|cc|CC|b?hp|k?Wh?|[KMGT]B|k?cal|bpm|mmHg|mg/d[lL]|岁"
)
_LETTERS = "gbzmiftlLshdwy°cCWB岁kKM:"  # every spelling has one of these, and no plain number does
_MULTIPLE = "×"  # stands for the k of 500k, beside which the m of 1.5m may be no unit
_SYNONYMS = {
    **dict.fromkeys("kKM", _MULTIPLE),
    **{"sec": "s", "second": "s", "minute": "min", "hr": "h", "hour": "h"},
    **{"day": "days", "week": "weeks", "month": "months", "year": "years", "yr": "years", "岁": "years"},
    **{"ml": "mL", "cc": "mL", "CC": "mL", "cm³": "mL", "l": "L", "mg/dl": "mg/dL", "bhp": "hp"},
}
_DAY, _YEAR = 86_400, 31_557_600
_SIZES: tuple[dict[str, float], ...] = (  # bytes and calories are left out, because people disagree on their steps
    {"mg": 1e-3, "g": 1, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237},
    {"µm": 1e-3, "mm": 1, "cm": 10, "m": 1e3, "km": 1e6, "in": 25.4, "ft": 304.8, "mi": 1_609_344},
    {"mm²": 1, "cm²": 100, "m²": 1e6, "km²": 1e12, "sqft": 92_903.04},
    {"mm³": 1e-3, "mL": 1, "L": 1e3, "m³": 1e6},
    {"ms": 1e-3, "s": 1, "min": 60, "h": 3600, "days": _DAY, "weeks": 7 * _DAY, "months": _YEAR / 12, "years": _YEAR},
    {"km/h": 1, "m/s": 3.6, "mph": 1.609344},
    {"W": 1, "kW": 1e3},
    {"Wh": 1, "kWh": 1e3},
)


def name(unit: str) -> str:
    """Return a format's unit as it is shown, which is "" for BARE."""
    return "" if unit == BARE else unit


def stripped(cells: pa.Array) -> pa.Array:
    """Return the cells without their units."""
    return pc.replace_substring_regex(cells, rf"(\d){SPACE}*(?:{_PATTERN})$", r"\1") if any_in(cells) else cells


def any_in(cells: pa.Array) -> bool:
    """Whether any cell has a unit."""
    return bool(set(_find_units(cells)[0]) - {"", _MULTIPLE})


def commonest(cells: pa.Array, counts: Ints) -> str:
    """Return the unit that can stand for a whole column: "" if no cell has one, and BARE if none can.

    `counts` has the rows of each cell. Bare numbers take the unit only where it is the only one and half of the rows
    have it: 5 beside 8 months may be years.
    """
    rows = _rows_by_unit(cells, counts)
    if not (named := [symbol for symbol, _ in rows.most_common() if symbol not in ("", _MULTIPLE)]):
        return ""
    like = sum(rows[symbol] for symbol in named if np.isfinite(_factor(symbol, named[0])))
    return named[0] if like >= (0.5 if set(rows) <= {"", named[0]} else NEARLY_ALL) * rows.total() else BARE


def sole(cells: pa.Array, filled: Flags) -> str:
    """Return the cells' only unit if half of those that are `filled` have it, and otherwise ""."""
    found = _rows_by_unit(cells, filled.astype(int))
    named = list(set(found) - {"", _MULTIPLE})
    return named[0] if len(named) == 1 and found[named[0]] >= found.total() / 2 else ""


def factors(cells: pa.Array, unit: str) -> Floats:
    """Return what each cell's number is multiplied by to be in `unit`, or NaN if it can't be converted."""
    symbols, each = _find_units(cells)
    return np.array([_factor(symbol, unit) for symbol in symbols])[each]


def _rows_by_unit(cells: pa.Array, counts: Ints) -> Counter[str]:
    """Return the number of rows with each unit symbol, given each cell's number of rows."""
    symbols, each = _find_units(cells)
    pairs = zip(symbols, np.bincount(each, counts).tolist(), strict=True)
    return sum((Counter({symbol: int(count)}) for symbol, count in pairs), Counter())


@remembered
def _find_units(cells: pa.Array) -> tuple[list[str], Ints]:
    """Return the unit symbols that occur, with "" for none, and each cell's index into them."""
    if not holds(cells, _LETTERS) or not holds(cells, "0123456789"):
        return [""], np.zeros(len(cells), np.int8)
    if holds(cells, ":"):  # a time with seconds is read as hours
        cells = pc.replace_substring_regex(cells, r":\d\d:\d\d(?:\.\d+)?$", "h")
    (found,) = pc.extract_regex(cells, rf"\d{SPACE}*(?P<unit>{_PATTERN}|[kKM])$").flatten()
    typed = pc.coalesce(found, scalar("")).dictionary_encode()
    return list(map(_symbol, typed.dictionary.to_pylist())), to_numpy(typed.indices)


def _symbol(typed: str) -> str:
    """Return the standard symbol for a unit as typed, such as "h" for "hours"."""
    singular = re.sub(r"[ .]|(?<=[a-z]{2})s$", "", typed).replace("2", "²").replace("3", "³")
    return _SYNONYMS.get(singular, singular)


def _factor(given: str, wanted: str) -> float:
    """Return the multiplier from unit `given` to `wanted`: 1 for a bare number, and NaN if they are incompatible."""
    if given in ("", _MULTIPLE, wanted):
        return 1.0
    return next((sizes[given] / sizes[wanted] for sizes in _SIZES if given in sizes and wanted in sizes), np.nan)
