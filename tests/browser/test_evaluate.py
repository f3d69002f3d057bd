import csv
import io
import sys

import numpy as np
from playwright.sync_api import expect

from softmax_lab import load_model
from tests.support import live

CLASSES = ["![x](y) $x$", "<b>bold</b>", "<img src=x onerror=alert(1)>"]
LEAK = "</script>*[a](b)*"
# The app, with a review threshold that takes long enough to show a progress bar.
SLOW_PROMISE = """
import runpy, time
from softmax_lab.evaluation.decisions import OutOfFold
quick = OutOfFold.of
OutOfFold.of = lambda *arguments: time.sleep(1.5) or quick(*arguments)
runpy.run_module("softmax_lab.cli", run_name="__main__")
"""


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
        expect(page.get_by_role("tabpanel").locator("canvas table")).to_have_attribute("aria-rowcount", str(count + 1))
        expect(page.locator('.lab-confusion [aria-selected="true"] button')).to_have_text(cell.text_content())
        expect(cell).to_be_focused()

    page.locator('[data-cell="0,1"]').click()
    opens(0, 1, "taken for “1”")
    for key in ("ArrowUp", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    opens(2, 2, "predicted rightly")


def test_hostile_names_stay_text_from_the_upload_to_the_offline_report(visit, chrome, tmp_path):
    page = visit("/data")
    page.locator("input[type=file]").first.set_input_files(hostile_table())
    page.get_by_text("1,200 rows").first.wait_for()
    live.go_to(page, "Evaluate")
    page.get_by_role("button", name=f"Leave out “{LEAK}”").click()
    page.get_by_text("All checks passed").wait_for()
    assert page.locator(".lab-confusion tbody th").all_inner_texts() == CLASSES
    main = page.get_by_test_id("stMain")
    for name in ("Each class", "Calibration", "Decisions", "Label audit", "Earlier runs"):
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


def loans():
    """1,200 loans, of which a tenth default. Those on lines 2 and 3 plainly default, but are labelled as repaid."""
    rng = np.random.default_rng(0)
    debt, age = rng.normal(size=(2, 1200)).round(3)
    late = np.where(3 * debt + rng.logistic(size=1200) > 4, "yes", "no")
    debt[:2], late[:2] = (4.5, 4), "no"
    return (
        "\n".join(["debt,age,default", *(",".join(map(str, row)) for row in zip(debt, age, late, strict=True))]) + "\n"
    )


def evaluating_loans(visit, view, **where):
    page = visit("/data", **where)
    live.give_file(page, "loans.csv", loans().encode())
    page.get_by_text("1,200 rows").first.wait_for()
    live.go_to(page, "Evaluate")
    page.get_by_role("tab", name=view).click()
    live.settle(page)
    return page


def step(page, label, steps):
    page.get_by_role("slider", name=label).focus()
    for _ in range(steps):
        page.keyboard.press("ArrowRight")
    live.settle(page)


def test_costs_and_a_promised_accuracy_move_the_regions_and_reach_the_saved_model(visit):
    page = evaluating_loans(visit, "Decisions")
    flagged = """() => document.querySelector('.js-plotly-plot').calcdata[0][0].z
        .flatMap((row) => [...row]).filter((shade) => shade > 1).length"""
    before = page.evaluate(flagged)
    step(page, "false alarms", 5)
    expect(page.get_by_text("for each 1,000 rows, against")).to_be_visible()
    assert page.evaluate(flagged) > before
    assert load_model(live.download(page, "Save model").path()).decision.costs == ((0, 1), (5, 0))

    page.get_by_role("button", name="Costs from a file").click()
    live.give_file(page, "costs.csv", b"actual,no,yes\nno,0,2\nyes,-7,0\n")
    expect(page.get_by_text("(line 3) is -7")).to_be_visible()
    live.give_file(page, "costs.csv", b"actual,no,yes\nno,0,2\nyes,7,0\n")
    expect(page.get_by_text("What it costs to predict")).to_be_visible()
    page.keyboard.press("Escape")

    page.get_by_text("Automate the sure rows").click()
    step(page, "accuracy of", 10)
    expect(page.get_by_text("of rows are automated")).to_be_visible()
    page.reload()
    live.settle(page)
    rule = load_model(live.download(page, "Save model").path()).decision
    assert (rule.costs, rule.target_accuracy) == (((0, 2), (7, 0)), 0.97)
    assert 0.5 < rule.review_below < 1


def test_a_slider_keeps_its_value_and_the_focus_through_a_progress_bar(visit):
    with live.server(launcher=(sys.executable, "-c", SLOW_PROMISE)) as slow:
        page = evaluating_loans(visit, "Decisions", at=slow)
        page.get_by_text("Automate the sure rows").click()
        live.settle(page)
        slider = page.get_by_role("slider", name="accuracy of")
        slider.press("ArrowRight")
        page.get_by_text("Finding the review threshold").wait_for()
        live.settle(page)
        expect(slider).to_have_attribute("aria-valuetext", "70%")
        expect(slider).to_be_focused()
        page.close()


def test_accepted_suggestions_make_a_corrected_table_beside_the_upload(visit):
    page = evaluating_loans(visit, "Label audit")
    for line, verdict in ((2, "Accept"), (3, "Reject")):
        page.locator('[class*="st-key-suspect_"]', has_text=f"Line {line},").get_by_text(verdict).click()
        live.settle(page)
    saved = live.download(page, "Corrected table").path().read_text("utf-8-sig")
    assert saved.splitlines() == loans().replace(",no\n", ",yes\n", 1).splitlines()
    upload = page.url
    page.get_by_role("button", name="Retrain with 1 correction").click()
    expect(page.get_by_text("agree with the model flatters it").first).to_be_visible()
    live.settle(page)
    assert page.get_by_text("Line 2,").count() == 0
    page.goto(upload)
    page.get_by_role("tab", name="Label audit").click()
    expect(page.get_by_text("Line 2,")).to_be_visible()
