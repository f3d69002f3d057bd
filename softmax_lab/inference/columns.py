"""Which of a dataset's columns enter the model, and their typed values as variables."""

import shlex
from collections.abc import Mapping, Sequence

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.inference.levels import natural_order
from softmax_lab.inference.spec import InferenceSpec
from softmax_lab.inference.terms import NOT_CHOSEN, Variable
from softmax_lab.schema import Kind, Profile, column_named, profile
from softmax_lab.schema.survey import SURVEY_NOUNS, SurveyRole, survey_columns
from softmax_lab.training.dataset import Dataset
from softmax_lab.wording import counted, listed, quoted, some

MOST_LEVELS = 50  # a category with more levels is used only if it is named
YEAR = 365.2425 * 86400  # seconds
_UNUSABLE = {Kind.TEXT: "free text", Kind.IDENTIFIER: "an identifier", Kind.CONSTANT: "constant"}


def design_columns(dataset: Dataset, spec: InferenceSpec) -> dict[str, str]:
    """Return the column in use for each role in the study's design: frequency, weights, cluster and strata."""
    given = {
        "frequency": dataset.frequency_column,
        "weights": dataset.spec.weights,
        "cluster": dataset.spec.group if spec.cluster is None else spec.cluster,
        "strata": spec.strata,
    }
    return {role: column_named(dataset.table, name).name for role, name in given.items() if name}


def suggested_design(dataset: Dataset, spec: InferenceSpec) -> dict[SurveyRole, str]:
    """Return a column that looks like a survey's for each role that has none yet."""
    taken = design_columns(dataset, spec)
    already_used = {dataset.spec.target, *taken.values(), *dict(dataset.spec.kinds), *(spec.columns or ())}
    suggested: dict[SurveyRole, str] = {}
    for name, role in survey_columns(dataset.table).items():
        if role not in taken and name not in already_used:
            suggested.setdefault(role, name)
    return suggested


def usable_columns(dataset: Dataset, spec: InferenceSpec) -> dict[str, Kind]:
    """Return the columns that could have coefficients, with their kinds: numbers, categories and dates."""
    return {name: kind for name, kind in _candidate_columns(dataset, spec).items() if kind not in _UNUSABLE}


def default_columns(dataset: Dataset, spec: InferenceSpec) -> list[str]:
    """Return the columns used if none are named: the usable inputs, except mostly empty or many-levelled ones."""
    inputs = {*dataset.kinds, *dataset.pixels}
    return [
        name for name in usable_columns(dataset, spec) if name in inputs and not _reason_to_leave_out(dataset, name)
    ]


def choose_columns(dataset: Dataset, spec: InferenceSpec) -> tuple[dict[str, Kind], list[str]]:
    """Return the model's columns with their kinds, and notices on the others.

    A column named in an interaction or a curve enters by itself too. One with a baseline becomes a category.
    """
    baselines, profiles = _as_spelled_in_table(dataset, list(dict(spec.baselines))), _profiles(dataset)
    in_terms = _as_spelled_in_table(dataset, [*(name for pair in spec.interactions for name in pair), *spec.curves])
    if spec.columns is None:
        wanted = {*default_columns(dataset, spec), *baselines, *in_terms}
        names = [name for name in dataset.table.names if name in wanted]
        reasons = {
            name: _reason_to_leave_out(dataset, name)
            for name in _candidate_columns(dataset, spec)
            if name not in wanted
        }
    else:
        names, reasons = _as_spelled_in_table(dataset, [*spec.columns, *in_terms]), {}
    _check_roles(dataset, spec, names)

    kinds = {name: Kind.CATEGORY if name in baselines else profiles[name].kind for name in names}
    reasons |= {name: _UNUSABLE[kind] for name, kind in kinds.items() if kind in _UNUSABLE}
    chosen = {name: kind for name, kind in kinds.items() if kind not in _UNUSABLE}
    if stray := [name for name in baselines if name not in chosen]:
        raise InputError(f"A baseline was given for {some(stray)}, but the columns in use are {some(chosen, 20)}.")
    if unusable := next((name for name in in_terms if name not in chosen), None):
        raise InputError(f"{quoted(unusable)} is {reasons[unusable]}, so it can't be in an interaction or a curve.")

    notices = []
    if suggested := suggested_design(dataset, spec):
        notices.append(survey_notice(suggested))
    if left := [f"{quoted(name)} ({why})" for name, why in reasons.items() if why and name not in suggested.values()]:
        notices.append(f"Columns left out: {listed(left, 10)}.")
    if dated := [name for name, kind in chosen.items() if kind == Kind.DATE]:
        notices.append(f"Dates are counted in calendar years, as in 2024.5: {some(dated)}.")
    return chosen, notices


def survey_guess(suggested: Mapping[SurveyRole, str]) -> str:
    """Return what some columns seem to be in a survey's design, and why that matters."""
    guesses = listed([f"{SURVEY_NOUNS[role]} {quoted(name)}" for role, name in suggested.items()])
    return (
        f"This looks like a survey, with {guesses}. Such columns are not fitted as predictors. Without the design, "
        "the figures describe only the sample, and the errors may be too small."
    )


def survey_notice(suggested: Mapping[SurveyRole, str]) -> str:
    """Return the text of `survey_guess`, followed by the command-line options that declare that design."""
    options = " ".join(f"--{role} {shlex.quote(name)}" for role, name in suggested.items())
    return f"{survey_guess(suggested)} To use it: {options}"


def read_variables(dataset: Dataset, name: str, kind: Kind) -> list[Variable]:
    """Return a column in all the dataset's rows: as one variable or, if it is a multi-select, one for each choice."""
    rows, declared = dataset.rows, dataset.table[name].declared
    title = declared.label or name
    if kind == Kind.DATE:
        seconds = (rows.dates(name) - np.datetime64("2000-01-01")) / np.timedelta64(1, "s")
        return [Variable(name, 2000 + seconds / YEAR, unit="years", title=title)]
    if kind == Kind.NUMBER:
        return [Variable(name, rows.numbers(name), unit=rows.formats[name].unit_name, title=title)]
    if rows.formats[name].separator:
        choices = rows.choices(name)
        return [
            Variable(name, np.where(choices.blank, np.nan, ticked), (NOT_CHOSEN, choice), title=title, is_choice=True)
            for choice, ticked in zip(choices.levels, choices.ticked.T, strict=True)
        ]
    found = rows.categories(name)
    order = list(range(len(found.levels))) if declared.levels else natural_order(found.levels)
    codes = np.append(np.argsort(order), np.nan)[found.codes]
    return [Variable(name, codes, tuple(found.levels[index] for index in order), title=title)]


def _profiles(dataset: Dataset) -> Mapping[str, Profile]:
    """Each column's profile, with the user's changes of kind and of missing codes."""
    return profile(dataset.table, dataset.spec.kinds, dataset.spec.missing)


def _as_spelled_in_table(dataset: Dataset, names: Sequence[str]) -> list[str]:
    """Names as the table spells them, each once."""
    return list(dict.fromkeys(column_named(dataset.table, name).name for name in names))


def _candidate_columns(dataset: Dataset, spec: InferenceSpec) -> dict[str, Kind]:
    """Every column but the target, the design's and those that the user left out."""
    taken = {dataset.spec.target, *dataset.spec.ignore, *design_columns(dataset, spec).values()}
    return {name: found.kind for name, found in _profiles(dataset).items() if name not in taken}


def _reason_to_leave_out(dataset: Dataset, name: str) -> str | None:
    """Why a column is not used unless it is asked for, if there is a reason."""
    found, rows = _profiles(dataset)[name], len(dataset.table)
    if found.kind in _UNUSABLE:
        return _UNUSABLE[found.kind]
    if name not in dataset.kinds and name not in dataset.pixels:
        return "describes the rows"
    if found.missing > rows / 2:
        return f"empty in {found.missing / rows:.0%} of rows"
    most = min(max(max(rows, dataset.size) / 10, 12), MOST_LEVELS)
    if found.kind == Kind.CATEGORY and found.distinct > most and not found.format.separator:
        return counted(found.distinct, "level")
    return None


def _check_roles(dataset: Dataset, spec: InferenceSpec, predictors: Sequence[str]) -> None:
    """Refuse a column in two roles that exclude each other. A stratum may also be a predictor."""
    target, roles = dataset.spec.target, design_columns(dataset, spec)
    if target in predictors:
        raise InputError(f"{quoted(target)} is the target, so it can't also be one of the columns.")
    for role, name in roles.items():
        if name == target:
            raise InputError(f"{quoted(target)} is the target, so it can't also be the {role} column.")
        if name in predictors and role != "strata":
            raise InputError(f"{quoted(name)} is the {role} column, so it can't also be one of the model's columns.")
