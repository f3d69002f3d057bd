"""How long-running work reports its progress, and how it is stopped."""

from collections.abc import Callable

# Called with the fraction done and a message for the user. It may raise to stop the work.
Progress = Callable[[float, str], None]


def unwatched(fraction: float, message: str) -> None:
    """The default progress callback, which ignores every report."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback for one stage of a job, which maps the stage's 0 to 1 onto the job's `start` to `end`."""
    return lambda fraction, message: progress(start + fraction * (end - start), message)
