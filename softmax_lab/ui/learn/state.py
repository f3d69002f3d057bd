"""Where a tab is in the course, and the two modes that a teacher's link can set."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from softmax_lab.teaching.course import LESSONS
from softmax_lab.ui.runtime import TabState, current, follow, linked


@dataclass
class Modes(TabState):
    """Modes that hold on every page."""

    present: bool = linked((False, True))  # one large picture, large text, and arrow keys
    homework: bool = linked((False, True))  # no diagnoses, remedies or answers


@dataclass
class CourseState(TabState):
    """The student's way through the course. Lessons go by their slugs."""

    lesson: str = linked(("", *LESSONS))  # the one that the tab's table and settings belong to
    reached: str = next(iter(LESSONS))  # where the course goes on, once another link has been followed
    predictions: dict[str, int] = field(default_factory=dict)
    revealed: set[str] = field(default_factory=set)


def presenting() -> bool:
    """Return whether the tab is in presentation mode."""
    return current(Modes).present


def is_homework() -> bool:
    """Return whether the tab's link hides the diagnoses and the answers."""
    return current(Modes).homework


def follow_keeping_modes(query: Mapping[str, str]) -> None:
    """Make the tab show what a link names, and stay in presentation mode or homework mode."""
    follow({name: str(int(on)) for name, on in vars(current(Modes)).items()} | dict(query))
