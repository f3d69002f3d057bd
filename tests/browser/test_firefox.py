"""One walk through every page in Firefox, with an upload and a download."""

import csv
import os

import pytest

from app import PAGES
from tests.support import firefox, live
from tests.support.samples import mixed_csv


def test_every_page_works_in_firefox_from_an_upload_to_its_scored_file(tmp_path):
    if firefox.FIREFOX is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("This needs Firefox on PATH.")
    (table := tmp_path / "customers.csv").write_bytes(mixed_csv(megabytes=0.02))
    with live.server() as server, firefox.firefox(tmp_path) as browser:
        browser.open(server.url)
        browser.settle()
        browser.give_file(table)
        browser.text(".lab-answer", "204 rows")
        for page in sorted(PAGES, key=lambda name: name == "predict"):
            browser.settle()
            browser.click("[data-testid=stTopNavLink]", page.title())
            browser.wait_for(f"location.pathname === '/{page}' && location.search")
            browser.settle()
            shown = browser.text("[data-testid=stMain]")
            assert len(shown) > 100 and "Something went wrong" not in shown
            if page == "course":  # whose first lesson brings its own data
                browser.click("[data-testid=stTopNavLink]", "Data")
                browser.wait_for("location.pathname === '/data'")
                browser.settle()
                browser.give_file(table)
            browser.text(".st-key-corner", "customers")

        browser.text(".lab-answer", "Scored 204 rows")
        browser.click('a[href^="/download/"]', "Download CSV")
        scored = tmp_path / "customers-scored.csv"
        firefox.eventually(lambda: scored.exists() and scored.stat().st_size, "the download")
        assert browser.errors == []
    given, got = (list(csv.reader(path.read_text("utf-8-sig").splitlines())) for path in (table, scored))
    assert [row[: len(given[0])] for row in got] == given
    assert {row[got[0].index("prediction")] for row in got[1:]} <= {"stays", "upgrades", "leaves"}
