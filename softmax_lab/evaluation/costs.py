"""What each kind of mistake costs: reading a table of costs, and adding them up over labelled rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.evaluation.metrics import ClassificationMetrics
from softmax_lab.io import read
from softmax_lab.models.decision import LARGEST_COST, CostMatrix
from softmax_lab.schema import as_numbers, match
from softmax_lab.tables import Column, Dialect, Table
from softmax_lab.tables.arrays import Floats
from softmax_lab.wording import quoted, some

LAYOUT = "The first column names the actual class, and each other header a predicted class."


@dataclass(frozen=True)
class MeanCosts:
    """The cost of 1,000 rows under three ways of predicting."""

    model: float  # the class of least expected cost
    argmax: float  # the likeliest class
    constant: float  # the same class for every row
    constant_class: str  # the one that is cheapest, given the classes' shares

    def record(self) -> dict[str, float | str]:
        """Return the costs in types that JSON has."""
        return asdict(self)


def mean_costs(result: ClassificationMetrics, costs: Floats, class_shares: Floats) -> MeanCosts:
    """Return what the rows' predictions cost. `costs` is (actual, predicted), and `class_shares` is (classes,)."""

    def per_thousand(predicted: np.ndarray | int) -> float:
        return 1000 * float(np.average(costs[result.y, predicted], weights=result.weights))

    constant = int((class_shares @ costs).argmin())
    argmax = result.probabilities.argmax(axis=1)
    return MeanCosts(
        per_thousand(result.predicted), per_thousand(argmax), per_thousand(constant), result.classes[constant]
    )


def miss_costs(missed: int, false_alarms: float) -> CostMatrix:
    """Return the costs of two classes, where missing class `missed` costs as much as so many false alarms."""
    return ((0, false_alarms), (1, 0)) if missed == 0 else ((0, 1), (false_alarms, 0))


def costs_table(classes: Sequence[str], costs: CostMatrix | None = None) -> Table:
    """Return the costs as a table that `read_costs` reads. Without any, each mistake costs 1."""
    matrix = 1 - np.eye(len(classes)) if costs is None else np.array(costs, dtype=float)
    corner = next(name for name in ("actual", "actual class", "actual \\ predicted") if name not in classes)
    return Table.of("costs", {corner: list(classes), **dict(zip(classes, matrix.T, strict=True))})


def open_costs(data: bytes, name: str) -> Table:
    """Read a file of costs. It always has a header, even of numbers, and every row counts, even one called "Total"."""
    guessed = read(data, name)
    header = (guessed.dialect and guessed.dialect.header) or int(guessed.lines[0])
    return read(data, name, Dialect(header=header, keep=tuple(range(header + 1, header + 1 + limits.CLASSES))))


def read_costs(table: Table, classes: Sequence[str]) -> CostMatrix:
    """Return the costs in a square table, with rows and columns in the order of `classes`.

    Raises InputError, naming the cell, if a class is unknown, repeated or absent, or a cost is missing or negative.
    """
    if len(table.columns) < 3:
        raise InputError(f"The costs need a row and a column for each class. {LAYOUT}")
    first, *others = table.columns
    rows = _class_positions(first, classes, "row", [f"on line {line}" for line in table.lines])
    headers = Column.of("", [column.name for column in others])
    columns = _class_positions(headers, classes, "column", [f"in column {n + 2}" for n in range(len(others))])
    if table.problems:
        row, problem = next(iter(table.problems.items()))
        raise InputError(f"The costs on line {table.lines[row]} can't be read. {problem}")
    values = np.column_stack([as_numbers(others[place]).values[rows] for place in columns])
    for actual, predicted in np.argwhere(~((values >= 0) & (values <= LARGEST_COST)))[:1]:
        row, value = rows[actual], values[actual, predicted]
        typed = others[columns[predicted]].cells([row])[0].strip()
        if not typed:
            fault = "is missing. Give every cell a cost, and 0 where nothing is lost"
        elif np.isnan(value):
            fault = f"is {quoted(typed)}, which is not a number"
        else:
            fault = f"is {typed}, but costs must be from 0 to {LARGEST_COST:g}"
        cell = f"The cost of predicting {quoted(classes[predicted])} for an actual {quoted(classes[actual])}"
        raise InputError(f"{cell} (line {table.lines[row]}) {fault}.")
    if (values == values[:, :1]).all():
        raise InputError("These costs are the same whatever is predicted, so they can't decide anything.")
    return tuple(map(tuple, values.tolist()))


def _class_positions(names: Column, classes: Sequence[str], side: str, where: Sequence[str]) -> list[int]:
    """Return the position of each class among `names`, which must name each class once."""
    positions: dict[int, int] = {}
    for position, (found, name) in enumerate(zip(match(names, classes).tolist(), names.cells(), strict=True)):
        if found < 0:
            raise InputError(
                f"The costs name {quoted(name)} {where[position]}, which is not one of the classes: {some(classes)}. "
                + LAYOUT
            )
        if positions.setdefault(found, position) != position:
            raise InputError(f"The costs have a second {side} for {quoted(classes[found])}, {where[position]}.")
    if absent := [name for number, name in enumerate(classes) if number not in positions]:
        raise InputError(f"The costs have no {side} for {some(absent)}. {LAYOUT}")
    return [positions[number] for number in range(len(classes))]
