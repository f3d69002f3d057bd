"""What a run's held-out predictions say: figures, sentences, listings, and checks with their remedies."""

from softmax_lab.evaluation.checks import check, in_force
from softmax_lab.evaluation.diagnostics import Check, Remedy
from softmax_lab.evaluation.results import Evaluation, Review, evaluate

__all__ = ["Check", "Evaluation", "Remedy", "Review", "check", "evaluate", "in_force"]
