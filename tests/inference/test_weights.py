"""The predictive model's weights as pictures."""

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.models.weights import as_pictures
from softmax_lab.schema import as_numbers
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec


@pytest.mark.parametrize("shape", ["plain", "strokes"])
def test_ink_in_the_middle_counts_for_a_one_and_against_a_zero(shape):
    digits = examples.load("digits")
    table = digits.take(np.flatnonzero(as_numbers(digits["label"]).values < 2)[::5])
    zero, one = as_pictures(train(table, TrainingSpec.of("label", shape=shape, choose_l2=False)).model)
    assert one[11:17, 13:15].mean() > 0 > zero[11:17, 13:15].mean()
    assert zero[11:17, 19:22].mean() > 0
