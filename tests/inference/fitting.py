"""What the tests of inference share."""

import numpy as np

from softmax_lab.inference import InferenceSpec, analyse
from softmax_lab.inference.design import build_design
from softmax_lab.inference.models import MleModel
from softmax_lab.schema import Kind
from softmax_lab.tables import Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.specs import DataSpec


def dataset_of(cells, target="y", **data):
    """From a Table, a DataFrame or cells by column name."""
    if not isinstance(cells, Table):
        cells = Table.of("", cells) if isinstance(cells, dict) else Table.from_frame(cells)
    return Dataset.of(cells, DataSpec(target, **data))


def fitted(cells, target="y", *, numbers=(), baselines=None, frequency="", weights=None, **spec):
    """The statistics of these cells. `numbers` are columns to take as numbers whatever they look like."""
    kinds = tuple((name, Kind.NUMBER) for name in numbers)
    dataset = dataset_of(cells, target, kinds=kinds, frequency=frequency, weights=weights)
    return analyse(dataset, InferenceSpec(baselines=tuple((baselines or {}).items()), **spec))


def mle_model(cells, numbers=()):
    """The maximum likelihood fit alone."""
    dataset = dataset_of(cells, kinds=tuple((name, Kind.NUMBER) for name in numbers), frequency="")
    return MleModel.fit(build_design(dataset, InferenceSpec()))


def figures(rows, name):
    """One field of each row's record."""
    return np.array([row.record()[name] for row in rows])


def draw_classes(logits, rng):
    """A class for each row of logits (m, k), named a, b, c …"""
    return np.array(list("abcdef"))[(logits + rng.gumbel(size=logits.shape)).argmax(1)]
