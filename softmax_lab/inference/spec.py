"""The choices that a coefficient table depends on, besides its dataset."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InferenceSpec:
    """The model's terms and how its errors are estimated. Counts and sampling weights belong to the dataset."""

    columns: tuple[str, ...] | None = None  # all that suit, unless given
    reference: str | None = None  # the class that the others are compared with
    baselines: tuple[tuple[str, str], ...] = ()  # (column, level)
    interactions: tuple[tuple[str, str], ...] = ()  # pairs of columns, which also enter by themselves
    curves: tuple[str, ...] = ()  # numbers that enter as natural cubic splines
    robust: bool = False
    cluster: str | None = None  # None: the dataset's group column, if it has one. "": no clusters
    strata: str | None = None
    firth: bool = False
    chosen_by_labels: bool = False  # the columns were picked by looking at the target, as a lasso picks them
