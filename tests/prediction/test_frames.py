"""Probabilities alone, and scoring in partitions."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import softmax_lab
from softmax_lab.prediction.frames import predict_proba


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame[:1],
        lambda frame: frame.astype({"visits": "Int16", "plan": "category", "joined": "datetime64[ns]"}),
        lambda frame: frame.assign(spend=frame.spend.mask(frame.index < 5, np.inf), visits=frame.visits.astype(str)),
        lambda frame: frame.rename(columns=str.upper),
        lambda frame: frame[["comment", "visits", "spend", "city", "plan", "joined"]],
    ],
)
def test_probabilities_alone_are_those_of_the_scored_frame(model, new, change):
    expected = softmax_lab.score(model, change(new)).filter(like="p(")
    np.testing.assert_allclose(predict_proba(model, change(new)), expected, rtol=1e-12)


def test_a_missing_code_in_a_numeric_column_is_missing(fit, as_table):
    ages = np.where(np.arange(200) % 10, 20 + np.arange(200) % 47, 999)
    model = fit(as_table(pd.DataFrame({"age": ages, "y": np.where(ages > 40, "old", "young")})), "y")
    coded, blank, old = predict_proba(model, pd.DataFrame({"age": [999, np.nan, 998]}))
    assert np.array_equal(coded, blank) and not np.allclose(coded, old)


def test_an_empty_partition_gets_the_same_columns(model, new):
    pd.testing.assert_frame_equal(softmax_lab.score(model, new[:0]), softmax_lab.score(model, new)[:0])


def test_a_model_that_has_been_used_survives_pickling(model, new):
    expected = softmax_lab.score(model, new)
    pd.testing.assert_frame_equal(softmax_lab.score(pickle.loads(pickle.dumps(model)), new), expected)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_partitions_on_a_dask_cluster_give_what_the_whole_gives(model, customers):
    import dask.dataframe as dd
    from dask.distributed import Client

    manual = (Path(__file__).parents[2] / "docs" / "predicting.md").read_text("utf-8")
    frame = customers(300, 2).astype({"joined": "datetime64[s]"})
    names = {"rows": dd.from_pandas(frame, npartitions=7), "model": model, "sample": frame, "score": softmax_lab.score}
    with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None):
        exec(manual.split("# Dask\n")[1].split("```")[0], names)
        scored = names["scored"].compute()
    added = [name for name in scored if name not in frame]
    pd.testing.assert_frame_equal(scored[added], softmax_lab.score(model, frame)[added], check_dtype=False, rtol=1e-5)
