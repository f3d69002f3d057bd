import csv
import io

import numpy as np
from playwright.sync_api import expect

from softmax_lab import load_model
from tests.support import live

CLASSES = ["![x](y) $x$", "<b>bold</b>", "<img src=x onerror=alert(1)>"]
LEAK = "</script>*[a](b)*"


def hostile_table():
    rng, text = np.random.default_rng(0), io.StringIO()
    rows = [[round(n % 3 + rng.normal(), 3), round(rng.normal(), 3), "abc"[n % 3], CLASSES[n % 3]] for n in range(1200)]
    csv.writer(text).writerows([["<i>u</i>", "v", LEAK, "class"], *rows])
    return {"name": "<u>.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode()}


def test_a_cell_opens_its_rows_by_mouse_and_by_keyboard(visit):
    page = visit("/evaluate?data=moons&data_classes=3")

    def opens(actual, predicted, fate):
        cell = page.locator(f'[data-cell="{actual},{predicted}"]')
        count = int(cell.inner_text().split()[0])
        expect(page.get_by_role("status").filter(has_text=f"of “{actual}”, {count} (")).to_contain_text(fate)
        expect(page.get_by_role("tabpanel").locator("canvas table")).to_have_attribute(
            "aria-rowcount", str(min(count, 200) + 1)
        )
        expect(page.locator('.lab-confusion [aria-selected="true"] button')).to_have_text(cell.text_content())
        expect(cell).to_be_focused()

    page.locator('[data-cell="0,1"]').click()
    opens(0, 1, "taken for “1”")
    for key in ("ArrowUp", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    opens(2, 2, "predicted rightly")


def test_hostile_names_stay_text_from_the_upload_to_the_offline_report(visit, chrome, tmp_path):
    page = visit("/")
    page.locator("input[type=file]").first.set_input_files(hostile_table())
    page.get_by_text("1,200 rows").first.wait_for()
    live.go_to(page, "Evaluate")
    page.get_by_role("button", name=f"Leave out “{LEAK}”").click()
    page.get_by_text("All checks passed").wait_for()
    assert page.locator(".lab-confusion tbody th").all_inner_texts() == CLASSES
    main = page.get_by_test_id("stMain")
    for name in ("Each class", "Calibration", "Confident mistakes", "Earlier runs"):
        page.get_by_role("tab", name=name).click()
        live.settle(page)
        assert main.locator("img, i, u, .katex, a[href=b]").count() == 0
    for label in ("Save model", "Download the report"):
        if "report" in label:
            page.get_by_role("button", name="Report").click()
        saved = live.download(page, label)
        saved.save_as(tmp_path / saved.suggested_filename.rpartition("-")[2])
    assert load_model(tmp_path / "model.json").encoder.columns == ["<i>u</i>", "v"]

    with chrome.new_context(offline=True) as context:
        report, requests, complaints = context.new_page(), [], []
        report.on("request", lambda request: requests.append(request.url))
        for event in ("pageerror", "dialog", "console"):
            report.on(event, lambda complaint: complaints.append(str(complaint)))
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.locator("figure .cartesianlayer")).to_have_count(6, timeout=30_000)
        assert report.locator(".answer").inner_text() == page.locator(".lab-answer").inner_text()
        assert report.locator("figure").first.locator(".legendtext").all_text_contents()[:2] == CLASSES[:2]
        assert report.locator("img, i, u").count() == 0
        assert (requests, complaints) == ([report.url], [])
