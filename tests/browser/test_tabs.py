"""Two tabs of one browser, a slow upload, and a restart: a page never shows another table in place of its own."""

import pytest
from playwright.sync_api import expect

from tests.support import live
from tests.support.samples import mixed_csv

CUSTOMERS = mixed_csv(megabytes=0.02)  # 204 rows

# Files called slow.csv are read only once the file named by GATE exists, however fast the machine is.
SLOW_READER = """
import os, time
from softmax_lab.cli import main
from softmax_lab.ui.runtime import uploads

def read(data, name, dialect, progress, read=uploads.read):
    while name == "slow.csv" and not os.path.exists(os.environ["GATE"]):
        progress(0.1, "Opening the file")
        time.sleep(0.02)
    return read(data, name, dialect, progress=progress)

uploads.read = read
main()
"""


def table_named(page):
    return live.table_menu(page).inner_text()


def leave_out(page, column):
    box = page.get_by_role("combobox", name=f"Kind of {column}")
    box.scroll_into_view_if_needed()
    live.settle(page)  # scrolling shuts an open list
    box.click()
    page.get_by_role("option", name="Leave out").click()


def test_a_lesson_in_a_second_tab_leaves_the_first_tabs_table_alone(visit):
    first = visit()
    live.upload(first, "customers.csv", CUSTOMERS)
    second = live.second_tab(first, "/train?data=moons&data_rows=100&rate=2")
    leave_out(first, "region")
    live.settle(first)
    second.reload()
    live.settle(second)
    assert "customers" in table_named(first) and "204 rows" in live.answer(first)
    assert "moons" in table_named(second) and "rate=2" in second.url

    first.reload()
    live.settle(first)
    expect(first.locator(".lab-card.unused", has_text="region")).to_have_count(1)


def test_a_change_in_a_tab_whose_table_is_gone_is_dropped_with_a_notice(visit):
    first = visit()
    live.upload(first, "customers.csv", CUSTOMERS)
    second = live.second_tab(first)
    live.forget(second)
    live.upload(second, "others.csv", mixed_csv(megabytes=0.01, seed=1))

    leave_out(first, "region")
    expect(first.get_by_text("That was not applied")).to_be_visible()
    expect(first.locator(".lab-answer")).to_contain_text("Your upload is gone. It was erased")
    first.get_by_role("button", name="Open others.csv").click()
    expect(first.locator(".lab-answer")).to_contain_text("102 rows")
    expect(first.locator(".lab-card", has_text="region")).to_have_count(1)
    expect(first.locator(".lab-card.unused", has_text="region")).to_have_count(0)


@pytest.fixture(scope="module")
def slow_server(chrome, tmp_path_factory):
    gate = tmp_path_factory.mktemp("reading") / "gate"
    with live.server(launcher=(live.LAUNCHER[0], "-c", SLOW_READER), GATE=str(gate)) as running:
        yield running, gate


@pytest.fixture
def reading(visit, slow_server):
    """A visitor with one table open and another being read, and the function that lets the reading finish."""
    server, gate = slow_server
    gate.unlink(missing_ok=True)
    page = visit(at=server)
    live.upload(page, "customers.csv", CUSTOMERS)
    live.give_file(page, "slow.csv", mixed_csv(megabytes=0.01))
    expect(page.get_by_text("Reading “slow.csv”")).to_be_visible(timeout=60_000)
    return page, gate.touch


def test_stopping_a_read_keeps_the_earlier_table(reading):
    page, finish = reading
    page.get_by_role("button", name="Stop").last.click()
    expect(page.get_by_text("“slow.csv” was stopped")).to_be_visible()
    finish()
    page.reload()
    live.settle(page)
    assert "customers" in table_named(page) and "204 rows" in live.answer(page)


@pytest.mark.parametrize("from_second_tab", [False, True])
def test_forgetting_during_a_read_opens_nothing(reading, from_second_tab):
    page, finish = reading
    live.forget(live.second_tab(page, "/data?data=iris") if from_second_tab else page)
    finish()
    expect(page.locator(".lab-answer")).to_contain_text("Your upload is gone")
    page.reload()
    live.settle(page)
    assert "slow" not in page.locator("body").inner_text()


def test_another_page_waits_for_the_table_that_is_being_read(reading):
    page, finish = reading
    page.get_by_test_id("stTopNavLink").filter(has_text="Evaluate").first.click()
    page.wait_for_url("**/evaluate?*")
    expect(page.get_by_text("Reading “slow.csv”")).to_be_visible()
    expect(page.locator(".lab-answer", has_text="%")).to_have_count(0)
    finish()
    expect(page.locator(".st-key-corner")).to_contain_text("slow.csv", timeout=60_000)
    expect(page.locator(".lab-answer")).to_contain_text("%", timeout=60_000)


def test_after_a_restart_both_tabs_say_that_the_upload_is_gone_and_why(visit):
    with live.server() as server:
        reloaded = visit(at=server)
        live.upload(reloaded, "customers.csv", CUSTOMERS)
        live.go_to(reloaded, "Evaluate")
        left_open = live.second_tab(reloaded)
    with live.server(port=server.port):
        reloaded.reload()
        for page in (reloaded, left_open):
            gone = "Your upload is gone. The server has been restarted"
            expect(page.locator(".lab-answer")).to_contain_text(gone, timeout=90_000)
        live.upload(reloaded, "customers.csv", CUSTOMERS)
        assert "%" in live.answer(reloaded)
        reloaded.context.close()


def test_the_phone_menu_can_be_closed_and_the_visitors_table_can_be_chosen(visit):
    page = visit(viewport={"width": 900, "height": 700})
    live.upload(page, "a-table-with-quite-a-long-name.csv", CUSTOMERS)
    yours = page.get_by_role("radio", name="Yours").bounding_box()
    choices = page.locator(".st-key-data_origin").bounding_box()
    assert yours["x"] + yours["width"] <= choices["x"] + choices["width"] + 1

    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click(timeout=10_000)
    expect(live.table_menu(page)).to_be_visible()


def test_no_popover_covers_its_own_error_and_the_paste_box_keeps_its_text(visit):
    page, text = visit("/predict?data=blobs"), "not,the\nmodels,columns"
    page.get_by_role("button", name="paste rows").click()
    page.get_by_role("textbox").fill(text)
    page.get_by_role("button", name="Use these rows").click()
    expect(page.locator(".lab-answer")).to_contain_text("was not scored", timeout=60_000)
    expect(page.locator("[data-testid=stPopoverBody]:visible")).to_have_count(0)
    page.get_by_role("button", name="paste rows").click()
    expect(page.get_by_role("textbox", name="Rows copied")).to_have_value(text)
    page.keyboard.press("Escape")
    live.settle(page)

    page.get_by_role("button", name="Open model").click()
    model = {"name": "bad.json", "mimeType": "application/json", "buffer": b"{"}
    page.locator("[data-testid=stPopoverBody] input[type=file]").set_input_files(model)
    expect(page.get_by_text("was not opened")).to_be_visible(timeout=60_000)
    expect(page.locator("[data-testid=stPopoverBody]:visible")).to_have_count(0)
