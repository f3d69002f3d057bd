"""What a visitor keeps, and what nobody else sees. The `visit` fixture also fails on a request to another address."""

import csv
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support import live, proxy
from tests.support.samples import mixed_csv

PAGES = ["Train", "Explain", "Evaluate", "Coefficients", "Predict", "Draw", "Data"]


def test_a_deep_link_on_a_cold_server_keeps_its_settings_through_every_page(visit):
    query = "data=moons&data_rows=300&data_classes=2&rate=0.2&steps=50&degree=3"
    with live.server() as cold:
        page = visit(f"/train?{query}", at=cold)
        first = live.answer(page)
        for title in [*PAGES[1:], "Train"]:
            live.go_to(page, title)
            assert live.answer(page)
            assert set(query.split("&")) <= set(page.url.partition("?")[2].split("&"))
        assert live.answer(page) == first
        expect(page.get_by_test_id("stSlider").filter(has_text="Learning rate")).to_contain_text("0.2")


def test_work_outlasts_a_reload_and_a_bad_file_but_is_nobody_elses(visit, server):
    owner = visit()
    live.upload(owner, "salaries.csv", mixed_csv(megabytes=0.02))
    live.go_to(owner, "Evaluate")
    verdict = live.answer(owner)
    assert re.fullmatch(r"table=[0-9a-f]{16}", owner.url.partition("?")[2])

    other = visit(owner.url.removeprefix(server.url))
    assert "only be opened in the browser that uploaded it" in live.answer(other)
    other.get_by_role("button", name="Open an example").click()
    live.settle(other)
    for title in ("Predict", "Data"):
        assert not any(word in other.content() for word in ("salaries", "upgrades", "measure_1"))
        live.go_to(other, title)
    assert "342 rows" in live.answer(other)

    live.go_to(owner, "Data")
    owner.locator("input[type=file]").first.set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"\n"})
    expect(owner.get_by_text("was not opened")).to_be_visible(timeout=60_000)
    live.go_to(owner, "Evaluate")
    owner.reload()
    live.settle(owner)
    assert live.answer(owner) == verdict

    live.forget(owner)
    owner.reload()
    live.settle(owner)
    assert "Your upload is gone. It was erased" in live.answer(owner)
    assert not any(word in owner.content() for word in ("salaries", "upgrades"))


def test_names_that_look_like_markup_stay_text_on_every_page(visit):
    names = ["![a](/planted.png)", "<img src=/planted.png>", "$\\frac{$ :red[x]", "<a href='/planted'>=1+1</a>"]
    rng, file = np.random.default_rng(0), io.StringIO()
    y = rng.integers(4, size=120)
    columns = [(y + rng.normal(size=120)).round(2), rng.normal(size=120).round(2), rng.choice(names, 120)]
    csv.writer(file).writerows([names, *zip(*columns, np.array(names)[y], strict=True)])
    page, asked = visit(), []
    page.on("request", lambda request: asked.append(request.url))
    live.upload(page, "![b](planted.png).csv", file.getvalue().encode())
    for title in PAGES:
        live.go_to(page, title)
        assert page.locator("img[src*=planted], a[*|href*=planted], .katex-error").count() == 0
    assert names[3] in live.answer(page)
    assert not [url for url in asked if "planted" in url]


@pytest.mark.skipif(not proxy.NGINX, reason="This needs nginx.")
def test_replicas_behind_the_documented_proxy_take_an_upload_and_give_a_download(visit):
    with proxy.replicas(user="anna:{PLAIN}secret") as front:
        page = visit(at=front, http_credentials={"username": "anna", "password": "secret"})
        live.upload(page, "customers.csv", mixed_csv(megabytes=0.05))
        live.go_to(page, "Predict")
        page.reload()
        live.settle(page)
        rows = list(csv.DictReader(live.download(page, "Download CSV").path().read_text("utf-8-sig").splitlines()))
        assert len(rows) == 510
        assert {row["prediction"] for row in rows} == {"stays", "upgrades", "leaves"}
        assert page.context.browser.new_context().request.get(front.url).status == 401


def test_the_keyboard_goes_from_a_menu_straight_into_it(visit):
    page = visit()
    live.table_menu(page).press("Enter")
    forget = page.get_by_role("button", name="Forget my data now")
    expect(forget).to_be_visible()
    page.keyboard.press("Tab")
    expect(forget).to_be_focused()
