"""Parts of a page that can wait until its picture is on the screen.

Streamlit's front end handles every element of a run, changed or not, and paints only when it runs out of them. So a
picture that is followed at once by a column of sliders is seen a frame or two late.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

PAINTING = 0.025  # seconds that the browser has for the picture alone

_waiting: ContextVar[list[Callable[[], None]]] = ContextVar("waiting")


@contextmanager
def page() -> Iterator[None]:
    """Whatever the page puts off is drawn by its end, however it ends."""
    _waiting.set([])
    try:
        yield
    finally:
        catch_up()


def put_off(draw: Callable[[], None]) -> None:
    """For what the browser already shows as it should be."""
    _waiting.get().append(draw)


def let_paint() -> None:
    """The picture has been sent: give it its moment, then draw the rest."""
    if _waiting.get():
        time.sleep(PAINTING)
    catch_up()


def catch_up() -> None:
    """Draw what was put off. Before any long wait, because Streamlit fades what a run has not yet drawn."""
    while waiting := _waiting.get():
        waiting.pop(0)()
