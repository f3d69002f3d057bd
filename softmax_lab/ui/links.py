"""Lesson links: the settings of an example or of generated data, in the URL. Never a visitor's own data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from softmax_core.synthetic import GENERATORS
from softmax_lab.examples import EXAMPLES
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.schema import Kind
from softmax_lab.training.specs import AutoFit, ManualFit, Optimiser, TrainingSpec
from softmax_lab.ui.sources import Generator, Source, example, generated


def _decades(low: int, high: int) -> tuple[float, ...]:
    """Return 1, 2, 3 and 5 times each power of ten from 10**low, ending at 10**high."""
    return (*(float(f"{digit}e{power}") for power in range(low, high) for digit in (1, 2, 3, 5)), 10.0**high)


# The values that each control offers. A link's value snaps to the nearest of them.
# An option that is listed in OPTION_CHOICES belongs to the tab and goes in its address. Others belong to the table.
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


def to_link(source: Source) -> dict[str, str]:
    """Return the query that opens a public source, with only what differs from its defaults. Columns go by number."""
    made_from, spec, names = source.made_from, source.spec, source.table.names
    if isinstance(made_from, Generator):
        query, usual = {"data": made_from.name}, generated(made_from).spec
        query |= {
            f"data_{key}": value
            for key, value in _changed_parameters(vars(made_from), vars(Generator()), GENERATOR_CHOICES).items()
        }
    elif isinstance(made_from, str) and source.public:
        query, usual = {"data": made_from}, example(made_from).spec
    else:
        return {}
    query |= changed_options(spec, usual)
    for key in ("target", "group", "latest"):
        if spec.options[key] != usual.options[key] and spec.options[key] in names:
            query[key] = str(names.index(spec.options[key]))
    query["ignore"] = "-".join(str(names.index(name)) for name in spec.data.ignore)
    query["kinds"] = "-".join(f"{names.index(name)}.{kind}" for name, kind in spec.data.kinds)
    return {key: value for key, value in query.items() if value}


def from_link(query: Mapping[str, str]) -> Source | None:
    """Return the public source that a query names, if any. Whatever can't be understood in it is passed over."""
    name = query.get("data", "")
    if name in GENERATORS:
        settings = {key.removeprefix("data_"): value for key, value in query.items() if key.startswith("data_")}
        source = generated(Generator(name, **parse_values(settings, GENERATOR_CHOICES)))
    elif name in EXAMPLES:
        source = example(name)
    else:
        return None
    columns = {str(number): name for number, name in enumerate(source.table.names)}
    changes = parse_values(query, OPTION_CHOICES)
    changes |= {key: columns[query[key]] for key in ("target", "group", "latest") if query.get(key) in columns}
    changes["ignore"] = tuple(dict.fromkeys(columns[n] for n in query.get("ignore", "").split("-") if n in columns))
    kinds = (pair.partition(".") for pair in query.get("kinds", "").split("-"))
    changes["kinds"] = tuple(
        {columns[n]: Kind(kind) for n, _, kind in kinds if n in columns and kind in list(Kind)}.items()
    )
    return replace(source, spec=source.spec.updated(**changes))


def options_in_force(spec: TrainingSpec) -> dict[str, Any]:
    """Return a spec's options by name, without those that only the other kind of fit has."""
    unused = (vars(AutoFit()) | vars(ManualFit())).keys() - vars(spec.fit).keys() - {"optimiser"}
    return {name: value for name, value in spec.options.items() if name not in unused}


def changed_options(spec: TrainingSpec, usual: TrainingSpec) -> dict[str, str]:
    """Return the link parameters for the options in force that differ from the usual spec's."""
    return _changed_parameters(options_in_force(spec), usual.options, OPTION_CHOICES)


def format_value(value: str | float) -> str:
    """Return a value as a link spells it."""
    return value if isinstance(value, str) else f"{value:g}"


def parse_values(query: Mapping[str, str], choices: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """Return the value of each parameter that has `choices`: the nearest number, or the very string."""
    values = {key: _nearest_option(query[key], options) for key, options in choices.items() if key in query}
    return {key: value for key, value in values.items() if value is not None}


def _changed_parameters(
    settings: Mapping[str, Any], usual: Mapping[str, Any], choices: Mapping[str, Sequence[Any]]
) -> dict[str, str]:
    """Return, as link parameters, those of the settings named in `choices` that differ from `usual`."""
    return {key: format_value(settings[key]) for key in choices if key in settings and settings[key] != usual[key]}


def _nearest_option(text: str, options: Sequence[Any]) -> Any:
    """Return the option that `text` names: the equal string or the nearest number. None if there is none."""
    if isinstance(options[0], str):
        return text if text in options else None
    try:
        wanted = min(max(float(text), options[0]), options[-1])
    except ValueError:
        return None
    return None if math.isnan(wanted) else min(options, key=lambda option: abs(option - wanted))
