"""The picture beside each lesson."""

from collections.abc import Callable

import streamlit as st

from softmax_lab.models.weights import as_pictures
from softmax_lab.reporting.formulas import validation_curve
from softmax_lab.reporting.probabilities import surfaces
from softmax_lab.reporting.race import race_chart
from softmax_lab.reporting.regions import regions
from softmax_lab.reporting.weights import weight_pictures
from softmax_lab.teaching import captions
from softmax_lab.teaching.course.lesson import Lesson, LessonPicture
from softmax_lab.teaching.formulas.lesson_data import LessonData
from softmax_lab.teaching.formulas.weight_decay import decay_path
from softmax_lab.teaching.scene import build_scene
from softmax_lab.training.run import Run, train
from softmax_lab.ui.components import chart
from softmax_lab.ui.learn import panels
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import computed, derived, tab
from softmax_lab.ui.text import literal
from softmax_lab.ui.train import pictures
from softmax_lab.wording import percent, plain_number

WITHOUT_A_RUN: dict[LessonPicture, Callable[[], object]] = {
    "logits": lambda: panels.logits(show_loss=False),
    "loss": lambda: panels.logits(show_loss=True),
    "arrows": lambda: panels.arrows(show_descent=False),
    "descent": lambda: panels.arrows(show_descent=True),
    "diamond": panels.diamond_and_circle,
}


def show(lesson: Lesson) -> None:
    """Show the lesson's picture, for the tab's present settings."""
    if lesson.picture in WITHOUT_A_RUN:
        WITHOUT_A_RUN[lesson.picture]()
        return
    progress, picture = st.container(key="course_progress"), st.container()  # a chart that is moved loses its camera
    with progress:
        draw = PREPARERS[lesson.picture](lesson, current_run())
    with picture:
        draw()


# Each of these does its slow work, and returns the function that draws the result.
def _prepare_replay(lesson: Lesson, run: Run) -> Callable[[], object]:
    """Compute a run's history, and return a function that draws its replay."""
    history = pictures.current_history(run)
    scene = pictures.current_scene(run, pictures.default_columns(run)) if lesson.picture == "regions" else None

    def draw() -> None:
        panels_shown = {"losses": lesson.picture != "templates", "weights": scene is None}
        pictures.replay(run, history, scene, penalised=False, playback=lesson.playback, **panels_shown)
        if lesson.recipe:
            st.caption(literal(captions.times(run, tab().source.read_seconds)))

    return draw


def _prepare_loss_surface(lesson: Lesson, run: Run) -> Callable[[], object]:
    """Compute the loss surface that the lesson names, and return a function that draws it."""
    query = lesson.query
    weights = (int(query["weight_across"]), int(query["weight_up"])) if "weight_up" in query else None
    surface = pictures.current_surface(run, weights)

    def draw() -> None:
        pictures.loss_surface(surface, plain=True)
        first, last = surface.path_losses[[0, -1]]
        _show_result(f"The loss falls from {first:.3f} to **{last:.3f}** in {run.holdout.fit.steps} steps.")

    return draw


def _prepare_probability_surfaces(_lesson: Lesson, run: Run) -> Callable[[], object]:
    """Compute the scene, and return a function that draws each class's 3-D probability surface."""
    model, scene = run.holdout.model, pictures.current_scene(run, pictures.default_columns(run))

    def draw() -> None:
        chart(surfaces(scene, model.theta, model.classes, None), "hills", "Each class's probability", None)
        confidence = percent(run.probabilities.max(axis=1).mean())
        _show_result(
            f"On average it is **{confidence}** sure. Its test accuracy is **{percent(run.estimate.accuracy)}**."
        )

    return draw


def _prepare_race(_lesson: Lesson, run: Run) -> Callable[[], object]:
    """Run the optimisers' race, and return a function that draws their loss curves."""
    figure = race_chart(pictures.current_race(run, run.spec.options["rate"]), gaps=False, seconds=False)
    return lambda: chart(figure, "race_chart", "Each optimiser's loss against epochs", None)


def _prepare_validation_curve(_lesson: Lesson, run: Run) -> Callable[[], object]:
    """Refit at each λ, and return a function that draws the validation curve beside the decision regions."""
    model, scene = run.holdout.model, build_scene(run, pictures.default_columns(run), run.holdout.train)
    path = derived("decay", None, lambda progress: decay_path(LessonData.of(run.holdout), progress), "Trying each λ")

    def draw() -> None:
        left, right = st.container(key="picture_pair").columns(2)
        with left:
            chart(validation_curve(path, model.l2), "validation", "Training and validation losses against λ", None)
        with right:
            figure = regions(scene.plane, model.theta, model.classes, scene.y)
            chart(figure, "regions", "The decision regions at this λ", None)

    return draw


def _prepare_template_comparison(_lesson: Lesson, run: Run) -> Callable[[], object]:
    """Train without weight decay too, and return a function that draws both models' weights as images."""
    table, plain = run.table, run.spec.updated(l2=0.0)
    key = (table.digest, plain)
    without = computed("no decay", key, lambda told: train(table, plain, told), "Training", shared=tab().source.public)
    runs = {"Without weight decay": without}
    if run.choice.l2:
        runs[f"With λ = {plain_number(run.choice.l2)}"] = run

    def draw() -> None:
        with st.container(key="course_templates"):
            for place, (title, each) in enumerate(runs.items()):
                templates = as_pictures(each.model)
                assert templates is not None
                with st.container():
                    _show_result(f"**{title}:** test accuracy {percent(each.estimate.accuracy)}")
                    chart(weight_pictures(templates, each.model.classes), f"templates_{place}", title, None)

    return draw


def _prepare_column_weights(_lesson: Lesson, run: Run) -> Callable[[], object]:
    """Return a function that shows the panel comparing column weights under L2 and lasso penalties."""
    return lambda: panels.column_weights(run)


def _show_result(sentence: str) -> None:
    """Show a centred Markdown sentence with the picture."""
    st.markdown(sentence, text_alignment="center")


PREPARERS: dict[LessonPicture, Callable[[Lesson, Run], Callable[[], object]]] = {
    "regions": _prepare_replay,
    "weights": _prepare_replay,
    "templates": _prepare_replay,
    "surface": _prepare_loss_surface,
    "hills": _prepare_probability_surfaces,
    "race": _prepare_race,
    "validation": _prepare_validation_curve,
    "two templates": _prepare_template_comparison,
    "lasso": _prepare_column_weights,
}
