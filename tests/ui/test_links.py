from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from softmax_lab.schema import Kind
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.links import GENERATOR_CHOICES, OPTION_CHOICES, from_link, to_link
from softmax_lab.ui.sources import File, Generator, Source, example, generated

recipes = st.fixed_dictionaries({key: st.sampled_from(options) for key, options in OPTION_CHOICES.items()})
wild = st.one_of(st.text(max_size=6), st.floats().map(str), st.integers().map(str))
keys = [*OPTION_CHOICES, *(f"data_{key}" for key in GENERATOR_CHOICES), "target", "ignore", "kinds", "group"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(recipes)
def test_a_link_opens_the_same_data_and_recipe(changes):
    source = generated(Generator("rings", 200, 3, 0.7, 5))
    source = replace(source, spec=source.spec.updated(**changes))
    opened = from_link(to_link(source))
    assert (opened.table.digest, opened.spec) == (source.table.digest, source.spec)


def test_a_link_carries_an_examples_columns():
    source = example("penguins")
    names = source.table.names
    spec = source.spec.updated(target=names[1], ignore=names[2:4], kinds=((names[4], Kind.CATEGORY),))
    assert from_link(to_link(replace(source, spec=spec))).spec == spec


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.sampled_from(keys), wild))
def test_any_value_in_a_link_ends_within_the_controls_range(query):
    source = from_link({"data": "moons", **query})
    assert all(source.spec.options[key] in options for key, options in OPTION_CHOICES.items())
    assert all(getattr(source.made_from, key) in options for key, options in GENERATOR_CHOICES.items())
    assert source.spec.target in source.table.names


def test_a_link_holds_nothing_of_an_upload():
    table = Table.of("salaries.csv", {"pay": [1, 2], "grade": ["a", "b"]})
    assert to_link(Source("upload", table, TrainingSpec.of("grade", ignore=("pay",)), File("salaries.csv", b""))) == {}
    assert from_link({"data": "../salaries"}) is None
