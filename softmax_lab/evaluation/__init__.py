"""How good a trained model is: its metrics, the checks on it, its decision rule and the audit of its labels."""

from softmax_lab.evaluation.checks import SET_COSTS, check, in_force, outstanding
from softmax_lab.evaluation.costs import read_costs
from softmax_lab.evaluation.decisions import DecisionSpec, decide
from softmax_lab.evaluation.findings import Check, Remedy
from softmax_lab.evaluation.results import Evaluation, evaluate

__all__ = [
    "SET_COSTS",
    "Check",
    "DecisionSpec",
    "Evaluation",
    "Remedy",
    "check",
    "decide",
    "evaluate",
    "in_force",
    "outstanding",
    "read_costs",
]
