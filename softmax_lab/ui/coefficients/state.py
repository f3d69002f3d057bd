"""What the Coefficients page remembers."""

from dataclasses import dataclass, field

from softmax_lab.ui.runtime import TableState


@dataclass
class CoefficientsState(TableState):
    """The visitor's choices for one table and target. None leaves a choice to the page."""

    columns: list[str] | None = None
    reference: str | None = None
    baselines: dict[str, str | None] = field(default_factory=dict)  # by column
    plotted_class: str | None = None
    every_term: bool = False
    explained: str | None = None  # the coefficient that is put into words
    weights_class: str | None = None
