"""Typed state for pages. A page declares a dataclass in its folder's state.py, and gets it from `current`."""

import copy
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, Self

_FIRST_OPTION: Any = object()


@dataclass
class State:
    """Values that outlast a run of the page. Every field has a default. Derive from one of the three kinds below."""

    declared: ClassVar[list[type["State"]]] = []

    def __init_subclass__(cls) -> None:
        State.declared.append(cls)

    @property
    def is_blank(self) -> bool:
        """Whether the state is untouched: every field still holds its default object, or an empty container."""
        return all(
            not getattr(self, each.name) if each.default is MISSING else getattr(self, each.name) is each.default
            for each in fields(self)
        )

    def copy(self) -> Self:
        """Return a copy for another tab. Dicts, lists and sets are copied, and what they hold is shared."""
        twin = copy.copy(self)
        vars(twin).update({name: v.copy() for name, v in vars(self).items() if isinstance(v, dict | list | set)})
        return twin


class TabState(State):
    """State of one browser tab, whichever table it shows: the open panel, say."""


class TableState(State):
    """State of one tab for one table and target, such as a chosen row or class. Other tables have their own."""


class BrowserState(State):
    """State that all of a browser's tabs share: drawings and opened models."""


def linked(options: Sequence[Any], default: Any = _FIRST_OPTION) -> Any:
    """Declare a field of a TabState or TableState that the address carries, under the field's name.

    `options` are its possible values: strings, or numbers in rising order. So no visitor's text can reach an address.
    The default is the first of them unless one is given. Use None for a default that the page works out.
    """
    return field(default=options[0] if default is _FIRST_OPTION else default, metadata={"options": options})


def linked_options(kind: type[State]) -> dict[str, Sequence[Any]]:
    """Return the possible values of each linked field of a state class, by the field's name."""
    return {each.name: each.metadata["options"] for each in fields(kind) if "options" in each.metadata}
