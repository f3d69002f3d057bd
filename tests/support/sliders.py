"""Moving a slider with the mouse, for the browser tests and the benchmarks."""

from playwright.sync_api import Page

from softmax_lab.ui.links import OPTION_CHOICES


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
