"""Columns that are a square, a cube or the logarithm of another column, or a product of two.

Such a column can't be held fixed while the others change, so marginal effects move it with them. It may be centred,
rescaled or rounded, as in (age − 40)² / 100.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from softmax_lab.inference.coordinates import Coordinates
from softmax_lab.inference.design import Design
from softmax_lab.inference.terms import Variable

ROUNDING = 0.01  # the share of a derived column's non-linear part that its formula may leave unexplained
SAMPLE = 2000  # rows on which candidates are screened
FEWEST_ROWS = 12
FEWEST_VALUES = 5  # with fewer, any function of a number is as good as a polynomial


@dataclass(frozen=True)
class _Operand:
    """A number, centred and scaled, or one level's indicator."""

    variable: Variable
    order: int  # which of the variable's own terms
    centre: float
    scale: float

    def values(self, changed: Mapping[Variable, np.ndarray]) -> np.ndarray:
        """Return the operand's values (rows,) in original units, using `changed` if that holds its variable."""
        values = changed.get(self.variable, self.variable.values)
        return self.variable.basis(values)[self.order] if self.variable.levels else values

    def scaled(self, changed: Mapping[Variable, np.ndarray]) -> np.ndarray:
        """Return `values`, centred and scaled."""
        return (self.values(changed) - self.centre) / self.scale


# From the operands and any changed values: the parts that a derived column is a weighted sum of, the non-linear last.
_Formula = Callable[[Sequence[_Operand], Mapping[Variable, np.ndarray]], list[np.ndarray]]


@dataclass(frozen=True, eq=False)
class DerivedColumn:
    """A numeric variable that is a function of one or two others: a square, cube, logarithm or product."""

    variable: Variable
    operands: tuple[_Operand, ...]
    formula: _Formula
    weights: np.ndarray  # of the formula's parts

    @property
    def parents(self) -> tuple[Variable, ...]:
        """The variables that this column is computed from."""
        return tuple(dict.fromkeys(operand.variable for operand in self.operands))

    def values(self, changed: Mapping[Variable, np.ndarray]) -> np.ndarray:
        """Return this column's values (rows,) when its parents take the values in `changed`."""
        shifts = np.subtract(self.formula(self.operands, changed), self.formula(self.operands, {}))
        return np.asarray(self.variable.values + self.weights @ shifts)


def find_derived_columns(design: Design, coordinates: Coordinates) -> tuple[DerivedColumn, ...]:
    """Return the design's derived columns, each after any that it follows from."""
    operands = [
        _Operand(*design.factors[term][0], centre, scale)
        for term, centre, scale in zip(coordinates.terms, coordinates.centres, coordinates.scales, strict=True)
        if term.partner is None and not term.spline
    ]
    is_number = np.array([not operand.variable.levels for operand in operands])
    if is_number.sum() < 2 or len(design.y) < FEWEST_ROWS:
        return ()
    rows = np.random.default_rng(0).permutation(len(design.y))[: max(SAMPLE, 4 * len(operands))]
    sample = {variable: variable.values[rows] for variable in design.variables}
    X = np.array([operand.scaled(sample) for operand in operands]).T

    found: dict[Variable, DerivedColumn] = {}
    order: list[Variable] = []
    for formula, inputs in _screen_formulas(operands, is_number, X, sample):
        parents = {operand.variable for operand in inputs}
        unexplained = _unexplained_shares(formula(inputs, sample), X)
        for index in np.flatnonzero(is_number & (unexplained < 2 * ROUNDING)):
            child = operands[index]
            if child.variable in found or child.variable in parents:
                continue
            parts = formula(inputs, {})
            if _unexplained_shares(parts, child.scaled({})[:, None])[0] > ROUNDING:
                continue
            weights = np.linalg.lstsq(_with_ones(parts), child.scaled({}))[0][1:] * child.scale
            extended = found | {child.variable: DerivedColumn(child.variable, inputs, formula, weights)}
            try:
                order = list(TopologicalSorter({v: c.parents for v, c in extended.items()}).static_order())
            except CycleError:  # each of two columns follows from the other, and the first finding stands
                continue
            found = extended
    return tuple(found[variable] for variable in order if variable in found)


def with_derived(
    derived: Sequence[DerivedColumn], changed: Mapping[Variable, np.ndarray]
) -> dict[Variable, np.ndarray]:
    """Return `changed`, with new values for every derived column that follows from a variable in it."""
    moved = dict(changed)
    for column in derived:
        if any(parent in moved for parent in column.parents):
            moved[column.variable] = column.values(moved)
    return moved


def _product_parts(operands: Sequence[_Operand], changed: Mapping[Variable, np.ndarray]) -> list[np.ndarray]:
    """The parts of a product of two operands, or of a square: a, b and ab."""
    a, b = (operand.scaled(changed) for operand in operands)
    return [a, b, a * b]


def _cube_parts(operands: Sequence[_Operand], changed: Mapping[Variable, np.ndarray]) -> list[np.ndarray]:
    """The parts of a cube: x and x³."""
    (operand,) = operands
    return [operand.scaled(changed), (operand.values(changed) / operand.scale) ** 3]


def _logarithm_parts(operands: Sequence[_Operand], changed: Mapping[Variable, np.ndarray]) -> list[np.ndarray]:
    """The parts of a logarithm: x and log x, or log(x + 1) if x reaches zero."""
    (operand,) = operands
    shift = 0 if operand.variable.values.min() > 0 else 1
    return [operand.scaled(changed), np.log(operand.values(changed) + shift)]


def _screen_formulas(
    operands: list[_Operand], is_number: np.ndarray, X: np.ndarray, sample: Mapping[Variable, np.ndarray]
) -> Iterator[tuple[_Formula, tuple[_Operand, ...]]]:
    """The formulas whose non-linear part is nearly a combination of the columns of X (rows, operands).

    Random probes orthogonal to X are orthogonal to any such part, so a few matrix products screen every pair.
    """
    probes = np.random.default_rng(0).normal(size=(len(X), 8))
    basis = np.linalg.qr(_with_ones(list(X.T))).Q
    probes -= basis @ (basis.T @ probes)
    threshold = 8 * (5 * ROUNDING) ** 2  # on the sum of eight squared products, over the part's squared length
    is_varied = is_number & ((np.diff(np.sort(X, axis=0), axis=0) > 0).sum(0) >= FEWEST_VALUES - 1)

    hits = sum(np.square(X.T * probe @ X) for probe in probes.T) < threshold * (np.square(X).T @ np.square(X))
    for a in np.flatnonzero(np.diag(hits) & is_varied):
        yield _product_parts, (operands[a], operands[a])
    for a, b in np.argwhere(np.triu(hits, 1)):
        if operands[a].variable is not operands[b].variable:
            yield _product_parts, (operands[a], operands[b])
    for operand in (operands[place] for place in np.flatnonzero(is_varied)):
        for formula in (_cube_parts, _logarithm_parts) if operand.variable.values.min() >= 0 else (_cube_parts,):
            part = formula([operand], sample)[-1]
            if np.square(part @ probes).sum() < threshold * len(part) * part.var():
                yield formula, (operand,)


def _unexplained_shares(parts: list[np.ndarray], columns: np.ndarray) -> np.ndarray:
    """Return, for each of `columns` (rows, c), its residual on all the parts over that on the linear parts alone.

    Residuals are summed absolute least-squares errors. A column that the linear parts already explain gets 1.
    """
    whole, linear = (
        np.abs(columns - A @ np.linalg.lstsq(A, columns)[0]).sum(0) for A in (_with_ones(parts), _with_ones(parts[:-1]))
    )
    is_linear = linear <= 1e-9 * np.abs(columns).sum(0)
    return np.asarray(np.divide(whole, linear, out=np.ones_like(whole), where=~is_linear))


def _with_ones(parts: list[np.ndarray]) -> np.ndarray:
    """The parts as the columns of a matrix (rows, parts + 1), after a column of ones."""
    return np.array([np.ones(len(parts[0])), *parts]).T
