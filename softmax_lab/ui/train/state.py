"""What the Train page remembers."""

from dataclasses import dataclass

from softmax_lab.training.specs import ManualFit, TrainingSpec
from softmax_lab.ui.runtime import TableState, TabState, linked

NUMBERS = range(60_000)  # of a column, a class or a weight, counted from 0


@dataclass
class TrainState(TabState):
    """The picture on view."""

    view: str = linked(("replay", "maps", "surfaces", "loss", "race", "validation"))
    plane: str = linked(("projection", "columns"))
    race: str = linked(("loss", "gap"))
    slice: str = linked(("directions", "weights"))
    race_rate: float = ManualFit.rate
    classic_digits: TrainingSpec | None = None  # the spec that this preset gave an upload


@dataclass
class Axes(TableState):
    """The columns, class and weights that the pictures are drawn over. None leaves the choice to the page."""

    across: int | None = linked(NUMBERS, None)
    up: int | None = linked(NUMBERS, None)
    shown: int | None = linked(NUMBERS, None)
    weight_across: int | None = linked(NUMBERS, None)
    weight_up: int | None = linked(NUMBERS, None)
