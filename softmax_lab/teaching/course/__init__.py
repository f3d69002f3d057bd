"""The course: numbered lessons in five parts. To add a lesson, put it in its part's file and test its claim."""

from softmax_lab.teaching.course import digits, further, generalising, model, training
from softmax_lab.teaching.course.lesson import Lesson

PARTS = {
    "The model": model.LESSONS,
    "Training": training.LESSONS,
    "New rows": generalising.LESSONS,
    "Digits": digits.LESSONS,
    "Going further": further.LESSONS,
}
LESSONS: dict[str, Lesson] = {lesson.slug: lesson for part in PARTS.values() for lesson in part}


def lesson_number(lesson: Lesson) -> int:
    """Return the lesson's position in the course, counted from 1."""
    return list(LESSONS).index(lesson.slug) + 1


def neighbours(lesson: Lesson) -> tuple[Lesson | None, Lesson | None]:
    """Return the lessons before and after this one, with None past either end."""
    padded = [None, *LESSONS.values(), None]
    return padded[lesson_number(lesson) - 1], padded[lesson_number(lesson) + 1]
