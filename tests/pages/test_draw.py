from dataclasses import replace

import numpy as np
import pytest

from softmax_lab.drawing.painting import Painting, fit_painting
from softmax_lab.drawing.photo import CROP_HINT, PhotographedDigit
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.draw.state import Drawings, DrawState, Sketch, UndoStack
from softmax_lab.ui.sources import Source, example

SEVEN = Sketch((np.array([(0.3, 0.2), (0.7, 0.2), (0.45, 0.8)]),))
CROSS = Sketch((np.array([(0.2, 0.2), (0.8, 0.8)]), np.array([(0.8, 0.2), (0.2, 0.8)])))


def shown(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def clusters(count):
    places = np.random.default_rng(0).normal(0.3, 0.05, (count, 2))
    return Painting().painted(places, 0).painted(places + 0.4, 1)


@pytest.fixture
def draw(open_page):
    def run(source=None, **fields):
        app = open_page("draw", source)
        for name, value in fields.items():
            setattr(app.mine.state(DrawState if hasattr(DrawState, name) else Drawings), name, value)
        return app.run()

    return run


def test_the_pad_opens_with_an_example_and_predicts_nothing_once_cleared(draw):
    app = draw()
    assert "That is a 3" in shown(app)
    press(app, "Clear")
    assert shown(app).count("<output></output>") == 2
    press(app, "Example")
    assert "<output></output>" not in shown(app)


def test_a_doubtful_drawing_is_called_doubtful(draw):
    assert "This is doubtful" in shown(draw(sketch=UndoStack((CROSS,))))


def test_a_photo_with_a_rival_mark_is_doubtful_and_comes_with_a_hint_to_crop(draw):
    clear, ambiguous = (Sketch(photo=PhotographedDigit(SEVEN.picture, flag)) for flag in (False, True))
    assert "That is a 7" in shown(draw(sketch=UndoStack((clear,))))
    assert f"This is doubtful.</b> It may be a 7. {CROP_HINT}" in shown(draw(sketch=UndoStack((ambiguous,))))


def test_a_correction_teaches_only_its_own_visitor(draw):
    app = draw(sketch=UndoStack((SEVEN,)))
    app.button_group(key="correction").set_value(3).run()
    assert "That is a 3" in shown(app)
    assert "That is a 7" in shown(draw(sketch=UndoStack((SEVEN,))))


def test_the_visitors_own_model_answers(draw):
    digits = example("digits")
    few = digits.table.take(slice(300))
    spec = TrainingSpec.of("label", optimiser="lbfgs", shape="strokes", steps=30)
    page = shown(
        draw(replace(digits, origin="upload", key="", table=few, spec=spec), sketch=UndoStack((SEVEN,)), own_model=True)
    )
    assert "Your model" in page and page.count("<output>7") == 3


def test_a_painting_becomes_the_table_and_clearing_it_brings_back_the_earlier_one(draw):
    app = draw(example("iris"), drawing="Points")
    assert app.mine.source.origin == "example"
    app.mine.state(Drawings).painting = UndoStack((clusters(20),))
    assert "40 of 40 points" in shown(app.run())
    assert (app.mine.source.origin, len(app.mine.table)) == ("painted", 40)
    press(app, "Clear")
    assert (app.mine.source.origin, len(app.mine.table)) == ("example", 150)


def test_painting_on_keeps_the_training_settings_and_looking_keeps_the_table(draw):
    app = draw(drawing="Points", painting=UndoStack((clusters(20),)))
    app.mine.adjust(optimiser="batch")
    app.mine.state(Drawings).painting = UndoStack((clusters(30),))
    app.run()
    assert (app.mine.spec.fit.optimiser, len(app.mine.table)) == ("batch", 60)
    app.mine.open(example("iris"))
    assert app.run().mine.source.origin == "example"
    press(app, "Use these points on the other pages")
    assert app.mine.source.origin == "painted"


@pytest.mark.parametrize("start", ["Blobs", "Moons", "Rings", "Spirals", "XOR", "The generated set on the Data page"])
def test_painting_can_start_from_a_generated_set(draw, start):
    app = draw(drawing="Points")
    app.menu_button(key="start_from").click(start).run()
    assert f"of {5000 if 'Data' in start else 300:,} points are in their own region" in shown(app)


@pytest.mark.parametrize("page", ["data", "train", "explain", "evaluate", "coefficients", "predict"])
@pytest.mark.parametrize("count", [1, 20])
def test_the_other_pages_take_a_painting(open_page, page, count):
    boundary = fit_painting(clusters(count))
    app = open_page(page, Source("painted", boundary.dataset.table, boundary.spec))
    assert not app.error
    assert "lab-answer" in shown(app) or (count == 1 and app.warning)
