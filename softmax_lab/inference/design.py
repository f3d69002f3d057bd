"""From a dataset and a spec to the design matrix: complete rows, variables, terms and the study's design."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from softmax_core import MAX_HESSIAN_SIDE
from softmax_lab.errors import InputError
from softmax_lab.inference.columns import choose_columns, design_columns, read_variables
from softmax_lab.inference.complete_rows import complete_rows
from softmax_lab.inference.spec import InferenceSpec
from softmax_lab.inference.study import StudyDesign, study_design
from softmax_lab.inference.terms import Term, Variable, spline_knots
from softmax_lab.schema import BLANK, column_named, match
from softmax_lab.tables import Column
from softmax_lab.training.dataset import Dataset
from softmax_lab.wording import counted, on_lines, quoted, some

MOST_WORK = 1e11  # rows × the Hessian's side², a few seconds of arithmetic
MOST_CELLS = 5e7  # in the design matrix
LARGEST_NUMBER = 1e100  # products and squares of larger ones would overflow
FURTHEST_OUTLIER = 1e13  # times a column's typical size; a float can't hold the other rows beside anything further
FIND_COLUMNS = (
    "Choose fewer columns. To find the few that matter, use `softmax-lab train --max-columns N`, or limit the columns "
    "on the Train page. P-values for columns chosen that way are too small, unless they come from other rows."
)

Factor = tuple[Variable, int]  # a variable, and the index of one of its main-effect terms


@dataclass(frozen=True, eq=False)
class Design:
    """Everything that a fit needs. Its arrays have one entry for each complete row."""

    target: str
    title: str  # the file's label for the target, or else its name
    classes: tuple[str, ...]
    y: np.ndarray  # indices into `classes`
    variables: tuple[Variable, ...]
    interactions: tuple[tuple[str, str], ...]
    study: StudyDesign
    left_out: int = 0
    notices: tuple[str, ...] = ()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the model's columns."""
        return tuple(dict.fromkeys(variable.name for variable in self.variables))

    @cached_property
    def factors(self) -> dict[Term, tuple[Factor, ...]]:
        """Map each term but the intercept to its factors: one for a main effect, and two for an interaction."""
        main_effects = [(variable, order) for variable in self.variables for order in range(variable.width)]
        terms: dict[Term, tuple[Factor, ...]] = {v.terms[order]: ((v, order),) for v, order in main_effects}
        for pair in self.interactions:
            for (a, i), (b, j) in product(
                *([factor for factor in main_effects if factor[0].name == name] for name in pair)
            ):
                terms[replace(a.terms[i], partner=b.terms[j])] = (a, i), (b, j)
        return terms

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every term but the intercept."""
        return tuple(self.factors)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The names of the columns, then of the interactions."""
        return tuple(dict.fromkeys(term.source for term in self.terms))

    @cached_property
    def class_sizes(self) -> np.ndarray:
        """The number of cases in each class, (k,)."""
        return np.bincount(self.y, self.study.frequencies).round().astype(np.int64)

    def term_values(
        self, terms: Sequence[Term], changed: Mapping[Variable, np.ndarray] | None = None
    ) -> Iterator[np.ndarray]:
        """Yield each term's values (rows,), in original units. `changed` gives some variables other values."""
        bases: dict[Variable, list[np.ndarray]] = {}
        for term in terms:
            for variable, _ in self.factors[term]:
                if variable not in bases:
                    bases[variable] = variable.basis((changed or {}).get(variable, variable.values))
            first, *second = (bases[variable][order] for variable, order in self.factors[term])
            yield first * second[0] if second else first

    def matrix(self, terms: Sequence[Term]) -> np.ndarray:
        """Return the design matrix of these terms (rows, terms), in original units and with no column of ones."""
        return np.array(list(self.term_values(terms)), float).T

    def only(self, column: str) -> "Design":
        """Return the design of a model of one column alone, on the same rows."""
        return replace(self, variables=tuple(v for v in self.variables if v.name == column), interactions=())


def build_design(dataset: Dataset, spec: InferenceSpec) -> Design:
    """Return the design of the spec's model on the dataset's complete rows. Raises InputError if there is none."""
    chosen, notices = choose_columns(dataset, spec)
    # A column takes one term at least, so a table of pixels or genes is refused before any of it is gathered.
    _check_size(len(chosen), len(dataset), dataset.size, len(dataset.classes))
    variables = [variable for name, kind in chosen.items() for variable in read_variables(dataset, name, kind)]
    roles = design_columns(dataset, spec)
    missing = {variable.name: ~np.isfinite(variable.values) for variable in variables}
    missing |= {roles[r]: dataset.rows.categories(roles[r]).codes == BLANK for r in ("cluster", "strata") if r in roles}
    used, left_out, row_notices = complete_rows(dataset, missing)

    outcome = Variable(dataset.spec.target, dataset.y, dataset.classes).take(used)
    if len(outcome.levels) < 2:
        raise InputError(
            " ".join([*row_notices, "That leaves fewer than two classes. Leave out the emptiest columns."])
        )
    notices += [*dataset.notices, *row_notices]
    if lost := [name for name in dataset.classes if name not in outcome.levels]:
        notices.append(f"No complete row is of class {some(lost)}, so the table says nothing about it.")
    study = study_design(dataset, used, roles.get("cluster"), roles.get("strata"), spec.robust)

    variables = [variable.take(used) for variable in variables]
    variables = [variable for variable in variables if _varies(variable, dataset, used)]
    varied = {variable.name for variable in variables}
    if constant := [name for name in chosen if name not in varied]:
        notices.append(f"Left out, being constant in the rows used: {some(constant)}.")
    if not variables:
        raise InputError(" ".join(["There is no column of numbers, categories or dates to estimate from.", *notices]))

    baselines = {column_named(dataset.table, name).name: level for name, level in spec.baselines}
    curves = {column_named(dataset.table, name).name for name in spec.curves}
    variables = [_with_baseline(v, baselines.get(v.name), outcome.values, study) if v.levels else v for v in variables]
    variables = [_with_knots(v, study) if v.name in curves else v for v in variables]
    interactions = tuple(pair for pair in _interaction_pairs(dataset, spec) if varied.issuperset(pair))

    widths = dict.fromkeys(varied, 0)
    for variable in variables:
        widths[variable.name] += variable.width
    terms = sum(widths.values()) + sum(widths[a] * widths[b] for a, b in interactions)
    cases = len(used) if study.frequencies is None else round(study.frequencies.sum())
    _check_size(terms, len(used), cases, len(outcome.levels))
    notices += study.notices
    return Design(
        target=outcome.name,
        title=dataset.table[outcome.name].declared.label or outcome.name,
        classes=outcome.levels,
        y=outcome.values,
        variables=tuple(variables),
        interactions=interactions,
        study=study,
        left_out=left_out,
        notices=tuple(notices),
    )


def find_level(name: str, levels: Sequence[str], noun: str, column: str) -> int:
    """Return the index in `levels` of a class or level that someone typed. `noun` and `column` word the error."""
    if name in levels:
        return levels.index(name)
    if (index := int(match(Column.of("", [name]), levels)[0])) < 0:
        raise InputError(
            f"{quoted(column)} has no {noun} {quoted(name)} in the rows used. Choose from {some(levels, 30)}."
        )
    return index


def _varies(variable: Variable, dataset: Dataset, used: np.ndarray) -> bool:
    """Whether a variable has two values or more. Raises InputError for a cell too large to compute with."""
    if variable.levels:
        return len(variable.levels) > 1
    low, high = variable.values.min(), variable.values.max()
    largest = max(-low, high)
    if largest > FURTHEST_OUTLIER:
        sizes = np.abs(variable.values)
        distinct = np.unique(sizes[sizes > 0])
        extreme = sizes > min(FURTHEST_OUTLIER * float(distinct[(len(distinct) - 1) // 2]), LARGEST_NUMBER)
        if extreme.any():
            lines = np.unique(dataset.table.lines[dataset.rows.index[used[extreme]]])
            raise InputError(
                f"{quoted(variable.name)} holds {variable.values[extreme][0]:g} ({on_lines(lines)}), which is too "
                "large to estimate with. Correct it, give it as a missing code, or leave the column out."
            )
    return bool(low < high)


def _with_baseline(variable: Variable, given: str | None, y: np.ndarray, study: StudyDesign) -> Variable:
    """Return the variable with its baseline set: the level `given`, or else the commonest with the most classes.

    If a class never occurs at the baseline, none of that class's coefficients for this variable is estimable.
    """
    if variable.is_choice:
        return variable
    if given is not None:
        return replace(variable, baseline=find_level(given, variable.levels, "level", variable.name))
    counts = variable.by_class(y, study.frequencies)
    return replace(variable, baseline=int(np.lexsort((-counts.sum(1), (counts == 0).sum(1)))[0]))


def _with_knots(variable: Variable, study: StudyDesign) -> Variable:
    """The variable as a spline. Raises InputError if it is a category or has too few values."""
    name = quoted(variable.name)
    if variable.levels:
        raise InputError(f"{name} is a category, and only a number or a date can enter as a curve.")
    if not (knots := spline_knots(variable.values, study.frequencies)):
        raise InputError(f"{name} has fewer than four different values, too few for a curve. Make it a category.")
    return replace(variable, knots=knots)


def _interaction_pairs(dataset: Dataset, spec: InferenceSpec) -> list[tuple[str, str]]:
    """The spec's pairs as the table spells their names, each once whichever way round it is given."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for given in spec.interactions:
        a, b = (column_named(dataset.table, name).name for name in given)
        if a == b:
            raise InputError(f"An interaction takes two different columns. To let {quoted(a)} bend, make it a curve.")
        pairs.setdefault(frozenset([a, b]), (a, b))
    return list(pairs.values())


def _check_size(terms: int, rows: int, cases: int, classes: int) -> None:
    """Raise InputError if the model has as many terms as cases, or if its Hessian or matrix would be too large."""
    room = int(min(min(MAX_HESSIAN_SIDE, (MOST_WORK / rows) ** 0.5) / classes, MOST_CELLS / rows, cases)) - 1
    if terms > room:
        raise InputError(
            f"This model is too large for standard errors. With {counted(cases, 'row')} and {classes} classes there "
            f"is room for {counted(max(room, 0), 'term')}, and these columns make {terms:,} or more. {FIND_COLUMNS}"
        )
