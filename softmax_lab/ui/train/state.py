"""What the Train page has on view."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from softmax_lab.training.specs import ManualFit
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import TableState, TabState, linked

AUTOMATIC_VIEWS = ("validation", "columns")  # those of automatic.py
PLACES = range(1_000_000)  # of a column in the table, a class in the model, or a weight in the flattened Θ


@dataclass
class TrainState(TabState):
    """The open view and its options. "maps" and "surfaces" are the view of the probabilities, flat and in 3-D."""

    view: str = linked(("replay", "maps", "surfaces", "loss", "race", *AUTOMATIC_VIEWS))
    slice: str = linked(("directions", "weights"))
    race: str = linked(("loss", "gap"))
    lasso: str = linked(("counts", "paths", "stability"))
    race_rate: float = linked(OPTION_CHOICES["rate"], ManualFit.rate)  # used when the run itself is no descent
    mending: Hashable = None  # the table's digest and the spec of a run whose remedy has just been asked for


@dataclass
class TrainAxes(TableState):
    """What the pictures of this table are drawn over. With None, the page chooses."""

    plane: str | None = linked(("projection", "columns"), None)
    across: int | None = linked(PLACES, None)
    up: int | None = linked(PLACES, None)
    shown: int = linked(range(-1, len(PLACES)))  # a class, or -1 for all
    weight_across: int | None = linked(PLACES, None)
    weight_up: int | None = linked(PLACES, None)


@dataclass
class LossMemory(TabState):
    """The loss curves of the latest run and of the one before it. A curve is (2, steps): step numbers and losses."""

    problem: Hashable = None
    settings: Hashable = None
    latest: np.ndarray | None = None
    previous: np.ndarray | None = None

    def remember(self, problem: Hashable, settings: Hashable, curve: np.ndarray) -> np.ndarray | None:
        """Take in a run's curve, and return the curve of the run before it on the same problem, if there was one."""
        if problem != self.problem:
            self.previous = None
        elif settings != self.settings:
            self.previous = self.latest
        self.problem, self.settings, self.latest = problem, settings, curve
        return self.previous

    def forget(self) -> None:
        """Forget the stored curves' problem, so that the next run is drawn without a previous curve."""
        self.problem = None
