"""Drawing with the mouse, for the browser tests and the benchmarks."""

from collections.abc import Iterable, Sequence

from playwright.sync_api import Page

from tests.support import live


def on_screen(page: Page, places: Iterable[Sequence[float]]) -> list[tuple[float, float]]:
    """Places on the pad, in its heights, as positions in the window."""
    box = page.locator(".lab-pad").bounding_box()
    assert box is not None
    return [(box["x"] + x * box["height"], box["y"] + y * box["height"]) for x, y in places]


def drag(page: Page, places: Iterable[Sequence[float]]) -> None:
    first, *rest = on_screen(page, places)
    page.mouse.move(*first)
    page.mouse.down()
    for position in rest:
        page.mouse.move(*position)
    page.mouse.up()


def choose(page: Page, name: str) -> None:
    """Press a button, or one of a row of choices."""
    page.locator("button:visible, [role=menuitem]").filter(has_text=name).first.click()
    live.settle(page)
