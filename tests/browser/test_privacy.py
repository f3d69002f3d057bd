"""Downloads are this visitor's present result, and nobody else's."""

from playwright.sync_api import expect

from tests.support import live


def notes_file(marker):
    """Over 1 MiB, with the marker in one cell a quarter of the way down, where no sample of the file would see it."""
    notes = [marker if row == 5000 else "aaaaaa" for row in range(20_000)]
    return ("x1,x2,note\n" + "".join(f"{row % 17}.25,{row % 13}.5,{note}\n" for row, note in enumerate(notes))).encode()


def score(page, data):
    live.give_file(page, "rows.csv", data)
    expect(page.locator(".lab-answer")).to_contain_text("Scored 20,000 rows")
    live.settle(page)
    return live.download(page, "Download CSV").path().read_text("utf-8-sig")


def test_files_that_differ_in_one_cell_download_as_themselves(visit):
    anna, ben = visit("/predict?data=blobs"), visit("/predict?data=blobs")
    for page, marker in [(anna, "first1"), (anna, "second"), (ben, "third3")]:
        scored = score(page, notes_file(marker))
        assert len(scored) > 1 << 20
        assert [word for word in ("first1", "second", "third3") if word in scored] == [marker]


def test_a_download_needs_the_cookie_and_is_dead_after_forgetting(visit, server):
    owner, stranger = visit("/predict?data=blobs"), visit("/predict?data=blobs")
    score(owner, notes_file("secret"))
    address = server.url + owner.get_by_role("link", name="Download CSV").get_attribute("href")
    answer = owner.request.get(address)
    assert "secret" in answer.text() and answer.headers["cache-control"] == "no-store"
    assert stranger.request.get(address).status == 404
    stranger.context.clear_cookies()
    assert stranger.request.get(address).status == 404

    live.forget(live.second_tab(owner))
    assert owner.request.get(address).status == 404
    owner.get_by_role("link", name="Download CSV").click()
    expect(owner.locator(".lab-refusal")).to_contain_text("no longer here")
