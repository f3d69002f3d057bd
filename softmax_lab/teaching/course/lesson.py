"""What a lesson of the course is made of."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qsl

# The picture beside a lesson's text. ui/learn/pictures.py has a function for each.
LessonPicture = Literal[
    "logits", "loss", "arrows", "descent",  # hands-on panels, which need no table
    "regions", "weights", "templates",  # a replay's losses, beside that part of the run
    "surface", "hills", "race", "validation", "two templates", "diamond", "lasso",
]  # fmt: skip
Playback = Literal["last step", "first step", "play"]  # how a replay shows a run that has just arrived


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """One lesson: the student predicts an outcome, tries it, and reads the explanation. The texts are Markdown."""

    slug: str  # names the lesson in links
    title: str
    idea: str
    question: str
    choices: tuple[str, ...]
    answer: int  # the index of the correct choice
    task: str
    explanation: str
    picture: LessonPicture
    playback: Playback = "last step"
    link: str = ""  # the table and the settings that the lesson starts from, as the query of a link
    controls: tuple[str, ...] = ()  # the training options that the student may change
    section: int | None = None  # of the Explain page, with the formulas behind the lesson
    recipe: bool = False  # a published recipe: its times are reported, and as published it gets no diagnosis

    @property
    def query(self) -> dict[str, str]:
        """The link's parameters by name."""
        return dict(parse_qsl(self.link))
