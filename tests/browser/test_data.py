"""The Data page in a real browser."""

from playwright.sync_api import expect

from tests.support import live

NASTY = "![x](y) <b>$x$"


def test_the_first_screen_holds_the_trained_example_and_its_controls(visit):
    page = visit()
    expect(page.locator(".lab-answer")).to_contain_text("5,000 rows in 4 classes")
    for part in (page.locator(".lab-chart"), page.get_by_test_id("stSlider").last, page.locator(".st-key-data_next")):
        place = part.bounding_box()
        assert place["y"] + place["height"] <= live.LAPTOP["height"]
    page.get_by_role("slider", name="Classes").press("ArrowRight")
    expect(page.locator(".lab-classes li")).to_have_count(5)


def test_an_upload_and_pasted_rows_are_read_and_stay_text(visit):
    page = visit()
    rows = f"Größe;{NASTY}\n" + f"1,5;{NASTY}\n2,5;Köln\n3,25;Köln\n" * 4
    file = {"name": "towns.csv", "mimeType": "text/csv", "buffer": rows.encode("cp1252")}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".lab-answer")).to_contain_text(f"predict “{NASTY}” from 1 column", timeout=30_000)
    expect(page.locator(".lab-classes span")).to_have_text([NASTY, "Köln"])
    expect(page.locator(".lab-facts")).to_contain_text("semicolon")
    expect(page.locator(".lab-card").first).to_contain_text("Numbers from 1.5 to 3.25")

    page.get_by_role("button", name="Or paste rows").click()
    page.get_by_label("Rows copied from a spreadsheet").fill("size\tkind\n" + "1\ta\n2\tb\n3\tc\n" * 5)
    page.get_by_role("button", name="Use these rows").click()
    expect(page.locator(".lab-answer")).to_contain_text("15 rows in 3 classes", timeout=30_000)

    # What was assumed of the first file must not come back as a choice for the second.
    expect(page.locator(".lab-facts")).to_contain_text("tab")
    expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()
    live.settle(page)
    page.get_by_text("Change how it is read").click()
    header = page.get_by_role("combobox", name="Header")
    live.settle(page)
    header.scroll_into_view_if_needed()  # a scroll would close the open list
    live.settle(page)
    header.click()
    page.get_by_role("option", name="none", exact=True).click()
    expect(page.locator(".lab-answer")).to_contain_text("16 rows", timeout=30_000)
    expect(page.locator(".lab-facts")).to_contain_text("tab")
