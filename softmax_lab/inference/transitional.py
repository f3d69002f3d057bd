"""TRANSITIONAL: `analyse` on a table and a target, until its callers pass a Dataset."""

from typing import Any

from softmax_lab.inference import analysis
from softmax_lab.inference.results import Statistics
from softmax_lab.inference.spec import InferenceSpec
from softmax_lab.tables import Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.specs import DataSpec


def analyse(data: Any, *given: Any) -> Statistics:
    if not isinstance(data, Table):
        return analysis.analyse(data, *given)
    spec = InferenceSpec(tuple(given[1]) if len(given) > 1 else None)
    return analysis.analyse(Dataset.of(data, DataSpec(given[0])), spec)
