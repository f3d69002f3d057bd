"""What the Evaluate page remembers."""

from dataclasses import dataclass

from softmax_lab.ui.runtime import TableState, TabState


@dataclass
class EvaluateState(TabState):
    """The open view, and the review threshold, which the Predict page uses and sets too."""

    evaluate_view: str = "Confusion matrix"
    review_below: float = 0.0


@dataclass
class ChosenClasses(TableState):
    """Classes by name, since a remedy may renumber them."""

    cell: tuple[str, ...] = ()  # of the confusion matrix: actual and predicted
    curves: tuple[str, ...] = ()
