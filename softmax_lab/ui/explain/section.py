"""What a section of the Explain page is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from softmax_lab.reporting.formula_picture import PictureContent
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.explain.state import settings
from softmax_lab.ui.learn.state import presenting

T = TypeVar("T")
Panel = Callable[[WorkedExample], None]  # shows one idea: its formula, a few words and the visitor's numbers


def plain_regions(example: WorkedExample) -> PictureContent:
    """Return the picture of the example's own weights."""
    return PictureContent(example.theta)


@dataclass(frozen=True)
class FormulaSection:
    """A section that works through formulas with one row's numbers, beside a picture of the model."""

    title: str
    headline: Callable[[WorkedExample], tuple[str, str]]  # the point in a sentence, and the visitor's figure for it
    panels: tuple[Panel, ...]
    picture: Callable[[WorkedExample], PictureContent] = plain_regions
    deeper_topics: str = ""
    deeper: tuple[Panel, ...] = ()  # folded away under "Go deeper"
    follows_row: bool = True  # whether the chosen row and step matter to it


def shown_panels(panels: Sequence[T]) -> Sequence[T]:
    """Return all of a section's panels or, in a presentation, the one that it has reached."""
    return [panels[min(settings().panel, len(panels)) - 1]] if presenting() else panels
