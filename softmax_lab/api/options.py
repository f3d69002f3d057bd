"""The options of `train`, as the command and the Python function both take them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from softmax_lab import limits
from softmax_lab.api.tables import as_names, as_table
from softmax_lab.errors import InputError
from softmax_lab.evaluation import DecisionSpec, read_costs
from softmax_lab.evaluation.costs import open_costs
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.schema import Kind, column_named
from softmax_lab.tables import Table
from softmax_lab.training.specs import AutoFit, DataSpec, SplitSpec, TrainingSpec, propose

if TYPE_CHECKING:
    import pandas as pd

SHAPES = ("auto", *get_args(FeatureSet))
LARGEST_L2 = 1e6


@dataclass(frozen=True)
class TrainOptions:
    """Each field is the option of `softmax-lab train` with that name. A value out of range raises InputError."""

    target: str | None = None
    ignore: Iterable[str] | str = ()
    kind: Mapping[str, str] = field(default_factory=dict)
    frequency: str | Literal[False] | None = None  # None looks for a column of counts, and False says there is none
    weights: str | None = None
    drop_duplicates: bool = False
    drop_below: int = 0
    pool_below: int = 0
    shape: FeatureSet | Literal["auto"] = "auto"
    l2: float | Literal["auto"] | None = "auto"
    balanced: bool = False
    max_columns: int | None = None
    embeddings: bool = False
    sentence_encoder: str | os.PathLike[str] | None = None
    costs: "pd.DataFrame | str | os.PathLike[str] | None" = None
    target_accuracy: float | None = None
    test_share: float = SplitSpec.test_share
    group: str | None = None
    latest: str | None = None
    seed: int = SplitSpec.seed

    def __post_init__(self) -> None:
        for name in ("drop_below", "pool_below", "seed"):
            _require(name, _is_within(getattr(self, name), Integral, 0, 2**31), "a whole number, 0 or more")
        limit = self.max_columns
        _require("max_columns", limit is None or _is_within(limit, Integral, 1, 2**31), "a whole number, 1 or more")
        target = self.target_accuracy
        _require("target_accuracy", target is None or _is_within(target, Real, 0.5, 1 - 1e-9), "from 0.5 to under 1")
        if self.balanced and self.costs is not None:
            raise InputError("Costs need the true probabilities, which --balanced distorts. Use the costs alone.")
        _require("test_share", _is_within(self.test_share, Real, 0.01, 0.9), "from 0.01 to 0.9")
        _require("l2", self.l2 in ("auto", None) or _is_within(self.l2, Real, 0, LARGEST_L2), "auto, or from 0 to 1e6")
        _require("shape", self.shape in SHAPES, f"one of {', '.join(SHAPES)}")
        known = all(kind in list(Kind) for kind in self.kind.values())
        _require("kind", known, f"a column and its kind, which is one of {', '.join(Kind)}")

    def spec(self, table: Table) -> TrainingSpec:
        """Return the whole training spec that these options ask for."""
        return TrainingSpec(self.data_spec(table), self.split_spec(table), self.fit_spec())

    def data_spec(self, table: Table) -> DataSpec:
        """Return which rows and columns to learn from, with each column named as the table spells it."""
        return DataSpec(
            propose(table, _optional_column(table, self.target)).target,
            kinds=tuple((_column(table, name), Kind(kind)) for name, kind in self.kind.items()),
            ignore=tuple(dict.fromkeys(_column(table, name) for name in as_names(self.ignore))),
            group=_optional_column(table, self.group),
            frequency="" if self.frequency is False else _optional_column(table, self.frequency),
            weights=_optional_column(table, self.weights),
            drop_duplicates=bool(self.drop_duplicates),
            drop_below=int(self.drop_below),
            pool_below=int(self.pool_below),
            balanced=bool(self.balanced),
        )

    def split_spec(self, table: Table) -> SplitSpec:
        """Return which rows to test and validate on."""
        return SplitSpec(float(self.test_share), _optional_column(table, self.latest), seed=int(self.seed))

    def fit_spec(self) -> AutoFit:
        """Return the feature sets, penalties and column limit that the model search may choose from."""
        l2 = None if self.l2 is None or self.l2 == "auto" else float(self.l2)
        return AutoFit(
            self.shape,
            l2=AutoFit.l2 if l2 is None else l2,
            choose_l2=l2 is None,
            max_columns=None if self.max_columns is None else int(self.max_columns),
            embeddings=bool(self.embeddings or self.sentence_encoder),
            sentence_encoder=None if self.sentence_encoder is None else os.fspath(self.sentence_encoder),
        )

    def decision_spec(self, classes: Sequence[str]) -> DecisionSpec:
        """Return the decision rule's cost matrix, in the order of `classes`, and its target accuracy."""
        costs = None if self.costs is None else read_costs(_costs_table(self.costs), classes)
        return DecisionSpec(costs, None if self.target_accuracy is None else float(self.target_accuracy))


def _costs_table(costs: "pd.DataFrame | str | os.PathLike[str]") -> Table:
    """Read a cost matrix from a file or a DataFrame.

    A DataFrame names the true classes in its first column or, if it is square, in its index.
    """
    if isinstance(costs, str | os.PathLike):
        with Path(costs).open("rb") as file:
            return open_costs(file.read(limits.FILE_BYTES + 1), Path(costs).name)
    table = as_table(costs)
    return as_table(costs.reset_index()) if len(table) == len(table.columns) else table


def _column(table: Table, name: object) -> str:
    """Return a column's name as the table spells it. Raises InputError if there is no such column."""
    return column_named(table, str(name)).name


def _optional_column(table: Table, name: object) -> str | None:
    """Return the column's name as the table spells it, or None if `name` is None."""
    return None if name is None else _column(table, name)


def _is_within(value: float | str | None, kind: type, low: float, high: float) -> bool:
    """Whether the value is a number of that type from `low` to `high`."""
    return isinstance(value, kind) and low <= float(value or 0) <= high


def _require(name: str, holds: bool, wanted: str) -> None:
    """Raise InputError, saying what the option must be, unless the condition holds."""
    if not holds:
        raise InputError(f"The option {name} (--{name.replace('_', '-')}) must be {wanted}.")
