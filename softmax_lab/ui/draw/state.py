"""The Draw page's state. Drawings belong to the browser, and the choice of tools to the tab."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from softmax_lab.drawing.corrections import Correction
from softmax_lab.drawing.handwriting import neat_three
from softmax_lab.drawing.ink import render
from softmax_lab.drawing.painting import Painting
from softmax_lab.drawing.paths import Stroke
from softmax_lab.drawing.photo import PhotographedDigit
from softmax_lab.examples import FIRST_EXAMPLE
from softmax_lab.features.strokes import Pictures
from softmax_lab.ui.runtime import BrowserState, TabState, current, linked

T = TypeVar("T")
UNDO_STEPS = 50


@dataclass(frozen=True, eq=False)
class Sketch:
    """What is on the digit pad: strokes, or the digit that was found in a photo."""

    strokes: tuple[Stroke, ...] = ()
    photo: PhotographedDigit | None = None
    is_example: bool = False  # which the visitor's first stroke replaces

    @property
    def is_blank(self) -> bool:
        """Whether there is nothing to read."""
        return not self.strokes and self.photo is None

    @cached_property
    def picture(self) -> Pictures:
        """The digit as the readers get it. A blank sketch has none."""
        return render(self.strokes) if self.photo is None else self.photo.picture


FIRST_SKETCH = Sketch(tuple(neat_three()), is_example=True)


@dataclass
class UndoStack(Generic[T]):
    """The latest states of a drawing, oldest first."""

    states: tuple[T, ...]

    @property
    def now(self) -> T:
        """The present state."""
        return self.states[-1]

    def push(self, state: T) -> None:
        """Make `state` the present one."""
        if state is not self.now:
            self.states = (*self.states[-UNDO_STEPS:], state)

    def undo(self) -> None:
        """Go back one state, unless this is the oldest."""
        self.states = self.states[:-1] or self.states


@dataclass
class Drawings(BrowserState):
    """The two pads' contents, and what the visitor has taught the digit readers."""

    sketch: UndoStack[Sketch] = field(default_factory=lambda: UndoStack((FIRST_SKETCH,)))
    corrections: tuple[Correction, ...] = ()
    painting: UndoStack[Painting] = field(default_factory=lambda: UndoStack((Painting(),)))
    painted_table: str = ""  # the key of the table that the painting has become
    table_made_from: tuple[Painting, int] | None = None  # the painting and the degree of that table


@dataclass
class DrawState(TabState):
    """Which pad is open, and its tools."""

    drawing: str = linked(("A digit", "Points"))
    own_model: bool = False
    tool: str = "paint"
    label: int = 0
    brush: int = 7  # its radius, in hundredths of the plane's height
    degree: int = 0  # 0 is automatic
    probe: Stroke | None = None
    table_before: str = FIRST_EXAMPLE  # the key of the table that the painting took the place of


def drawings() -> Drawings:
    """Return this browser's drawings."""
    return current(Drawings)
