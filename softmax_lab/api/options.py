"""The options of `train`, as the command and the Python function both take them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal, get_args

from softmax_lab.api.tables import as_names
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.schema import Kind, column_named
from softmax_lab.tables import Table
from softmax_lab.training.specs import AutoFit, DataSpec, SplitSpec, TrainingSpec, propose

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
    test_share: float = SplitSpec.test_share
    group: str | None = None
    latest: str | None = None
    seed: int = SplitSpec.seed

    def __post_init__(self) -> None:
        for name in ("drop_below", "pool_below", "seed"):
            _require(name, _is_within(getattr(self, name), Integral, 0, 2**31), "a whole number, 0 or more")
        _require("test_share", _is_within(self.test_share, Real, 0.01, 0.9), "from 0.01 to 0.9")
        _require("l2", self.l2 in ("auto", None) or _is_within(self.l2, Real, 0, LARGEST_L2), "auto, or from 0 to 1e6")
        _require("shape", self.shape in SHAPES, f"one of {', '.join(SHAPES)}")
        known = all(kind in list(Kind) for kind in self.kind.values())
        _require("kind", known, f"a column and its kind, which is one of {', '.join(Kind)}")

    def spec(self, table: Table) -> TrainingSpec:
        """Return the spec that these options ask for, with each column named as the table spells it."""

        def named(name: object) -> str:
            return column_named(table, str(name)).name

        def optional(name: object) -> str | None:
            return None if name is None else named(name)

        data = DataSpec(
            propose(table, optional(self.target)).target,
            kinds=tuple((named(name), Kind(kind)) for name, kind in self.kind.items()),
            ignore=tuple(dict.fromkeys(map(named, as_names(self.ignore)))),
            group=optional(self.group),
            frequency="" if self.frequency is False else optional(self.frequency),
            weights=optional(self.weights),
            drop_duplicates=bool(self.drop_duplicates),
            drop_below=int(self.drop_below),
            pool_below=int(self.pool_below),
            balanced=bool(self.balanced),
        )
        l2 = None if self.l2 is None or self.l2 == "auto" else float(self.l2)
        fit = AutoFit(self.shape, l2=AutoFit.l2 if l2 is None else l2, choose_l2=l2 is None)
        return TrainingSpec(data, SplitSpec(float(self.test_share), optional(self.latest), seed=int(self.seed)), fit)


def _is_within(value: float | str | None, kind: type, low: float, high: float) -> bool:
    return isinstance(value, kind) and low <= float(value or 0) <= high


def _require(name: str, holds: bool, wanted: str) -> None:
    if not holds:
        raise InputError(f"The option {name} (--{name.replace('_', '-')}) must be {wanted}.")
