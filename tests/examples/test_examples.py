from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from softmax_lab.examples import EXAMPLES, load
from softmax_lab.examples.generate_messages import generate
from softmax_lab.schema import Kind, as_numbers, profile


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("iris", [50] * 3),
        ("wine", [48, 59, 71]),
        ("penguins", [68, 124, 152]),
        ("bills", [68, 123, 151]),
        ("digits", [500] * 10),
    ],
)
def test_classes_have_their_published_sizes_and_the_file_is_credited(name, sizes):
    example = EXAMPLES[name]
    assert sorted(Counter(load(name)[example.target].cells()).values()) == sizes
    credits = (example.path.parent / "CREDITS.md").read_text(encoding="utf-8").splitlines()
    assert any(example.path.name in line and example.licence in line for line in credits)


@pytest.mark.parametrize(("name", "peer"), [("iris", load_iris), ("wine", load_wine)])
def test_numbers_equal_scikit_learns(name, peer):
    numbers = [as_numbers(column).values for column in load(name).columns[:-1]]
    np.testing.assert_allclose(np.transpose(numbers), peer().data, rtol=1e-6)


def test_the_messages_are_what_their_script_makes_and_are_read_as_text():
    table = load("messages")
    assert list(zip(table["message"].cells(), table["queue"].cells(), strict=True)) == generate()
    assert profile(table)["message"].kind is Kind.TEXT
