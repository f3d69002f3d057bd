import csv
import io

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.support import live
from tests.support.pad import choose, drag, on_screen

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
SEVEN = [(0.3, 0.2), (0.7, 0.2), (0.45, 0.8)]
FOUR = [[(0.35, 0.2), (0.3, 0.55), (0.7, 0.55)], [(0.6, 0.25), (0.6, 0.85)]]


def says(page, words):
    expect(page.locator(".lab-answer")).to_contain_text(words, timeout=60_000)
    expect(page.locator(".lab-pad")).to_have_attribute("data-waiting", "0", timeout=60_000)


def pixels(page):
    """The pad as it is shown, 100 pixels high."""
    image = Image.open(io.BytesIO(page.locator(".lab-pad").screenshot())).convert("RGB")
    return np.asarray(image.resize((round(100 * image.width / image.height), 100)), int)


def swipe(page, places):
    touch = page.context.new_cdp_session(page)
    for number, (x, y) in enumerate(on_screen(page, places)):
        kind = "touchMove" if number else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    page.wait_for_timeout(200)  # a finger that lifts at speed starts a fling, and Chromium swallows the next tap
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_digits_by_mouse_with_undo_a_correction_and_a_reload(visit):
    page = visit("/draw")
    says(page, "Now draw your own")
    for stroke in FOUR:
        drag(page, stroke)
    says(page, "That is a 4")
    page.reload()
    says(page, "That is a 4")
    assert pixels(page)[70, 60].max() < 80
    page.emulate_media(color_scheme="dark")
    live.settle(page)
    assert pixels(page)[70, 60].min() > 180
    choose(page, "Clear")
    says(page, "Draw a digit")
    drag(page, SEVEN)
    says(page, "That is a 7")
    choose(page, "2")
    says(page, "That is a 2")
    choose(page, "Forget 1 correction")
    says(page, "That is a 7")
    choose(page, "Undo")
    choose(page, "Undo")
    says(page, "That is a 4")


def test_a_digit_by_touch_and_one_from_a_photo(visit):
    page = visit("/draw", **PHONE)
    before = page.locator(".lab-pad").bounding_box()
    for stroke in FOUR:
        swipe(page, stroke[::-1])  # upwards, as a scroll would be
    says(page, "That is a 4")
    assert page.locator(".lab-pad").bounding_box() == before

    photo, file = Image.new("L", (300, 300), 20), io.BytesIO()
    ImageDraw.Draw(photo).line([(300 * x, 300 * y) for x, y in SEVEN], 240, 12)
    photo.save(file, "jpeg")
    choose(page, "Photo")
    page.set_input_files("input[type=file]", {"name": "a.png", "mimeType": "image/png", "buffer": b"no picture"})
    expect(page.get_by_text("can't be read as a picture")).to_be_visible(timeout=60_000)
    says(page, "Draw a digit")
    page.set_input_files("input[type=file]", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": file.getvalue()})
    says(page, "That is a 7")
    page.keyboard.press("Escape")
    swipe(page, [(0.1, 0.1)])
    live.settle(page)
    says(page, "That is a 7")


def test_a_digit_drawn_by_touch_is_the_one_that_explain_follows(visit):
    page = visit("/draw", **PHONE)
    swipe(page, SEVEN)
    says(page, "That is a 7")
    seen = page.locator(".lab-seen").last.get_attribute("src")
    share = page.locator(".lab-card .lab-top i").last.evaluate("e => Number(e.style.getPropertyValue('--p'))")
    page.get_by_role("button", name="See how this digit was read").tap()
    expect(page.locator(".lab-ink")).to_have_attribute("src", seen, timeout=60_000)
    expect(page.locator(".lab-winner small")).to_have_text(["7", "7"])
    assert float(page.locator(".lab-winner b").last.inner_text()[:-1]) == pytest.approx(100 * share, abs=0.06)


def test_a_digit_by_keyboard(visit):
    page = visit("/draw")
    page.locator(".lab-pad").focus()
    for key in ["Space", *["ArrowRight"] * 6, *["ArrowDown"] * 10, *["ArrowLeft"] * 6, *["ArrowUp"] * 10, "Space"]:
        page.keyboard.press(key)
    says(page, "That is a 0")
    live.settle(page)
    page.keyboard.press("Control+z")
    says(page, "Now draw your own")


def test_two_painted_clusters_have_the_boundary_between_them(visit):
    page = visit("/draw?data=moons&drawing=Points")
    drag(page, [(0.3, 0.2), (0.3, 0.8)])
    says(page, "Now paint another class")
    choose(page, "1")
    drag(page, [(1.2, 0.2), (1.2, 0.8)])
    says(page, "The boundaries are straight")
    page.reload()
    says(page, "The boundaries are straight")
    row = pixels(page)[45, 10:140]
    orange = row[:, 0] > row[:, 2]
    assert not orange[:55].any() and orange[75:].all()

    choose(page, "Probe")
    drag(page, [(0.5, 0.5)])
    says(page, "At (−2.00, 0.00) the model says class 0")
    drag(page, [(0.5, 0.5), (1.0, 0.5)])
    says(page, "the model says class 1")
    expect(page.locator(".lab-chart")).to_have_attribute("data-drawn", "1", timeout=60_000)

    rows = list(csv.DictReader(live.download(page, "CSV").path().read_text("utf-8-sig").splitlines()))
    assert {(float(row["x1"]) > 0, row["class"]) for row in rows} == {(False, "0"), (True, "1")}

    choose(page, "Erase")
    drag(page, [(1.2, 0.05), (1.2, 0.95), (1.15, 0.95), (1.15, 0.05), (1.25, 0.05), (1.25, 0.95)])
    says(page, "Now paint another class")
    choose(page, "Undo")
    says(page, f"{len(rows)} of {len(rows)} points")
