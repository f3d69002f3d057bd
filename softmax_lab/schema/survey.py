"""Columns that describe how a survey drew its sample, which are not facts about the respondents."""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np

from softmax_lab.schema.kinds import Kind, profile
from softmax_lab.schema.numbers import distinct_numbers
from softmax_lab.tables import Column, Table
from softmax_lab.tables.arrays import remembered

SurveyRole = Literal["weights", "cluster", "strata"]
SURVEY_NOUNS: dict[SurveyRole, str] = {"weights": "sampling weight", "cluster": "sampling unit", "strata": "stratum"}

_WEIGHT = r"(?:weights?|wg?ht|wgt|wt)"
_WHOSE = r"(?:sampling|survey|svy|samp|design|final|fnl|person|pers?|household|hh|respondent|raked|poststrat\w*|p)"
# Matched against a name in lower case, without spaces or punctuation. These names mean nothing else.
_TELLING_NAMES: dict[SurveyRole, re.Pattern[str]] = {
    "weights": re.compile(
        rf"(?:sampling|survey|svy|samp|design|fnl|hh|household|raked|poststrat\w*|llcp|psp|p|an){_WEIGHT}\d*[a-z]?"
        r"|(?:final|per|pers|sample)(?:wgt|wt)\d*[a-z]?|dweight|wt(?:int|mec|saf?|sb|dr|ss|fa)\w*"
    ),
    "cluster": re.compile(r"(?:sdmv|sdp|var|v|p|survey|svy)?psu(?:id)?\d*|(?:primary)?samplingunit(?:id)?"),
    "strata": re.compile(r"sdmvstra|ststr|(?:var|v|p|survey|svy|sampling|design)(?:str|strat|strata|stratum)"),
}
# These also name a body weight, a k-means cluster or a layer of rock, so they count only beside other design columns.
_AMBIGUOUS_NAMES: dict[SurveyRole, re.Pattern[str]] = {
    "weights": re.compile(rf"(?:{_WHOSE}|sample)?{_WEIGHT}\d*|pw|w"),
    "cluster": re.compile(r"clust(?:er)?(?:id|no|num)?"),
    "strata": re.compile(r"strat(?:a|um)?(?:id|no|num)?"),
}
_TELLING_LABELS: dict[SurveyRole, re.Pattern[str]] = {
    "weights": re.compile(r"\b(?:sampling|sample|survey|design|post-?stratification)\b.{0,25}\bweight\b", re.I),
    "cluster": re.compile(r"\bpsu\b|\bsampling unit\b", re.I),
    "strata": re.compile(r"\b(?:pseudo|variance|sampling|sample|design)[- ]strat(?:um|a)\b", re.I),
}


@remembered
def survey_columns(table: Table) -> Mapping[str, SurveyRole]:
    """Return the columns that look like a survey's sampling weight, sampling unit or stratum, each with its role."""
    names = {column.name: re.sub(r"[\W_]", "", column.name.lower()) for column in table.columns}
    telling: dict[str, SurveyRole] = {}
    ambiguous: dict[str, SurveyRole] = {}
    for column in table.columns:
        name = names[column.name]
        for role in SURVEY_NOUNS:
            if _TELLING_NAMES[role].fullmatch(name) or _TELLING_LABELS[role].search(column.declared.label):
                telling[column.name] = role
            elif _AMBIGUOUS_NAMES[role].fullmatch(name):
                ambiguous[column.name] = role
    has_height = any(name.startswith("height") or name == "ht" for name in names.values())
    candidates = telling | {
        name: role
        for name, role in ambiguous.items()
        if role not in telling.values() and not (has_height and names[name] in ("weight", "wt"))
    }
    found = {name: role for name, role in candidates.items() if _cells_suit_role(role, table[name], table)}
    roles = set(found.values())
    if found.keys() & telling.keys() or ("strata" in roles and len(roles) > 1):
        return {name: found[name] for name in table.names if name in found}
    return {}


def _cells_suit_role(role: SurveyRole, column: Column, table: Table) -> bool:
    """Whether the cells suit the role: a weight is a number that is not negative, and the others are codes."""
    kind = profile(table)[column.name].kind
    if kind in (Kind.TEXT, Kind.DATE, Kind.CONSTANT):
        return False
    numbers = distinct_numbers(column).values[column.counts > 0]
    numbers = numbers[np.isfinite(numbers)]
    if role == "weights":
        return kind is not Kind.CATEGORY and len(numbers) > 0 and bool(np.median(numbers) > 0)
    return bool((numbers == np.round(numbers)).all())
