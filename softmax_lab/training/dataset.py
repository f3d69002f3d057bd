"""The labelled rows that a table and a DataSpec stand for. Training, inference, painting and the report start here."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.schema import Kind, TypedRows, as_numbers, labels
from softmax_lab.tables import Table
from softmax_lab.training.repeats import Index, first_identical, first_with_same_message, merge_groups
from softmax_lab.training.specs import DataSpec, frequency_column, inputs
from softmax_lab.wording import on_lines, quoted

__all__ = ["POOLED", "Dataset", "Index"]

POOLED = "(rare classes)"
MOST_CASES = 200_000  # that a table of counts is spelled out to; beyond that, each copy stands for several
LARGEST_WEIGHT = 1e15


@dataclass(frozen=True, eq=False)
class Dataset:
    """Typed columns, labels, weights and groups. Every array has one entry for each of `rows`."""

    spec: DataSpec
    kinds: dict[str, Kind]  # the input columns, apart from a picture's
    pixels: tuple[str, ...]  # the columns that make up a picture
    classes: tuple[str, ...]
    rows: TypedRows
    y: Index  # indices into `classes`
    frequency_column: str | None = None
    frequencies: NDArray[np.float64] | None = None  # how many cases each row stands for; None when one each
    sampling_weights: NDArray[np.float64] | None = None  # as they are in the column `spec.weights`
    notices: tuple[str, ...] = ()
    # The dataset that `take` took these rows from, and their positions there. Groups are found once, in the whole.
    _origin: tuple["Dataset", Index] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, table: Table, spec: DataSpec) -> "Dataset":
        """Return the table's labelled rows, less those that the spec drops. Raises InputError if none can be used."""
        found = labels(table, spec.target)
        kinds, pixels = inputs(table, spec)
        counter = frequency_column(table, spec)
        rows = TypedRows.of(table, np.flatnonzero(found.y >= 0), kinds=spec.kinds, missing=spec.missing)
        frequencies = read_weights(rows, counter, counts=True) if counter else None
        classes, numbers = _merge_rare_classes(found.classes, found.y[rows.index], frequencies, spec)
        dataset = cls(
            spec, kinds, pixels, classes, rows, numbers, counter, frequencies,
            sampling_weights=read_weights(rows, spec.weights, counts=False) if spec.weights else None,
        )  # fmt: skip
        dataset = dataset._select(np.flatnonzero((numbers >= 0) & (frequencies is None or frequencies > 0)))
        if spec.drop_duplicates:
            dataset = dataset._select(np.flatnonzero(~dataset.is_duplicate))
        return replace(dataset, notices=_notices(dataset))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def table(self) -> Table:
        """The whole table, of which `rows.index` gives this dataset's rows."""
        return self.rows.table

    @property
    def text_columns(self) -> list[str]:
        """The names of the inputs that hold free text."""
        return [name for name, kind in self.kinds.items() if kind is Kind.TEXT]

    @property
    def size(self) -> int:
        """The number of cases: the rows, or the sum of their counts."""
        return len(self) if self.frequencies is None else round(self.frequencies.sum())

    @property
    def positions(self) -> Index:
        """Where these rows stand in the dataset that they were taken from."""
        return self._origin[1] if self._origin else np.arange(len(self))

    def take(self, positions: Index) -> "Dataset":
        """Return the rows at these positions, with the groups that they have here."""
        return replace(self._select(positions), _origin=(self, positions))

    def fresh(self) -> "Dataset":
        """Return the same dataset with no column parsed yet, so that what is parsed for it is freed with it."""
        return replace(self.take(np.arange(len(self))), rows=self.rows.fresh())

    def with_pixels_as_numbers(self) -> "Dataset":
        """Return the same rows with each pixel of a picture as a number column of its own."""
        return replace(self, kinds=dict.fromkeys(self.pixels, Kind.NUMBER) | self.kinds, pixels=())

    def cases(self) -> "Dataset":
        """Return the rows repeated by their counts (scaled down past MOST_CASES), without those of zero weight."""
        copies = np.ones(len(self), np.intp)
        if self.frequencies is not None:
            copies = np.ceil(self.frequencies * min(1, MOST_CASES / self.size)).astype(np.intp)
        shares = None if self.frequencies is None else self.frequencies / copies
        if self.sampling_weights is not None:
            copies[self.sampling_weights == 0] = 0
        if self.frequencies is None and copies.all():
            return self
        spread = replace(self, frequencies=None if shares is None or (shares == 1).all() else shares)
        return spread._select(np.repeat(np.arange(len(self)), copies))

    @cached_property
    def case_weights(self) -> NDArray[np.float64] | None:
        """What each row weighs in a metric: its count times its sampling weight, with mean 1. None if all are equal."""
        factors = [factor for factor in (self.frequencies, self.sampling_weights) if factor is not None]
        if not (factors and len(self)):
            return None
        weights = np.prod(factors, axis=0)
        return weights / weights.mean()

    @cached_property
    def weights(self) -> NDArray[np.float64] | None:
        """What each row weighs in a fit, with mean 1. None if all are equal.

        These are the `case_weights`, but that the n copies of a message weigh √n together: enough to be remembered,
        without drowning out what the other messages teach. If the spec asks, all classes then weigh the same.
        """
        weights = self.case_weights
        if self.is_repeated_message.any():
            copies = np.bincount(self._messages)[self._messages]
            weights = (1.0 if weights is None else weights) / np.sqrt(copies)
        if self.spec.balanced:
            weights = (1.0 if weights is None else weights) / np.bincount(self.y, weights)[self.y]
        return None if weights is None else weights / weights.mean()

    @property
    def class_totals(self) -> NDArray[np.float64]:
        """The sum of `case_weights` in each class, (classes,)."""
        return np.bincount(self.y, self.case_weights, len(self.classes)).astype(np.float64)

    @cached_property
    def groups(self) -> Index:
        """A number that rows share when they must stay on one side of every split.

        Those are identical rows, rows with the same message, and rows that agree in the spec's group column.
        """
        if self._origin:
            whole, positions = self._origin
            return whole.groups[positions]
        groups = self._first_identical
        if self.is_repeated_message.any():
            groups = merge_groups(groups, self._messages)
        if not self.spec.group:
            return groups
        named = self.rows.categories(self.spec.group).codes
        merged = merge_groups(groups, named)
        # Copies that turn up in most groups would chain them all into one, which could not be split.
        chained = np.bincount(merged).max() > max(len(self) / 2, np.bincount(named + 1).max())
        return merge_groups(np.arange(len(self)), named) if chained else merged

    @cached_property
    def is_duplicate(self) -> NDArray[np.bool_]:
        """Which rows repeat an earlier row's inputs and label, beyond what chance explains. Counted rows never do."""
        if self._origin:
            whole, positions = self._origin
            return whole.is_duplicate[positions]
        return _repeats_earlier(self._first_identical * len(self.classes) + self.y) & (self.frequency_column is None)

    @cached_property
    def is_repeated_message(self) -> NDArray[np.bool_]:
        """Which rows repeat the text of an earlier row. Scores count each message once, so they leave these out."""
        return _repeats_earlier(self._messages) if self.text_columns else np.zeros(len(self), bool)

    @property
    def duplicates(self) -> int:
        """The number of rows that `is_duplicate` marks."""
        return int(self.is_duplicate.sum())

    def without_repeated_messages(self) -> "Dataset":
        """Return the rows that a score counts: the first with each message."""
        repeated = self.is_repeated_message
        return self.take(np.flatnonzero(~repeated)) if repeated.any() else self

    @cached_property
    def _first_identical(self) -> Index:
        """For each row, the position of the first row with the same inputs."""
        return first_identical(self.rows, self.kinds | dict.fromkeys(self.pixels, Kind.NUMBER))

    @cached_property
    def _messages(self) -> Index:
        """A number that rows with the same message share."""
        if self._origin:
            whole, positions = self._origin
            return whole._messages[positions]
        return first_with_same_message(self.rows, self.kinds, self.y)

    def _select(self, positions: Index) -> "Dataset":
        """The rows at these positions, as a whole dataset whose groups are yet to be found."""
        return replace(
            self,
            rows=self.rows.take(positions),
            y=self.y[positions],
            frequencies=None if self.frequencies is None else self.frequencies[positions],
            sampling_weights=None if self.sampling_weights is None else self.sampling_weights[positions],
            _origin=None,
        )


def _repeats_earlier(keys: Index) -> NDArray[np.bool_]:
    """Return which rows have the same key as an earlier row, (rows,)."""
    repeats = np.ones(len(keys), bool)
    repeats[np.unique(keys, return_index=True)[1]] = False
    return repeats


def read_weights(rows: TypedRows, name: str, *, counts: bool) -> NDArray[np.float64]:
    """Return a column as counts or as sampling weights, (rows,). Raises InputError naming the lines that hold none."""
    column = rows.column(name)
    values = as_numbers(column).values[rows.index]  # as typed: 999 is a count, and no code for a missing answer
    faults = {"is missing or not a number": np.isnan(values), "is negative": values < 0}
    faults["is too large"] = values > LARGEST_WEIGHT
    if counts:
        faults["is not a whole number"] = values != np.round(values)
    role = "counts the rows" if counts else "holds the rows' weights"
    for fault, found in faults.items():
        if found.any():
            lines = on_lines(rows.table.lines[rows.index[found]])
            raise InputError(f"{quoted(column.name)} {role}, but it {fault} on {lines}.")
    if not values.any():
        raise InputError(f"{quoted(column.name)} {role}, but it is zero in every labelled row.")
    return values


def _merge_rare_classes(
    classes: tuple[str, ...], y: NDArray[np.integer], frequencies: NDArray[np.float64] | None, spec: DataSpec
) -> tuple[tuple[str, ...], Index]:
    """The classes that are left after dropping and pooling rare ones, and each row's class, or -1 if it is dropped."""
    counts = np.bincount(y, frequencies, len(classes))
    kept = counts >= max(spec.drop_below, 1)
    own = kept & (counts >= spec.pool_below)
    pooled = kept & ~own
    left = (*compress(classes, own), *([POOLED] if pooled.any() else []))
    if np.count_nonzero(counts) < 2:
        raise InputError(f"Only one class of {quoted(spec.target)} has a count above zero.")
    if len(left) < 2:
        raise InputError("Leaving out or pooling the rare classes would leave fewer than two classes.")
    return left, np.select([own, pooled], [np.cumsum(own) - 1, own.sum()], -1)[y]


def _notices(dataset: Dataset) -> tuple[str, ...]:
    """Return a notice if the frequency column was detected automatically, or else an empty tuple."""
    if dataset.frequency_column is None or dataset.spec.frequency:
        return ()
    return (
        f"{quoted(dataset.frequency_column)} counts the rows, so these {len(dataset):,} rows stand for "
        f"{dataset.size:,}. If it is a measurement, say so on its card or with --no-frequency.",
    )
