"""Dragging sliders and handles by mouse and by finger, for the browser tests and the benchmarks."""

from collections.abc import Callable, Iterator

import numpy as np
from playwright.sync_api import Locator, Page

from softmax_lab.ui.links import OPTION_CHOICES

Point = tuple[float, float]

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
MOVES = 4


def drag(page: Page, rate: float) -> None:
    """Take the learning-rate slider to that rate, and keep the button down."""
    slider = page.get_by_test_id("stSlider").filter(has_text="Learning rate")
    thumb = slider.get_by_test_id("stSliderThumbValue").locator("..")
    knob, track = thumb.bounding_box(), thumb.locator("..").bounding_box()
    assert knob is not None and track is not None
    rates, y = OPTION_CHOICES["rate"], knob["y"] + knob["height"] / 2
    page.mouse.move(knob["x"] + knob["width"] / 2, y)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * rates.index(rate) / (len(rates) - 1), y, steps=2)


def centre(element: Locator) -> Point:
    """Return the middle of an element, in the viewport's pixels."""
    box = element.bounding_box()
    assert box is not None
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def mouse_drag(page: Page, start: Point, end: Point) -> Iterator[None]:
    """Drag with the mouse, yielding after each move."""
    page.mouse.move(*start)
    page.mouse.down()
    for x, y in np.linspace(start, end, MOVES + 1)[1:].tolist():
        page.mouse.move(x, y)
        yield _next_frame(page)
    page.mouse.up()


def touch_drag(page: Page, start: Point, end: Point) -> Iterator[None]:
    """Drag with a finger, yielding after each move. Playwright can only tap, so this speaks to Chromium directly."""
    session = page.context.new_cdp_session(page)
    session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": start[0], "y": start[1]}]})
    for x, y in np.linspace(start, end, MOVES + 1)[1:].tolist():
        session.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": x, "y": y}]})
        yield _next_frame(page)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def count_messages(page: Page) -> Callable[[], int]:
    """Return a function that gives the number of messages that the page has sent to the server since now."""
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        window.sent = 0;
        WebSocket.prototype.send = function (message) { window.sent++; send.call(this, message); };
    }""")
    return lambda: page.evaluate("window.sent")


def _next_frame(page: Page) -> None:
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
