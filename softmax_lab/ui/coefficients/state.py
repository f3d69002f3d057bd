"""What a tab remembers of the Coefficients page, for each table and target."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from softmax_lab.ui.runtime import TableState

ODDS_RATIOS, PROBABILITIES = PICTURES = ("Odds ratios", "Adjusted probabilities")


@dataclass
class CoefficientsState(TableState):
    """The visitor's choices. Counts and sampling weights are not here, since training shares them."""

    columns: Sequence[str] | None = None  # None until the box is edited. While it is empty, the suggested ones are used
    chosen_by_labels: bool = False
    reference: str | None = None
    baselines: dict[str, str | None] = field(default_factory=dict)
    interactions: Sequence[tuple[str, str]] = ()
    curves: Sequence[str] = ()
    cluster: str | None = None  # None follows training's group column, and "" says that there is none
    strata: str | None = None
    robust: bool = False
    firth: bool = False

    picture: str = ODDS_RATIOS
    outcome: str | None = None  # the one class in the picture
    explained: str | None = None  # the odds ratio that is put into words
    every_term: bool = False
    along: str | None = None  # the column of the adjusted probabilities
    split_by: str | None = None  # None follows the column's interaction, and "" says not to split
    weights_class: str | None = None
