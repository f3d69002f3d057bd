"""What the Draw page remembers."""

from dataclasses import dataclass
from typing import Any

from softmax_lab.drawing.paths import Points
from softmax_lab.drawing.teaching import Lesson
from softmax_lab.examples import FIRST_EXAMPLE
from softmax_lab.ui.runtime import BrowserState, TabState, linked


@dataclass
class Drawings(BrowserState):
    """The visitor's drawings, each as its undo list with the present state last."""

    sketch: tuple[Any, ...] = ()
    painting: tuple[Any, ...] = ()
    lessons: tuple[Lesson, ...] = ()
    painted_key: str = ""  # of the table that was made of the painting
    painted_from: object = None  # the painting and degree that it was made of


@dataclass
class DrawState(TabState):
    """The open half of the page, and its tools."""

    drawing: str = linked(("A digit", "Points"))
    own_digits: bool = False
    photo_refusal: str = ""  # why the last photo was not read, until the next stroke or photo
    tool: str = "paint"
    label: int = 0
    brush: int = 7  # its radius, in hundredths of the plane's height
    degree: int = 0  # 0 is automatic
    probe: Points | None = None
    table_before: str = FIRST_EXAMPLE  # the key of the table to go back to when the painting is cleared
