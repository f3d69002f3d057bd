"""What a run's held-out predictions say: figures, sentences, listings, and checks with their remedies."""

from softmax_lab.models.evaluation.checks import check, in_force
from softmax_lab.models.evaluation.results import Evaluation, Review, evaluate
from softmax_lab.models.learning.findings import Check, Remedy

__all__ = ["Check", "Evaluation", "Remedy", "Review", "check", "evaluate", "in_force"]
