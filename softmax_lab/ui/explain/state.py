"""What the Explain page remembers."""

from dataclasses import dataclass

from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.runtime import TableState, TabState, linked


@dataclass
class ExplainState(TabState):
    """The open section and its controls. None leaves the value to the page."""

    section: int = linked(range(1, 8))
    descent: str = linked(("batch", "stochastic"))
    temperature: float = 1.0
    added: int = 750
    nudge: float = 1e-5
    pin: bool = False
    psi: float = 2.0
    step_size: float | None = None
    path_l2: float | None = None


@dataclass
class Example(TableState):
    """The row, classes, feature and training step that the formulas are worked for."""

    row: int = linked(range(20_001))  # counted from 1; 0 leaves it to the page
    slope_class: int | None = None
    slope_column: int | None = None
    rival: int | None = None
    step: tuple[TrainingSpec, bool, int] | None = None  # a step belongs to its own run, and to early or late sections
