import datetime

import numpy as np
import pandas as pd
import pytest

from softmax_lab.io import read
from softmax_lab.training.run import train
from softmax_lab.training.specs import propose

FILLER = ["the", "service", "was", "very", "quite", "today", "again", "really", "my", "order", "support", "price"]


def _customers(rows, seed):
    """An identifier, a date, two categories, two numbers (one with gaps), free text and three classes."""
    rng = np.random.default_rng(seed)
    days, spend, visits = rng.integers(900, size=rows), rng.gamma(3, 500, rows).round(2), rng.integers(30, size=rows)
    plan = rng.choice(["Gold", "Silver", "Basic"], rows)
    scores = np.column_stack([0 * days, spend / 600 - 2.5 + (plan == "Gold"), (days - 420) / 200 - visits / 15])
    y = (scores + 0.6 * rng.gumbel(size=(rows, 3))).argmax(axis=1)
    moods = np.array(["fine", "great", "awful"])[np.where(rng.random(rows) < 0.5, y, rng.integers(3, size=rows))]
    return pd.DataFrame(
        {
            "id": [f"{number:05}" for number in rng.permutation(rows)],
            "joined": [datetime.date(2022, 1, 1) + datetime.timedelta(int(day)) for day in days],
            "plan": plan,
            "city": rng.choice(["Zürich", "São Paulo", "Oslo"], rows),
            "spend": np.where(rng.random(rows) < 0.05, np.nan, spend),
            "visits": visits,
            "comment": [" ".join([*rng.choice(FILLER, 6), mood]) for mood in moods],
            "outcome": np.array(["stay", "upgrade", "leave"])[y],
        }
    )


def _table(frame, **options):
    return read(frame.to_csv(index=False, **options).encode(), "rows.csv")


def _fit(table, target, **settings):
    return train(table, propose(table, target).updated(**{"shape": "plain", "choose_l2": False} | settings)).model


@pytest.fixture(scope="session")
def customers():
    return _customers


@pytest.fixture(scope="session")
def as_table():
    return _table


@pytest.fixture(scope="session")
def fit():
    return _fit


@pytest.fixture(scope="session")
def model():
    return _fit(_table(_customers(1200, 0)), "outcome", shape="pairs", l2=0.01)


@pytest.fixture
def new():
    return _customers(60, 1)
