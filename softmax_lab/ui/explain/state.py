"""The Explain page's settings, all of which the address carries, and its ways to keep results between runs."""

from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from softmax_lab.progress import Progress
from softmax_lab.ui.links import GENERATOR_CHOICES, OPTION_CHOICES
from softmax_lab.ui.runtime import TableState, bind, computed, current, derived, linked, tab

T = TypeVar("T")

SECTION_NUMBERS = range(1, 10)
DIGIT_SECTION = 8
RATES = OPTION_CHOICES["rate"]
TEMPERATURES = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 20.0)
ADDED = range(-1000, 1001, 50)
EPSILONS = tuple(float(f"1e{power}") for power in range(-14, 1))
LINES = range(100)
SHIFTS = tuple(quarter / 4 for quarter in range(-20, 21))
DECAYS = (*OPTION_CHOICES["l2"][1:], 30.0, 100.0)


@dataclass
class ExplainState(TableState):
    """What the page shows. None stands for a default that the page works out from the run."""

    section: int = linked(SECTION_NUMBERS)
    panel: int = linked(range(1, 6))  # the one that a presentation shows
    deeper: bool = linked((False, True))
    row: int = linked(range(GENERATOR_CHOICES["rows"][-1] + 1))  # counted from 1; 0 is a close call
    features: int = linked(range(1, 1000))  # the page of them
    temperature: float = linked(TEMPERATURES, 1.0)
    added: int = linked(ADDED, 750)
    epsilon: float = linked(EPSILONS, 1e-5)
    descent: str = linked(("batch", "stochastic"))
    line: int = linked(LINES)
    psi: float = linked(SHIFTS, 2.0)
    pin: bool = linked((False, True))
    rival: int | None = linked(range(1000), None)
    library: str = linked(("NumPy", "scikit-learn", "PyTorch"))

    # These stand in for settings of the run itself, so they last only as long as the run that they were chosen on.
    step: int | None = linked(range(OPTION_CHOICES["steps"][-1] + 1), None)
    alpha: float | None = linked(RATES, None)
    decay: float | None = linked(DECAYS, None)
    chosen_on: Hashable = None  # that run, or None while a link's settings wait for theirs


def settings() -> ExplainState:
    """Return the page's settings for this tab and table."""
    return current(ExplainState)


def change(**values: Any) -> None:
    """Set some of the page's settings."""
    vars(settings()).update(values)


def control(name: str, default: Any = None, among: Container[Any] | None = None, key: str = "") -> dict[str, Any]:
    """Return keyword arguments that tie a widget to one of the page's settings."""
    return bind(ExplainState, name, default=default, among=among, key=key)


def forget_other_runs() -> None:
    """Reset the chosen step, α and λ to their defaults if they were chosen on a different run."""
    if settings().chosen_on not in (None, _run_key()):
        change(step=None, alpha=None, decay=None)
    change(chosen_on=_run_key())


def remembered(slot: str, inputs: Hashable, work: Callable[[], T]) -> T:
    """Return the result of a quick computation, cached in `slot` for the tab's run and these `inputs`."""
    return computed(f"explain.{slot}", (_run_key(), inputs), lambda _: work(), "Working it out")


def shared(slot: str, work: Callable[[Progress], T], label: str) -> T:
    """Return the result of slow work that depends on the run alone. Visitors to a public table share it."""
    return derived(f"explain.{slot}", None, work, label)


def _run_key() -> Hashable:
    """Return what identifies the tab's run: its table's digest and its spec."""
    source = tab().source
    return source.table.digest, source.spec
