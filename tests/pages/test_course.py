import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.teaching.course import LESSONS
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.links import from_link
from softmax_lab.ui.sources import Source


def words(app):
    shown = [element.value.replace("\\", "") for element in (*app.markdown, *app.caption)]
    return " ".join([*shown, *(element.proto.body for element in app.get("html"))])


def press(app, label):
    return next(button for button in app.button if button.label.replace("\\", "").startswith(label)).click().run()


def test_next_leads_through_every_lesson_with_its_picture_its_controls_and_its_answer(open_page):
    app = open_page("course")
    for number, lesson in enumerate(LESSONS.values(), 1):
        assert f"<span>{number}</span> {lesson.title}" in words(app)
        assert app.get("bidi_component") and not (app.exception or app.error or app.warning)
        controls = [widget.key for widget in (*app.select_slider, *app.toggle, *app.number_input)]
        assert {key for key in controls if key.startswith("spec_")} == {f"spec_{name}" for name in lesson.controls}
        assert not lesson.link or app.mine.spec == from_link(lesson.query).spec
        assert lesson.explanation not in words(app)
        app.radio[0].set_value(lesson.answer)
        assert f"Right! **{lesson.choices[lesson.answer]}.** {lesson.explanation}" in words(press(app, "Reveal"))
        if number < len(LESSONS):
            press(app, "Next lesson")


def test_a_lessons_address_carries_its_control(open_page):
    app = open_page("course", lesson="features")
    app.select_slider(key="spec_degree").set_value(2).run()
    assert open_page("course", **app.mine.address).mine.spec == app.mine.spec


def test_a_lesson_starts_again_after_another_page_has_changed_its_table_or_its_settings(open_page):
    app = open_page("course", lesson="features")
    first = app.mine.spec
    app.mine.adjust(optimiser="batch")
    assert app.run().mine.spec == first
    app.mine.show("iris")
    assert LESSONS["features"].task not in words(app.go_to("train"))
    assert app.go_to("course").mine.table.name == "rings"


def test_homework_has_no_answers_from_one_lesson_to_the_next(open_page):
    app = open_page("course", lesson="softmax", homework="1")
    for _ in range(2):
        assert not [button for button in app.button if "Reveal" in button.label]
        press(app, "Next lesson")
    assert app.mine.address.items() >= {"lesson": "weights", "homework": "1"}.items()


@pytest.mark.parametrize("page", ["course", "train"])
def test_a_classic_recipe_reports_its_times(open_page, page):
    app = open_page(page, lesson="classic-blobs", **LESSONS["classic-blobs"].query)
    assert "Reading took" in words(app) and "for a test accuracy of 0.99" in words(app)


def test_the_classic_digits_run_on_the_visitors_own_pictures(open_page):
    table = examples.load("digits").take(np.arange(0, 5000, 25))
    app = open_page("course", Source("upload", table, TrainingSpec.of("label")), lesson="classic-digits")
    press(press(app, "Reveal"), "Run it on")
    assert app.mine.table is table
    assert "Stochastic gradient descent took 100,000 steps" in words(app) and "Reading took" in words(app)


def test_the_formulas_are_those_of_the_lessons_run(open_page):
    app = open_page("course", lesson="learning-rate")
    app.select_slider(key="spec_rate").set_value(30.0).run()
    press(press(app, "Reveal"), "The formulas")
    assert app.mine.address.items() >= {"data": "overlapping", "rate": "30", "section": "4"}.items()
