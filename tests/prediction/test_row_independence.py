"""A row with unambiguous cells gets the same probabilities alone as in its file."""

import csv
import datetime
import io

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from softmax_lab.io import read
from softmax_lab.prediction.scored import score
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec


def day(number):
    return datetime.date(2021, 1, 1) + datetime.timedelta(9 * number)


def late_day(number):
    """A date that can't be read with day and month swapped."""
    return day(number).replace(day=13 + number % 15)


def ticks(number):
    return [choice for bit, choice in enumerate(["Email", "Chat", "Post", "Phone"]) if number >> bit & 1]


# Each column's spellings of a number from 0 to 99. Training uses the first, and a scored cell any of them.
SPELLINGS = {
    "amount": [
        lambda n: f"{n * 1.25:.2f}",
        lambda n: f"{n * 1.25:.2f}".replace(".", ","),
        lambda n: f"${n * 1.25:.2f}",
    ],
    "income": [lambda n: f"{n * 1250.5:,.2f}", lambda n: f"{n * 1250.5:_.1f}".replace(".", ",").replace("_", ".")],
    "age": [lambda n: str(18 + n // 2) if n % 9 else "999", lambda n: "999.0", lambda n: str(n)],
    "level": [lambda n: f"{n / 10}" if n > 9 else "<1.0", lambda n: "< 0,5", lambda n: ">20"],
    "mass": [lambda n: f"{n} kg", lambda n: f"{n * 100} g", lambda n: f"{n} lbs", str],
    "rate": [lambda n: f"{n}%", lambda n: f"{n},5 %"],
    "share": [lambda n: f"{n / 100}", lambda n: f"{n}%"],
    "flag": [lambda n: str(n % 2), lambda n: f"{n % 2}.0"],
    "joined": [
        lambda n: f"{day(n):%d/%m/%Y}",
        lambda n: f"{late_day(n):%d/%m/%Y}",
        lambda n: f"{late_day(n):%m/%d/%Y}",
        lambda n: f"{day(n):%Y-%m-%d}",
        lambda n: f"{day(n):%d %b %y}",
    ],
    "plan": [lambda n: ["Gold", "Tin", "None"][n % 3], lambda n: [" gold", "TIN", "new"][n % 3]],
    "contact": [lambda n: ";".join(ticks(n)), lambda n: ", ".join(ticks(n)[::-1])],
    "note": [lambda n: f"parcel {n} was {['late', 'fine', 'lost'][n % 3]} again today", lambda n: f"LATE!! {n}"],
}
# With the day first in training, 01/02/2021 may still follow a file whose other dates have the month first.
UNAMBIGUOUS = SPELLINGS | {"joined": SPELLINGS["joined"][1:]}


def table_of(rows, separator=","):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([list(rows[0]), *map(dict.values, rows)])
    return read(file.getvalue().encode(), expect=list(SPELLINGS))


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    rows = [
        {name: spell[0](int(random.integers(100))) for name, spell in SPELLINGS.items()} | {"y": "abc"[row % 3]}
        for row in range(300)
    ]
    trained = train(table_of(rows), TrainingSpec.of("y", optimiser="lbfgs", shape="curves")).model
    assert trained.encoder.columns == list(SPELLINGS)
    return trained


def cells(spellings):
    spelled = st.builds(lambda spell, number: spell(number), st.sampled_from(spellings), st.integers(0, 99))
    return st.one_of(spelled, spelled, spelled, st.sampled_from(["", "n/a", "oops"]))


ROWS = st.fixed_dictionaries({name: cells(spellings) for name, spellings in UNAMBIGUOUS.items()}).map(
    lambda row: {name: row[name] for name in SPELLINGS} | {"id": "r"}
)


@settings(max_examples=30, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.lists(ROWS, min_size=2, max_size=5), st.sampled_from(",;\t"))
def test_a_row_scored_alone_gets_the_probabilities_that_it_gets_in_its_file(model, rows, separator):
    together = score(model, table_of(rows, separator)).probabilities
    alone = np.vstack([score(model, table_of([row])).probabilities for row in rows])
    np.testing.assert_allclose(alone, together, atol=1e-6)
