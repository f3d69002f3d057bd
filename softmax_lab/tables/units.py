"""The units that numbers are typed with, and how one turns into another."""

import re

import numpy as np

PATTERN = (
    r"[mk]?g|lbs?|oz|[kcmµ]?m[²³23]?|mi|ft|in|sq\.? ?ft|m?[lL]|m?s|sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|hours?|days?"
    r"|weeks?|months?|yrs?|years?|° ?[CF]?|mph|km/h|m/s|cc|CC|b?hp|k?Wh?|[KMGT]B|k?cal|bpm|mmHg|mg/d[lL]|岁"
)
LETTERS = "gbzmiftlLshdwy°cCWB岁"  # every spelling has one of these, and no plain number does
_SYNONYMS = {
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


def symbol(typed: str) -> str:
    """The one name for all of a unit's spellings."""
    singular = re.sub(r"[ .]|(?<=[a-z]{2})s$", "", typed).replace("2", "²").replace("3", "³")
    return _SYNONYMS.get(singular, singular)


def factor(given: str, wanted: str) -> float:
    """How many `wanted` make one `given`, or NaN if they measure different things. No unit stands for any."""
    if given in ("", wanted):
        return 1.0
    return next((sizes[given] / sizes[wanted] for sizes in _SIZES if given in sizes and wanted in sizes), np.nan)
