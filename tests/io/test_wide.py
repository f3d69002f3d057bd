"""The shortcut for wide tables of measurements finds what a look at each column finds."""

import numpy as np
import pandas as pd
import pytest

from softmax_lab.io import read
from softmax_lab.schema import profile
from softmax_lab.schema.measurements import measurements
from softmax_lab.tables import Table


@pytest.mark.parametrize("separator", [",", ";", None])
def test_columns_summarised_together_have_the_profiles_that_they_have_alone(monkeypatch, separator):
    rng = np.random.default_rng(0)
    columns = {}
    for number in range(150):
        values = (rng.normal(rng.choice([0, 0.5, 5, 30_000]), rng.choice([0.1, 1, 50]), 40)).round(rng.integers(5))
        values[rng.random(40) < rng.choice([0, 0.1, 0.7])] = rng.choice([np.nan, 0, 999, -99, 999.9, -1, 9])
        columns[f"{rng.choice(['gene', 'date', 'id'])} {number}"] = values
    frame = pd.DataFrame(columns)

    def table():
        return read(frame.to_csv(index=False, sep=separator).encode()) if separator else Table.from_frame(frame)

    assert 30 < len(list(measurements(table().columns, 20_000))) < 120
    together = profile(table())
    monkeypatch.setattr("softmax_lab.schema.measurements.MOST_ROWS", 0)
    assert together == profile(table())
