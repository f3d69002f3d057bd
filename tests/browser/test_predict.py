import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import softmax_lab
from softmax_lab.cli import main
from tests.support import live


def passengers(rows, seed):
    """A generated passenger list: names with commas and quotes, ages with gaps, and the target second."""
    rng = np.random.default_rng(seed)
    deck, sex, age = rng.integers(1, 4, rows), rng.choice(["female", "male"], rows), rng.integers(1, 70, rows)
    return pd.DataFrame(
        {
            "PassengerId": np.arange(rows) + 1,
            "Survived": (3 * (sex == "female") - 0.5 * deck - age / 60 + rng.logistic(size=rows) > 0).astype(int),
            "Deck": deck,
            "Name": [f'Ødegård{number}, Mx. Kim "K"' for number in 1000 + rng.permutation(9000)[:rows]],
            "Sex": sex,
            "Age": pd.Series(age, dtype="Int64").mask(rng.random(rows) < 0.2),
            "Fare": (rng.gamma(4, 15, rows) / deck).round(2),
        }
    )


def says(page, words):
    page.locator(".lab-answer", has_text=words).wait_for()


def download(page, label, folder):
    saved = live.download(page, label)
    path = folder / saved.suggested_filename
    saved.save_as(path)
    return path


def test_from_an_upload_to_the_scored_file_and_on_to_a_colleague(visit, tmp_path):
    old, new = tmp_path / "voyage.csv", tmp_path / "next.csv"
    passengers(300, 0).to_csv(old, index=False)
    passengers(40, 1).drop(columns="Survived").to_csv(new, index=False)
    page = visit("/")
    page.locator("input[type=file]").set_input_files(old)
    says(page, "“Survived”")
    live.go_to(page, "Predict")
    page.locator(".st-key-predict_file_intake input[type=file]").set_input_files(new)
    says(page, "Scored 40 rows")
    live.settle(page)
    scored, book, model = (download(page, label, tmp_path) for label in ("Download CSV", "Excel", "Save model"))

    header, *rows = csv.reader(io.StringIO(scored.read_text("utf-8-sig")))
    added = ["prediction", "p(0)", "p(1)", "reasons", "notes", "confidence", "runner_up", "needs_review"]
    assert (scored.name, header[6:]) == ("next-scored.csv", added)
    assert [row[:6] for row in [header, *rows]] == list(csv.reader(io.StringIO(new.read_text("utf-8"))))
    assert main(["predict", str(model), str(new), "-o", str(tmp_path / "command.csv")]) == 0
    assert scored.read_bytes() == (tmp_path / "command.csv").read_bytes()
    frame = softmax_lab.score(softmax_lab.load_model(model), pd.read_csv(new))
    in_book = [row[8] for row in openpyxl.load_workbook(book).active.iter_rows(min_row=2, values_only=True)]
    assert in_book == pytest.approx(list(frame["p(1)"]), rel=1e-6)

    page.get_by_role("radio", name="One row").click()
    for sex, predicted in (("female", "1"), ("male", "0")):
        page.get_by_role("combobox", name="Sex").click()
        page.get_by_role("option", name=sex, exact=True).click()
        says(page, f"Predicted “{predicted}”")
        page.locator(".st-key-predict_waterfall", has_text=f"Sex is {sex}").wait_for()

    with live.server("--model", str(model)) as shared:
        colleague = visit("/", at=shared)
        colleague.get_by_text("the model that this server shares").wait_for()
        colleague.get_by_role("button", name="paste rows").click()
        colleague.get_by_role("textbox").fill(pd.read_csv(new).to_csv(index=False, sep="\t"))
        colleague.get_by_role("button", name="Use these rows").click()
        says(colleague, "Scored 40 rows")
        colleague.keyboard.press("Escape")
        pasted = pd.read_csv(download(colleague, "Download CSV", tmp_path), sep="\t")
        assert list(pasted["p(1)"]) == pytest.approx(list(frame["p(1)"]), rel=1e-6)
        colleague.close()
