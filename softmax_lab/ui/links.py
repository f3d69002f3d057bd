"""Lesson links: the settings of an example or of generated data, in the URL. Never a visitor's own data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from softmax_core.synthetic import GENERATORS
from softmax_lab.examples import EXAMPLES
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.schema import Kind
from softmax_lab.training.specs import Optimiser
from softmax_lab.ui.sources import Generator, Source, example, generated
from softmax_lab.ui.workspace import workspace


def _decades(low: int, high: int) -> tuple[float, ...]:
    return (*(float(f"{digit}e{power}") for power in range(low, high) for digit in (1, 2, 3, 5)), 10.0**high)


# The values that each control offers. A link's value snaps to the nearest of them.
GENERATOR_CHOICES: dict[str, Sequence[Any]] = {
    "rows": (30, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000, 20_000),
    "classes": range(2, 27),
    "noise": tuple(tenth / 10 for tenth in range(41)),
    "seed": range(1000),
}
OPTION_CHOICES: dict[str, Sequence[Any]] = {
    "optimiser": ("automatic", *get_args(Optimiser)),
    "rate": _decades(-7, 2),
    "steps": (1, 2, 3, 5, *(int(steps) for steps in _decades(1, 5))),
    "l2": (0.0, *_decades(-8, 1)),
    "batch_size": tuple(2**power for power in range(1, 11)),
    "momentum": (0.0, 0.5, 0.8, 0.9, 0.95, 0.99),
    "test_share": (0.1, 0.15, 0.2, 0.25, 0.3, 1 / 3, 0.4, 0.5),
    "degree": range(1, 11),
    "start": ("zero", "random"),
    "shape": ("auto", *get_args(FeatureSet)),
    "seed": range(1000),
    **dict.fromkeys(("drop_below", "pool_below"), range(101)),
    **dict.fromkeys(("standardise", "choose_l2", "balanced", "test_first", "drop_duplicates"), (False, True)),
}
# What a page has on view: values kept with `ui.controls.kept`, the first of each being its default.
VIEWS: dict[str, Sequence[Any]] = {
    "section": range(1, 8),
    "row": range(GENERATOR_CHOICES["rows"][-1] + 1),  # of the lesson, counted from 1
    "drawing": ("A digit", "Points"),
    "descent": ("batch", "stochastic"),
    "view": ("replay", "maps", "surfaces", "loss", "race", "validation"),
    "plane": ("projection", "columns"),
    "race": ("loss", "gap"),
    "predict_view": ("file", "row", "columns"),
    "slice": ("directions", "weights"),
    # Two columns, a class and two weights, by number.
    **dict.fromkeys(("across", "up", "shown", "weight_across", "weight_up"), range(-1, 50_000)),
}


def to_link(source: Source) -> dict[str, str]:
    """The query that opens this source again, with only what differs from its defaults. Columns go by number."""
    made_from, spec, names = source.made_from, source.spec, source.table.names
    if isinstance(made_from, Generator):
        query, usual = {"data": made_from.name}, generated(made_from).spec
        query |= {
            f"data_{key}": value
            for key, value in _changed(vars(made_from), vars(Generator()), GENERATOR_CHOICES).items()
        }
    elif isinstance(made_from, str) and source.public:
        query, usual = {"data": made_from}, example(made_from).spec
    else:
        return {}
    query |= _changed(spec.options, usual.options, OPTION_CHOICES)
    for key in ("target", "group", "latest"):
        if spec.options[key] != usual.options[key] and spec.options[key] in names:
            query[key] = str(names.index(spec.options[key]))
    query["ignore"] = "-".join(str(names.index(name)) for name in spec.data.ignore)
    query["kinds"] = "-".join(f"{names.index(name)}.{kind}" for name, kind in spec.data.kinds)
    return {key: value for key, value in query.items() if value}


def from_link(query: Mapping[str, str]) -> Source | None:
    """The source that a query names, if it names one. Whatever can't be understood in it is passed over."""
    name = query.get("data", "")
    if name in GENERATORS:
        settings = {key.removeprefix("data_"): value for key, value in query.items() if key.startswith("data_")}
        source = generated(Generator(name, **_snapped(settings, GENERATOR_CHOICES)))
    elif name in EXAMPLES:
        source = example(name)
    else:
        return None
    columns = {str(number): name for number, name in enumerate(source.table.names)}
    changes = _snapped(query, OPTION_CHOICES)
    changes |= {key: columns[query[key]] for key in ("target", "group", "latest") if query.get(key) in columns}
    changes["ignore"] = tuple(dict.fromkeys(columns[n] for n in query.get("ignore", "").split("-") if n in columns))
    kinds = (pair.partition(".") for pair in query.get("kinds", "").split("-"))
    changes["kinds"] = tuple(
        {columns[n]: Kind(kind) for n, _, kind in kinds if n in columns and kind in list(Kind)}.items()
    )
    return replace(source, spec=source.spec.updated(**changes))


def follow(query: Mapping[str, str]) -> None:
    """Open what a link names."""
    if source := from_link(query):
        workspace().open(source)
        workspace().kept.update({key: options[0] for key, options in VIEWS.items()} | _snapped(query, VIEWS))


def publish() -> None:
    """Make the address bar a link to what is shown."""
    query, kept = to_link(workspace().source), workspace().kept
    if query:
        query |= {key: str(kept[key]) for key, options in VIEWS.items() if kept.get(key, options[0]) in options[1:]}
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)


def _changed(
    settings: Mapping[str, Any], usual: Mapping[str, Any], choices: Mapping[str, Sequence[Any]]
) -> dict[str, str]:
    values = {key: settings[key] for key in choices if settings[key] != usual[key]}
    return {key: value if isinstance(value, str) else f"{value:g}" for key, value in values.items()}


def _snapped(query: Mapping[str, str], choices: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    values = {key: _nearest(query[key], options) for key, options in choices.items() if key in query}
    return {key: value for key, value in values.items() if value is not None}


def _nearest(text: str, options: Sequence[Any]) -> Any:
    if isinstance(options[0], str):
        return text if text in options else None
    try:
        wanted = min(max(float(text), options[0]), options[-1])
    except ValueError:
        return None
    return None if math.isnan(wanted) else min(options, key=lambda option: abs(option - wanted))
