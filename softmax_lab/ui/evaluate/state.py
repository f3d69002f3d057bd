"""What the Evaluate page remembers."""

from dataclasses import dataclass, field

from softmax_lab.models.decision import CostMatrix
from softmax_lab.ui.runtime import TableState, TabState


@dataclass
class EvaluateState(TabState):
    """The open view, and the open part of Decisions."""

    evaluate_view: str = "Confusion matrix"
    decision: str = "costs"


@dataclass
class ChosenClasses(TableState):
    """Classes by name, since a remedy may renumber them."""

    cell: tuple[str, ...] = ()  # of the confusion matrix: actual and predicted
    curves: tuple[str, ...] = ()


@dataclass
class DecisionState(TableState):
    """What the visitor asks of the decision rule. The Predict page uses it too, and can set the threshold."""

    classes: tuple[str, ...] = ()  # those that the costs were given for
    costs: CostMatrix | None = None
    target_accuracy: float | None = None
    review_below: float = 0.0


@dataclass
class AuditState(TableState):
    """The verdicts on suspects, by table digest and then by row: the new label, or None for a rejected suggestion."""

    verdicts: dict[str, dict[int, str | None]] = field(default_factory=dict)
