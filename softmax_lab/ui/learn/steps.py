"""A lesson's text on the Course page: its heading, then predict, try and reveal."""

import streamlit as st

from softmax_lab import glossary
from softmax_lab.teaching.course import LESSONS, PARTS, Lesson, lesson_number, neighbours
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.learn.lessons import open_lesson, recipe_options, suits
from softmax_lab.ui.learn.state import CourseState, follow_keeping_modes, is_homework, presenting
from softmax_lab.ui.runtime import bound, current, tab, uploads
from softmax_lab.ui.text import literal
from softmax_lab.ui.train.controls import control
from softmax_lab.wording import quoted

GLOSSARY = "\n\n".join(f"**{entry.label}.** {entry.meaning}" for entry in glossary.ENTRIES)


def heading(lesson: Lesson) -> None:
    """Show the lesson's number and title, the ways to other lessons, and its idea."""
    part = next(title for title, lessons in PARTS.items() if lesson in lessons)
    number, (before, after) = lesson_number(lesson), neighbours(lesson)
    with st.container(key="course_bar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(f"<h2><span>{number}</span> {lesson.title} <small>{part} · {number} of {len(LESSONS)}</small></h2>")
        if not presenting():
            with st.popover("Glossary", type="tertiary", key="glossary"):
                st.markdown(GLOSSARY, width=440)
            st.menu_button(
                "Lessons",
                LESSONS,
                format_func=_numbered_title,
                type="tertiary",
                key="lessons",
                on_click=_open_chosen_lesson,
            )
        st.button(
            "Back",
            "previous",
            icon=":material/arrow_back:",
            disabled=not before,
            on_click=_open_previous,
            args=(lesson,),
        )
        st.button(
            "Reveal" if _reveals_first(lesson) else "Next",
            "next",
            icon=":material/arrow_forward:",
            icon_position="right",
            disabled=not (after or _reveals_first(lesson)),
            on_click=_reveal_or_open_next,
            args=(lesson,),
        )
    if not presenting():
        st.markdown(lesson.idea)


def predict(lesson: Lesson) -> None:
    """Show the question and its choices. In a presentation they give way to the answer."""
    predictions = current(CourseState).predictions
    if presenting() and _is_revealed(lesson):
        return
    st.radio(
        f"**Predict** {lesson.question}",
        range(len(lesson.choices)),
        index=None,
        format_func=lesson.choices.__getitem__,
        horizontal=presenting(),
        **bound(f"predict_{lesson.slug}", predictions.get(lesson.slug), lambda i: predictions.update({lesson.slug: i})),
    )


def try_it(lesson: Lesson) -> None:
    """Show the task and the controls that it needs."""
    if not presenting():
        st.markdown(f"**Try** {lesson.task}")
    for name in lesson.controls:
        control(name)


def reveal(lesson: Lesson) -> None:
    """Show the button that reveals the answer or, once it has been pressed, the answer and the ways on."""
    state = current(CourseState)
    if _is_revealed(lesson):
        answer, prediction = lesson.choices[lesson.answer], state.predictions.get(lesson.slug)
        verdict = "" if prediction is None else "Right! " if prediction == lesson.answer else "Not quite. "
        st.markdown(f"**Reveal** {verdict}**{answer}.** {lesson.explanation}")
    if presenting():
        return
    with st.container(key="course_ways", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if not (_is_revealed(lesson) or is_homework()):
            st.button(
                "Reveal the answer",
                "reveal",
                type="primary" if lesson.slug in state.predictions else "secondary",
                on_click=state.revealed.add,
                args=(lesson.slug,),
            )
        else:
            _show_onward_links(lesson)


def _show_onward_links(lesson: Lesson) -> None:
    """Show the links that follow a lesson: the next one, its formulas, the Train page and suitable uploads."""
    if neighbours(lesson)[1]:
        st.button("Next lesson", "next_lesson", type="primary", on_click=_reveal_or_open_next, args=(lesson,))
    else:
        next_step("data", "Now use your own data")
    if lesson.section and st.button("The formulas", type="tertiary", icon=":material/function:"):
        _open_formulas(lesson.section)
    if lesson.link:
        st.page_link(st.session_state.pages["train"], label="All controls", icon=":material/tune:")
    for own in uploads.own_tables():
        if suits(lesson, own) and st.button(literal(f"Run it on {quoted(own.title)}"), f"run_on_{own.key}"):
            tab().show(own.key)
            tab().adjust(**recipe_options(lesson))
            st.switch_page(st.session_state.pages["train"])


def _open_formulas(section: int) -> None:
    """Go to a section of the Explain page, with the lesson's run."""
    follow_keeping_modes(tab().address | {"section": str(section)})
    st.switch_page(st.session_state.pages["explain"])


def _numbered_title(slug: str) -> str:
    return f"{lesson_number(LESSONS[slug])} · {LESSONS[slug].title}"


def _is_revealed(lesson: Lesson) -> bool:
    return lesson.slug in current(CourseState).revealed and not is_homework()


def _reveals_first(lesson: Lesson) -> bool:
    """Whether Next should reveal the answer before moving on, as it does in a presentation."""
    return presenting() and not (_is_revealed(lesson) or is_homework())


def _open_chosen_lesson() -> None:
    open_lesson(LESSONS[st.session_state.lessons])


def _reveal_or_open_next(lesson: Lesson) -> None:
    if _reveals_first(lesson):
        current(CourseState).revealed.add(lesson.slug)
    elif after := neighbours(lesson)[1]:
        open_lesson(after)


def _open_previous(lesson: Lesson) -> None:
    if before := neighbours(lesson)[0]:
        open_lesson(before)
