"""Every choice that training depends on."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal

from softmax_lab.errors import InputError
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.features.images import find_pixels
from softmax_lab.schema import Kind, column_named, profile, suggest_target
from softmax_lab.schema.survey import SURVEY_NOUNS, survey_columns
from softmax_lab.tables import Table
from softmax_lab.training.counts import find_count_column, is_share

Optimiser = Literal["batch", "mini-batch", "stochastic", "lbfgs", "newton"]


@dataclass(frozen=True)
class DataSpec:
    """Which rows and columns of a table are learned from."""

    target: str
    kinds: tuple[tuple[str, Kind], ...] = ()  # only those that the user changed
    missing: tuple[tuple[str, tuple[str, ...]], ...] = ()  # the "no answer" codes of columns where the user set them
    ignore: tuple[str, ...] = ()
    group: str | None = None  # rows that agree in this column stay on one side of every split
    frequency: str | None = None  # the column that counts each row; None looks for one, and "" says that there is none
    weights: str | None = None  # the column that weighs each row in the fit, the search and the metrics
    drop_duplicates: bool = False
    drop_below: int = 0  # classes with fewer rows than this are left out
    pool_below: int = 0  # classes with fewer rows than this become one class
    balanced: bool = False  # weigh every class the same in the fit


@dataclass(frozen=True)
class SplitSpec:
    """Which rows form the test set and the cross-validation folds."""

    test_share: float = 0.25
    latest: str | None = None  # test on the rows with the latest dates in this column
    test_first: bool = False  # test on the first rows of the table, as the classic four-blob example does
    seed: int = 0  # also seeds a manual fit's random start and its batches

    @property
    def is_random(self) -> bool:
        """Whether the test rows are drawn at random, so that cross-validation can stand in for them."""
        return not (self.latest or self.test_first)


@dataclass(frozen=True)
class AutoFit:
    """Choose the feature set and the penalty by cross-validation, then fit to convergence."""

    optimiser: ClassVar[Literal["automatic"]] = "automatic"

    shape: FeatureSet | Literal["auto"] = "auto"
    l2: float = 1e-3  # used only when `choose_l2` is off
    choose_l2: bool = True
    max_columns: int | None = None  # the model reads at most this many columns, which the lasso chooses
    embeddings: bool = False  # offer sentence embeddings of the text columns to the search
    sentence_encoder: str | None = None  # the hub model or folder that makes them, if not the installation's usual one


@dataclass(frozen=True)
class ManualFit:
    """Run a named optimiser with the given hyperparameters."""

    optimiser: Optimiser = "batch"
    shape: FeatureSet | Literal["auto"] = "auto"  # nothing is searched, so "auto" means "plain"
    l2: float = 1e-3
    rate: float = 0.5
    steps: int = 200
    batch_size: int = 32
    momentum: float = 0.0
    degree: int = 1
    standardise: bool = True
    start: Literal["zero", "random"] = "zero"

    @property
    def descends(self) -> bool:
        """Whether the optimiser is a gradient descent, and so has a learning rate."""
        return self.optimiser in ("batch", "mini-batch", "stochastic")


@dataclass(frozen=True)
class TrainingSpec:
    """Everything that a training run depends on besides the table.

    Links, command options, controls and remedies each set single fields, which they call options and know by name.
    """

    data: DataSpec
    split: SplitSpec = SplitSpec()
    fit: AutoFit | ManualFit = AutoFit()

    @classmethod
    def of(cls, target: str, **options: Any) -> "TrainingSpec":
        """Return the default spec for a target, with the given options changed."""
        return cls(DataSpec(target)).updated(**options)

    @property
    def target(self) -> str:
        """The name of the column to predict."""
        return self.data.target

    @property
    def manual(self) -> ManualFit | None:
        """The manual fit's hyperparameters, or None when training is automatic."""
        return self.fit if isinstance(self.fit, ManualFit) else None

    @property
    def descends(self) -> bool:
        """Whether the model is fitted by gradient descent."""
        return self.manual is not None and self.manual.descends

    @property
    def options(self) -> dict[str, Any]:
        """Every option by name. Those of the kind of fit that is not in use have their defaults."""
        fit = vars(AutoFit()) | vars(ManualFit()) | vars(self.fit) | {"optimiser": self.fit.optimiser}
        return vars(self.data) | vars(self.split) | fit

    def updated(self, **changes: Any) -> "TrainingSpec":
        """Return a copy with the named options changed. `optimiser` decides between an automatic and a manual fit."""
        if unknown := changes.keys() - self.options.keys():
            raise TypeError(f"Unknown training options: {', '.join(sorted(unknown))}")
        options = self.options | changes

        def build(part: type) -> Any:
            return part(**{field.name: options[field.name] for field in fields(part)})

        fit = AutoFit if options["optimiser"] == AutoFit.optimiser else ManualFit
        return TrainingSpec(build(DataSpec), build(SplitSpec), build(fit))


def propose(table: Table, target: str | None = None) -> TrainingSpec:
    """Return the automatic spec, for the given target or the suggested one."""
    name = target or suggest_target(table)
    if name is None:
        raise InputError("No column looks like a set of classes to predict. Choose the target yourself.")
    return TrainingSpec.of(column_named(table, name).name)


def column_kinds(table: Table, spec: DataSpec) -> dict[str, Kind]:
    """Return each column's kind, with the user's changes."""
    return {name: found.kind for name, found in profile(table, spec.kinds, spec.missing).items()}


def frequency_column(table: Table, spec: DataSpec) -> str | None:
    """Return the column that counts the rows: the spec's, or else the one found in a table of counts.

    A column that the user has left out, given a kind or given another role is not taken for one.
    """
    if spec.frequency is not None:
        return column_named(table, spec.frequency).name if spec.frequency else None
    settled = frozenset([*spec.ignore, *dict(spec.kinds), *filter(None, [spec.group, spec.weights])])
    return find_count_column(table, spec.target, settled)


def roles(table: Table, spec: DataSpec) -> dict[str, str]:
    """Return the columns that describe the rows rather than predict the target, each with what it does."""
    found = {
        name: f"Looks like a survey's {SURVEY_NOUNS[role]}"
        for name, role in survey_columns(table).items()
        if name != spec.target and name not in dict(spec.kinds)
    }
    if counter := frequency_column(table, spec):
        shares = [name for name in table.names if is_share(name) and name != spec.target and spec.frequency is None]
        found |= dict.fromkeys(shares, "Restates the counts") | {counter: "Counts the rows"}
    if spec.weights:
        found[spec.weights] = "Weighs the rows"
    if spec.group:
        found[spec.group] = "Names the groups"
    if spec.target in found:
        raise InputError(
            f"“{spec.target}” is the target, so it can't also be the column that {found[spec.target].lower()}."
        )
    return found


def inputs(table: Table, spec: DataSpec) -> tuple[dict[str, Kind], tuple[str, ...]]:
    """Return what the model reads: the ordinary columns with their kinds, and the columns that make up a picture."""
    left_out = {spec.target, *roles(table, spec), *spec.ignore}
    pixels = find_pixels(table, spec.target)
    if left_out.union(dict(spec.kinds)).intersection(pixels):
        pixels = ()
    left_out.update(pixels)
    kinds: dict[str, Kind] = {
        name: kind
        for name, kind in column_kinds(table, spec).items()
        if name not in left_out and kind not in (Kind.IDENTIFIER, Kind.CONSTANT)
    }
    if not kinds and not pixels:
        raise InputError(
            f"No column is left to predict “{spec.target}” from: the others are identifiers, constants or left out."
        )
    return kinds, pixels
