"""Opening a lesson in a tab, and telling whether the tab still shows one."""

import streamlit as st

from softmax_lab.features.images import find_pixels
from softmax_lab.teaching.course import LESSONS, Lesson
from softmax_lab.ui import links
from softmax_lab.ui.learn.state import CourseState, follow_keeping_modes
from softmax_lab.ui.runtime import current, tab
from softmax_lab.ui.sources import Source
from softmax_lab.ui.train.state import LossMemory

VIEW_PARAMETERS = ("view", "plane", "slice", "weight_across", "weight_up")


def open_lesson(lesson: Lesson) -> None:
    """Turn the tab to a lesson's table and first settings."""
    follow_keeping_modes(lesson.query | {"lesson": lesson.slug})
    current(CourseState).reached = lesson.slug
    current(LossMemory).forget()


def course_lesson() -> Lesson:
    """Return the lesson for the Course page. If other pages have changed its table or settings, it starts again."""
    state = current(CourseState)
    lesson = LESSONS[state.lesson or state.reached]
    if lesson.link and not has_settings_of(lesson, tab().source):
        open_lesson(lesson)
        st.rerun()  # the bar at the top names the table
    state.lesson = state.reached = lesson.slug
    return lesson


def train_lesson() -> Lesson | None:
    """Return the lesson whose text stands on the Train page. It stays, whatever the settings, while its table does.

    A link that names no lesson, but has a lesson's settings, opens with that lesson.
    """
    state, source = current(CourseState), tab().source
    if not state.lesson and st.session_state.get("arrived_at") == "Train":
        state.lesson = next((slug for slug, lesson in LESSONS.items() if has_settings_of(lesson, source)), "")
    lesson = LESSONS.get(state.lesson)
    if (
        lesson
        and lesson.link
        and (_data_parameters(lesson.query) == _data_parameters(links.to_link(source)) or suits(lesson, source))
    ):
        return lesson
    return None


def has_settings_of(lesson: Lesson, source: Source) -> bool:
    """Return whether a source has the lesson's table and settings, apart from those that the student may change."""

    def fixed_parameters(query: dict[str, str]) -> dict[str, str]:
        return {name: value for name, value in query.items() if name not in (*lesson.controls, *VIEW_PARAMETERS)}

    return bool(lesson.link) and fixed_parameters(links.to_link(source)) == fixed_parameters(lesson.query)


def recipe_options(lesson: Lesson) -> dict[str, object]:
    """Return the lesson's training options by name, without those that name columns of its own table."""
    source = links.from_link(lesson.query)
    assert source is not None
    return {name: source.spec.options[name] for name in links.OPTION_CHOICES}


def is_as_published(lesson: Lesson, source: Source) -> bool:
    """Return whether a source has a recipe's settings. The seed is no part of a recipe."""
    options = recipe_options(lesson) | {"seed": source.spec.split.seed} if lesson.recipe else None
    return options is not None and options.items() <= source.spec.options.items()


def suits(lesson: Lesson, source: Source) -> bool:
    """Return whether the lesson is a recipe for pictures, and the source is a visitor's own table of pictures."""
    for_pictures = lesson.recipe and lesson.picture == "templates"
    return for_pictures and source.origin == "upload" and bool(find_pixels(source.table, source.spec.target))


def _data_parameters(query: dict[str, str]) -> dict[str, str]:
    """Return only those of a link's parameters that say which data it opens."""
    return {name: value for name, value in query.items() if name.startswith("data")}
