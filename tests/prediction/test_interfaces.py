import codecs
import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import softmax_lab
from softmax_lab.cli import main
from softmax_lab.models.storage import to_json
from softmax_lab.schema import TypedRows
from softmax_lab.tables import Table

ADDED = [
    "prediction",
    "p(leave)",
    "p(stay)",
    "p(upgrade)",
    "reasons",
    "notes",
    "confidence",
    "runner_up",
    "needs_review",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, model, new):
    monkeypatch.chdir(tmp_path)
    Path("model.json").write_bytes(to_json(model))
    new.to_csv("new.csv", index=False)


def predict(*options, output="scored.csv"):
    assert main(["predict", "model.json", "new.csv", "-o", output, *options]) == 0
    return rows_of(output) if output.endswith(".csv") else list(openpyxl.load_workbook(output).active)


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_every_row_comes_back_in_order_as_typed():
    lines = Path("new.csv").read_text("utf-8").splitlines()
    lines[2] = '007,2023-01-05, gold ,Oslo,"$1,200.50",03,"said ""no"",\nthen left my order",'
    lines[4] = "008,2023-01-05,Gold,Oslo,12.5"
    lines[6] += ",one,more"
    Path("new.csv").write_text("\n".join(lines), "utf-8")
    typed, (header, *scored) = rows_of("new.csv"), predict()
    assert Path("scored.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert header == typed[0] + ADDED
    assert [row[:8] for row in scored] == [(row + [""] * 3)[:8] for row in typed[1:]]
    assert all(row[8] and row[12] for row in scored)
    assert [number for number, row in enumerate(scored) if row[13]] == [3, 5]
    assert "5 fields" in scored[3][13] and "“one”" in scored[5][13] and "“more”" in scored[5][13]


def test_command_and_python_agree(new):
    predict("--review-below", "0.7")
    written = pd.read_csv("scored.csv", keep_default_na=False)
    frame = softmax_lab.score(softmax_lab.load_model("model.json"), pd.read_csv("new.csv"), review_below=0.7)
    pd.testing.assert_frame_equal(frame[ADDED], written[ADDED], rtol=1e-6)
    doubtful = frame[ADDED[1:4]].max(axis=1) < 0.7
    assert 0 < doubtful.sum() < len(new)
    assert list(frame.notes) == ["Review: less than 70% sure." if flag else "" for flag in doubtful]
    assert frame.needs_review.equals(doubtful) and frame.confidence.equals(frame[ADDED[1:4]].max(axis=1))
    assert list(frame.runner_up) == [ADDED[1:4][j][2:-1] for j in frame[ADDED[1:4]].to_numpy().argsort()[:, 1]]


def test_the_summary_goes_to_standard_output_and_drift_to_standard_error(new, capsys):
    new.assign(city="Lima").to_csv("new.csv", index=False)
    _, *scored = predict("--json")
    printed = capsys.readouterr()
    summary = json.loads(printed.out)
    assert (summary["rows"], summary["noted"]) == (60, 60)
    assert summary["accuracy"] == np.mean([row[7] == row[8] for row in scored])
    assert printed.err.startswith("Drift: “city”")


def test_input_columns_with_our_names_are_kept(new):
    new.assign(Notes="mine", prediction="old").to_csv("new.csv", index=False)
    header, first, *_ = predict()
    assert header[8:] == ["Notes", "prediction", "prediction_2", *ADDED[1:5], "notes_2", *ADDED[6:]]
    assert first[8:10] == ["mine", "old"]


@pytest.mark.parametrize("output", ["scored.csv", "scored.xlsx"])
def test_formulas_stay_text_in_cells_names_classes_reasons_and_notes(fit, as_table, output):
    levels = np.resize(["=1+1", "@SUM(A1)", "+A1", "-A1"], 40)
    frame = pd.DataFrame({"=A2": levels, "size": np.arange(40) % 7 - 3.5, "y": np.resize(["=B1", "=B2"], 40)})
    Path("model.json").write_bytes(to_json(fit(as_table(frame), "y")))
    frame.loc[0, "=A2"] = "=2+2"
    frame.to_csv("new.csv", index=False)
    rows = predict(output=output)
    if output.endswith(".xlsx"):
        assert {cell.data_type for row in rows for cell in row} == {"s", "n", "b"}
        assert [cell.value for cell in rows[1][:3]] == ["=2+2", -3.5, "=B1"]
        assert rows[2][4].value + rows[2][5].value == pytest.approx(1)
    else:
        assert rows[1][:3] == ["'=2+2", "-3.5", "'=B1"]
        assert rows[1][-4].startswith("'=A2 “=2+2”") and rows[2][-5].startswith("'=A2 is @SUM(A1)")
        assert not [cell for row in rows for cell in row[:1] + row[2:] if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("model.json short.csv -o scored.csv", "lacks: “spend”"),
        ("model.json empty.csv -o scored.csv", "empty"),
        ("model.json absent.csv -o scored.csv", "absent.csv"),
        ("cut.json new.csv -o scored.csv", "damaged"),
        ("new.csv model.json -o scored.csv", "not a Softmax Lab model"),
        ("model.json new.csv -o new.csv", "also an input"),
        ("model.json new.csv -o sub/../new.csv", "also an input"),
        ("model.json new.csv -o link.csv", "also an input"),
        ("model.json new.csv -o model.json", ".csv or .xlsx"),
        ("model.json new.csv -o nowhere/scored.csv", "folder"),
        ("model.json long.csv -o scored.xlsx", "Excel"),
        ("model.json new.csv -o scored.csv --review-below 80", "from 0 to 1"),
    ],
)
def test_a_refusal_exits_with_2_and_changes_no_file(new, capsys, words, cause):
    new.drop(columns="spend").to_csv("short.csv", index=False)
    new.assign(comment=["fine " * 7000, *new.comment[1:]]).to_csv("long.csv", index=False)
    Path("empty.csv").touch()
    Path("cut.json").write_bytes(Path("model.json").read_bytes()[:500])
    Path("scored.csv").write_text("an earlier result")
    Path("link.csv").hardlink_to("new.csv")
    Path("sub").mkdir()

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    assert main(["predict", *words.split()]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and not printed.out
    assert files() == before


def test_python_keeps_the_frame_its_types_and_its_index(model, new):
    frame = new.astype({"plan": "category", "visits": "Int64", "joined": "datetime64[s]"}).set_axis([5, 3] * 30)
    scored = softmax_lab.score(model, frame)
    pd.testing.assert_frame_equal(scored.drop(columns=ADDED), frame)
    np.testing.assert_allclose(scored[ADDED[1:4]], model.probabilities(TypedRows.of(Table.from_frame(new))), rtol=1e-12)


def test_python_warns_of_drift_and_refuses_a_missing_column(model, new):
    with pytest.warns(UserWarning, match="Drift: “city”"):
        softmax_lab.score(model, new.assign(city="Lima"))
    with pytest.raises(softmax_lab.InputError, match="“city”"):
        softmax_lab.score(model, new.drop(columns="city"))


def test_the_documented_lines_run_without_streamlit():
    manual = (Path(__file__).parents[2] / "docs" / "predicting.md").read_text("utf-8")
    script = f"""
import sys, softmax_lab
assert "numpy" not in sys.modules
{manual.split("```python")[1].split("```")[0]}
assert len(scored) == 60 and len(softmax_lab.read_digit([[(0, 0), (0, 9)]])) == 10
assert "streamlit" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
