"""A file that is scored in blocks gives what it gives when it is read whole."""

import gzip
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from softmax_lab import limits
from softmax_lab.cli import main
from softmax_lab.io import read
from softmax_lab.io.blocks import read_blocks
from softmax_lab.models.storage import to_json


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    Path("model.json").write_bytes(to_json(model))


@pytest.fixture
def small_blocks(monkeypatch):
    def shrink():
        monkeypatch.setattr("softmax_lab.io.blocks.BLOCK_BYTES", 15_000)
        monkeypatch.setattr("softmax_lab.io.blocks.BLOCK_CELLS", 1000)
        monkeypatch.setattr("softmax_lab.prediction.files.BLOCK_PROBABILITIES", 300)
        monkeypatch.setattr(limits, "FILE_BYTES", 20_000)

    return shrink


@pytest.fixture
def predict(capsys):
    def run(name, *options, output="scored.csv", status=0):
        assert main(["predict", "model.json", name, "-o", output, "--json", *options]) == status
        return json.loads(capsys.readouterr().out or "null")

    return run


def messy(frame):
    frame = frame.assign(comment=frame.comment.where(frame.index % 7 > 0, frame.comment + ',\n"and" more'))
    lines = frame.to_csv(index=False).splitlines(keepends=True)
    middle = next(place for place in range(300, 400) if lines[place][0].isdigit())
    return "".join(["Customers\n\n", *lines[:middle], "\n", lines[0], "1,2\n", *lines[middle:], "\n(600 rows)\n"])


FORMS = {
    "messy": lambda frame: messy(frame).encode(),
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False).encode()),
    "utf-16": lambda frame: frame.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "old mac": lambda frame: frame.to_csv(index=False, lineterminator="\r").encode(),
    "accents late": lambda frame: frame.sort_values("city").to_csv(index=False).encode("cp1252"),
    "no header": lambda frame: frame.to_csv(index=False, header=False, sep=";", decimal=",").encode().rstrip(),
    "date order late": lambda frame: (
        frame.sort_values("joined", key=lambda days: pd.to_datetime(days).dt.day)
        .assign(joined=lambda rows: pd.to_datetime(rows.joined).dt.strftime("%d/%m/%Y"))
        .to_csv(index=False)
        .encode()
    ),
    "parquet": lambda frame: frame.to_parquet(row_group_size=250),
}


@pytest.mark.parametrize("form", FORMS)
def test_blocks_give_the_same_file_and_figures(customers, predict, small_blocks, form):
    Path("rows").write_bytes(FORMS[form](customers(600, 3)))
    options = {"sep": {"utf-16": "\t", "no header": ";"}.get(form, ","), "dtype": str}
    whole, written = predict("rows"), pd.read_csv("scored.csv", **options)
    small_blocks()
    assert len(list(read_blocks(io.BytesIO(Path("rows").read_bytes())))) > 2
    parts, again = predict("rows"), pd.read_csv("scored.csv", **options)
    assert parts.pop("metrics")["log_loss"] == pytest.approx(whole.pop("metrics")["log_loss"])
    assert parts | {"notices": None} == whole | {"notices": None}
    rounded = [*written.filter(like="p("), "confidence"]  # their last digit depends on the order of sums
    pd.testing.assert_frame_equal(again.drop(columns=rounded), written.drop(columns=rounded))
    numbers = [frame[rounded].replace(",", ".", regex=True).astype(float) for frame in (again, written)]
    np.testing.assert_allclose(*numbers, rtol=1e-5)


def test_every_line_keeps_its_number_and_its_fate_across_blocks(customers, small_blocks):
    def lines(tables):
        skipped = sorted((int(line), one.reason) for table in tables for one in table.skipped for line in one.lines)
        return np.concatenate([table.lines for table in tables]).tolist(), skipped

    expected = lines([read(data := messy(customers(600, 3)).encode())])
    small_blocks()
    assert lines([block.table for block in read_blocks(io.BytesIO(data))]) == expected


def test_a_fault_late_in_the_file_leaves_no_output(customers, predict, small_blocks):
    Path("rows").write_bytes(gzip.compress(customers(900, 3).to_csv(index=False).encode())[:-500])
    small_blocks()
    predict("rows", status=2)
    assert sorted(path.name for path in Path().iterdir()) == ["model.json", "rows"]


def test_drift_is_found_in_a_sample_of_all_the_blocks_and_can_fail_the_job(
    customers, predict, small_blocks, monkeypatch
):
    frame = customers(900, 3)
    frame.to_csv("same.csv", index=False)
    frame.assign(city=frame.city.where(frame.index < 450, "Lima")).to_csv("moved.csv", index=False)
    small_blocks()
    monkeypatch.setattr("softmax_lab.prediction.files.DRIFT_ROWS", 300)
    assert predict("same.csv", "--fail-on-drift")["drift"] == []
    assert predict("moved.csv", "--fail-on-drift", status=3)["drift"][0].startswith("“city”")
    assert len(pd.read_csv("scored.csv")) == 900


def test_parquet_passes_through_with_its_types(customers, predict, small_blocks):
    frame = customers(400, 3).astype({"plan": "category", "visits": "int8"}).assign(tags=[["a"], []] * 200)
    pq.write_table(given := pa.Table.from_pandas(frame).replace_schema_metadata(), "rows.parquet")
    small_blocks()
    predict("rows.parquet", output="scored.parquet")
    predict("rows.parquet")
    scored, text = pq.read_table("scored.parquet"), pd.read_csv("scored.csv")
    assert scored.select(given.column_names).to_pylist() == given.to_pylist()
    assert scored.select(given.column_names).schema == pq.read_schema("rows.parquet")
    np.testing.assert_allclose(scored["p(stay)"].to_numpy(), text["p(stay)"], rtol=1e-6)
    assert (scored["needs_review"].type, text.tags[0]) == (pa.bool_(), '["a"]')


def test_text_goes_into_parquet_as_it_was_typed(new, predict):
    new.to_csv("rows.csv", index=False)
    predict("rows.csv", "--no-reasons", output="scored.parquet")
    scored = pd.read_parquet("scored.parquet")
    assert scored.id.tolist() == new.id.tolist() and "reasons" not in scored


def test_json_gives_the_full_metrics_of_the_labelled_rows(new, predict):
    from sklearn.metrics import f1_score, log_loss

    new.assign(outcome=new.outcome.where(new.index < 40)).to_csv("rows.csv", index=False)
    metrics, scored = predict("rows.csv")["metrics"], pd.read_csv("scored.csv")[:40]
    assert metrics["log_loss"] == pytest.approx(log_loss(scored.outcome, scored.filter(like="p(")), rel=1e-5)
    assert metrics["macro_f1"] == pytest.approx(f1_score(scored.outcome, scored.prediction, average="macro"))
