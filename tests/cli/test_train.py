import json
import shlex

import numpy as np
import pytest

from softmax_lab import load_model
from softmax_lab.cli import main
from softmax_lab.io import write
from softmax_lab.tables import Table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    u, v, noise = rng.normal(size=(3, 1100)).round(3)
    y = np.where(u + noise > 0, "yes", "no")
    clean = {"u": u, "v": v, "site": rng.choice(list("abcdefgh"), 1100), "y": y}
    (tmp_path / "clean.csv").write_bytes(write(Table.of("", clean), "csv"))
    y = np.append(y[:-1], "yse")
    faulty = Table.of("", clean | {"y": y, "it's $known": y}).take(np.arange(1300) % 1099 + 1)
    (tmp_path / "faulty.csv").write_bytes(write(faulty, "csv"))
    return tmp_path


def status(*words):
    try:
        return main(["train", "--target", "y", *words])
    except SystemExit as refusal:  # argparse's own
        return refusal.code


def record(capsys, *words):
    assert status(*words, "--json") == 0
    return json.loads(capsys.readouterr().out)


def test_it_saves_the_model_and_the_report_that_it_describes(folder, capsys):
    found = record(capsys, "clean.csv", "--shape", "plain", "-o", "model.json", "--report", "report.html")
    assert load_model("model.json").estimate.accuracy == found["held_out"]["accuracy"]
    assert f"right in {found['held_out']['accuracy']:.1%} of new rows" in (folder / "report.html").read_text("utf-8")
    assert found["checks"] == []


def test_the_printed_options_remedy_the_checks(capsys):
    words = ["faulty.csv", "--shape", "plain"]
    assert [found["kind"] for found in record(capsys, *words)["checks"]] == ["leak", "duplicates", "rare classes"]
    assert status(*words) == 0
    lines = capsys.readouterr().out.splitlines()
    added = [word for line in lines if ": add " in line for word in shlex.split(line.partition(": add ")[2])]
    assert added == ["--ignore", "it's $known", "--drop-duplicates", "--drop-below", "2"]
    after = record(capsys, *words, *added)
    assert (after["checks"], after["rows"], after["classes"]) == ([], 1098, ["no", "yes"])


def test_a_remedy_overrules_an_earlier_option(capsys):
    words = ["clean.csv", "--ignore", "u", "--shape", "plain", "--l2", "1"]
    [found] = record(capsys, *words)["checks"]
    assert found["remedy"]["options"] == ["--shape", "auto", "--l2", "auto"]
    assert record(capsys, *words, *found["remedy"]["options"])["checks"][0]["remedy"] is None


def test_settings_reach_the_run(capsys):
    words = ["clean.csv", "--shape", "curves", "--l2", "0.02", "--test-share", "0.5"]
    found = record(capsys, *words)
    assert (found["shape"], found["l2"], found["held_out"]["rows"]) == ("curves", 0.02, 550)
    assert record(capsys, *words, "--seed", "1")["held_out"]["log_loss"] != found["held_out"]["log_loss"]
    assert "“site” kept together" in record(capsys, *words, "--group", "site")["held_out"]["method"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("absent.csv", "absent.csv"),
        ("clean.csv --target nothing", "nothing"),
        ("clean.csv --ignore w", "“w”"),
        ("clean.csv --ignore u v site", "No column is left"),
        ("clean.csv --kind u=colour", "--kind"),
        ("clean.csv --l2 -1", "--l2"),
        ("clean.csv --l2 nan", "--l2"),
        ("clean.csv --test-share 25", "--test-share"),
        ("clean.csv --seed -1", "--seed"),
        ("clean.csv --latest site", "no dates"),
        ("clean.csv --shape strokes", "pictures"),
        ("clean.csv --pool-below 5000", "two classes"),
        ("clean.csv --drop-below 5000", "two classes"),
        ("clean.csv --report clean.csv", ".html"),
        ("clean.csv --weights u", "negative on lines"),
        ("clean.csv --weights y", "is the target"),
        ("clean.csv --report ./model.json", "different files"),
        ("clean.csv --report absent/report.html", "does not exist"),
    ],
)
def test_unusable_input_exits_with_2_and_changes_no_file(folder, capsys, words, cause):
    (folder / "model.json").write_text("an earlier model")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert status("-o", "model.json", "--report", "report.html", *words.split()) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert cause in err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_reports_coefficients_come_from_the_rows_that_were_trained_on(folder):
    header, *rows = (folder / "clean.csv").read_text("utf-8").splitlines()
    (folder / "doubled.csv").write_text("\n".join([header, *rows, *rows]), "utf-8")
    tables = []
    for name in ("clean", "doubled"):
        assert status(f"{name}.csv", "--shape", "plain", "--drop-duplicates", "--report", f"{name}.html") == 0
        page = (folder / f"{name}.html").read_text("utf-8")
        tables.append(page[page.index('<h2 id="coefficients">') : page.index('<h2 id="made">')])
    assert "Std. error" in tables[0]
    assert tables[0] == tables[1]
