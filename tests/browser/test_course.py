"""The front door, the hands-on panels, the course and its modes, by mouse, touch and keyboard."""

import numpy as np
import pytest
from playwright.sync_api import expect

from softmax_core import Objective, cross_entropy, reference, softmax
from softmax_lab.teaching import hands_on
from softmax_lab.teaching.course import LESSONS
from tests.support import live
from tests.support.sliders import PHONE, centre, count_messages, mouse_drag, touch_drag

ACCURACY = ".lab-transport dl > :last-child dd"
DRAGS = [pytest.param(mouse_drag, {}, id="mouse"), pytest.param(touch_drag, PHONE, id="touch")]


def numbers(page, selector):
    return [float(text.replace("−", "-").rstrip("%")) for text in page.locator(selector).all_inner_texts()]


def check_logits_panel(page, true_class=0):
    logits = np.array(numbers(page, ".lab-stage-logits .lab-value"))
    assert numbers(page, ".lab-stage-powers .lab-value") == pytest.approx(np.exp(logits), abs=0.0051)
    assert numbers(page, ".lab-stage-probabilities .lab-value") == pytest.approx(100 * softmax(logits), abs=0.051)
    assert numbers(page, ".lab-loss") == pytest.approx(cross_entropy(logits[None], np.array([true_class])), abs=0.0051)
    assert page.locator(".lab-prediction").inner_text() in (hands_on.SPECIES[logits.argmax()], "a tie")
    return logits


def check_arrows_panel(page):
    weights = page.locator(".lab-handle").evaluate_all("handles => handles.map((handle) => handle.dataset.weights)")
    theta, penguins = np.array([pair.split(",") for pair in weights], float), hands_on.twelve_penguins()
    loss = Objective(penguins.X, penguins.y).cross_entropy(np.column_stack([np.zeros(3), theta]))
    assert numbers(page, ".lab-loss") == pytest.approx([loss], abs=0.0051)
    correct = np.sum(reference.predict(theta, penguins.X) == penguins.y)
    assert (page.locator(".lab-right").inner_text(), page.locator(".lab-wrong").count()) == (
        f"{correct} of 12",
        12 - correct,
    )
    return theta


def test_the_front_door_plays_a_run_from_poor_weights_and_has_three_ways_in(visit):
    page = visit("/", reduced_motion="no-preference")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.locator(".lab-transport dd").first).to_have_text("1,000", timeout=30_000)
    assert numbers(page, ACCURACY)[0] > 90
    page.get_by_label("Step of the run").fill("0")
    assert numbers(page, ACCURACY)[0] < 20
    assert "?" not in page.url
    for way, path in [("Learn it", "/course"), ("Draw a digit", "/draw"), ("Use my data", "/data")]:
        link = page.get_by_role("link", name=way)
        expect(link).to_be_in_viewport(ratio=1)
        link.click()
        page.wait_for_url(f"**{path}**")
        live.settle(page)
        page.get_by_test_id("stHeaderLogo").click()


def test_with_reduced_motion_the_first_run_waits_for_play(visit):
    page = visit("/", reduced_motion="reduce")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert page.locator(".lab-transport dd").first.inner_text() == "1,000"


def test_a_file_given_to_the_front_door_and_a_link_to_a_table_both_open_on_the_data_page(visit):
    page = visit("/")
    rows = "".join(f"{number % 7 + number % 2 * 3}.5,{'ab'[number % 2]}\n" for number in range(40))
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": f"size,kind\n{rows}".encode()}
    page.set_input_files("input[type=file]", file)
    expect(page.locator(".lab-answer")).to_contain_text("40 rows", timeout=30_000)
    linked = visit("/?data=rings&data_rows=300")
    expect(linked.locator(".lab-answer")).to_contain_text("300 rows", timeout=30_000)
    linked.wait_for_url("**/data?data=rings&data_rows=300")


@pytest.mark.parametrize(("drag", "device"), DRAGS)
def test_the_logits_flow_to_the_cores_numbers_during_a_drag(visit, drag, device):
    page = visit("/course?lesson=loss", **device)
    bar = page.get_by_role("slider", name="Logit of Gentoo")
    bar.scroll_into_view_if_needed()
    sent, (x, y), seen = count_messages(page), centre(bar), []
    for _ in drag(page, (x, y + 20), (x, y - 0.45 * bar.bounding_box()["height"])):
        seen.append(check_logits_panel(page)[2])
    assert (np.diff(seen) > 0).all() and seen[-1] == pytest.approx(2.7)
    page.locator(".lab-stage-loss select").select_option("Chinstrap")
    check_logits_panel(page, true_class=1)
    assert sent() == 0


@pytest.mark.parametrize(("drag", "device"), DRAGS)
def test_an_arrow_follows_a_drag_with_the_cores_loss(visit, drag, device):
    page = visit("/course?lesson=weights", **device)
    page.locator(".lab-plane").scroll_into_view_if_needed()
    sent, (x, y), side = (
        count_messages(page),
        centre(page.locator(".lab-plane")),
        page.locator(".lab-plane").bounding_box()["width"],
    )
    handle = page.get_by_role("slider", name="Weights of Adelie")
    seen = [check_arrows_panel(page)[0] for _ in drag(page, centre(handle), (x - side / 4, y - side / 8))]
    assert (np.diff(seen, axis=0)[:, 0] < -0.1).all()
    assert seen[-1] == pytest.approx([-1.7, 0.85], abs=0.03)
    assert sent() == 0


def test_both_panels_work_by_keyboard(visit):
    page = visit("/course?lesson=loss")
    for key in ("ArrowDown", "Shift+ArrowDown"):
        page.get_by_role("slider", name="Logit of Adelie").press(key)
    assert check_logits_panel(page)[0] == pytest.approx(hands_on.FIRST_LOGITS[0] - 0.6)
    page.locator(".st-key-next button").press("Enter")
    for key in ("ArrowLeft", "Shift+ArrowUp"):
        page.get_by_role("slider", name="Weights of Gentoo").press(key)
    assert check_arrows_panel(page)[2] == pytest.approx(np.add(hands_on.FIRST_ARROWS[2], [-0.1, 0.5]))


def test_gradient_descent_takes_over_from_the_students_arrows_with_the_cores_steps(visit):
    page = visit("/course?lesson=weights")
    page.get_by_role("slider", name="Weights of Adelie").press("Shift+ArrowLeft")
    by_hand, penguins = check_arrows_panel(page), hands_on.twelve_penguins()
    page.locator(".st-key-next button").click()
    for _ in range(3):
        page.get_by_role("button", name="One step").click()
    Y = reference.one_hot(penguins.y, 3)
    expected = reference.gradient_descent(by_hand, penguins.X, Y, 0, hands_on.ARROWS_RATE, 3)
    assert check_arrows_panel(page) == pytest.approx(expected, abs=1e-12)
    page.get_by_role("button", name="Run gradient descent").click()
    page.wait_for_function(f"document.querySelector('.lab-loss').textContent < {hands_on.ARROWS_GOAL}")
    expect(page.locator(".lab-right")).to_have_text("12 of 12")


def test_the_budget_slider_brings_only_the_lassos_weight_to_zero(visit):
    page = visit("/course?lesson=lasso")
    sent = count_messages(page)
    expect(page.locator(".lab-penalties")).not_to_contain_text("exactly 0")
    page.get_by_role("slider", name="Budget").fill("8")
    expect(page.locator(".lab-l1")).to_contain_text("θ₂ is exactly 0")
    expect(page.locator(".lab-l2")).not_to_contain_text("exactly 0")
    assert sent() == 0


def test_a_lesson_goes_predict_try_reveal_and_keeps_its_text_and_the_last_loss_curve(visit):
    lesson, page = LESSONS["features"], visit("/course?lesson=features")
    page.get_by_text(lesson.choices[2]).click()
    live.settle(page)
    before = page.evaluate("document.querySelector('.lab-losses').data[0].y.bdata")
    page.get_by_role("slider", name="Polynomial degree").press("ArrowRight")
    page.wait_for_url("**degree=2**")
    live.settle(page)
    ghost = page.evaluate("document.querySelector('.lab-losses').data[0]")
    assert (ghost["name"], ghost["y"]["bdata"]) == ("Previous run", before)
    expect(page.get_by_text(lesson.task)).to_be_visible()
    page.get_by_role("button", name="Reveal the answer").click()
    expect(page.locator(".st-key-course_reveal")).to_contain_text(f"Not quite. {lesson.choices[lesson.answer]}.")

    page.get_by_role("link", name="All controls").click()
    page.get_by_role("slider", name="Weight decay").press("ArrowLeft")
    page.wait_for_url("**/train?*l2=*")
    live.settle(page)
    expect(page.locator(".st-key-train_lesson")).to_contain_text(lesson.task)


def test_a_presentation_is_carried_by_the_link_and_driven_by_the_arrow_keys(visit, server):
    first = visit("/course?lesson=learning-rate")
    first.get_by_role("button", name="Teach").click()
    first.get_by_role("button", name="Present", exact=False).last.click()
    first.wait_for_url("**present=1**")
    lesson, page = LESSONS["learning-rate"], visit(first.url.removeprefix(server.url))
    assert page.get_by_text(lesson.question).evaluate("text => getComputedStyle(text).fontSize") == "20px"
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    expect(page.get_by_test_id("stSlider")).to_be_in_viewport(ratio=0.9)
    page.get_by_test_id("stSlider").click()  # the arrows still turn the page after a control has been used
    live.settle(page)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text(lesson.explanation)).to_be_visible()
    page.keyboard.press("PageDown")
    expect(page.locator("h2")).to_contain_text(LESSONS["scaling"].title)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("h2")).to_contain_text(lesson.title)
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stHeader")).to_be_visible()
