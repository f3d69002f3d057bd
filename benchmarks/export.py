"""Exported SQL: how far its probabilities are from `predict`'s, and its speed beside Python's, on DuckDB and Spark.

Spark runs locally, and needs `pip install pyspark` and Java. Its row is skipped without them.
"""

import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

from benchmarks.timing import duration, parser, print_table
from softmax_lab.models.model import Model
from softmax_lab.models.sql import to_sql
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

SPEND, PLAN = 'spend "net"; --', "it's the `plan`"
PLANS = ["Gold", "O'Brien; --", 'say "hi"', "back\\slash", "Énorme", "${HOME}"]

Engine = Callable[[Model], pd.DataFrame]


def customers(count: int, seed: int, plans: list[str]) -> pd.DataFrame:
    """Return generated rows with gaps, dates, a multi-select column, and quotes and semicolons in names and values."""
    random = np.random.default_rng(seed)

    def with_gaps(values: object) -> pd.Series:
        return pd.Series(values).mask(random.random(count) < 0.1)

    frame = pd.DataFrame(
        {
            "row": np.arange(count),
            SPEND: with_gaps(random.lognormal(3, 1, count).round(2)),
            "age": np.where(random.random(count) < 0.1, 999, random.integers(18, 80, count)),
            PLAN: with_gaps(random.choice(plans, count)),
            "active": random.random(count) < 0.5,
            "joined": with_gaps(pd.Timestamp("1965-01-01") + pd.to_timedelta(random.integers(0, 10**9, count), "s")),
            "contact": random.choice(["Chat", "Post", "Chat;Post", "Email", "Email;Chat", "Email;Post"], count),
        }
    )
    signal = (frame[SPEND] > 20).astype(int) + ((frame[PLAN] == "Gold") & (frame["age"] > 50))
    return frame.assign(y=np.array(["it's", 'a "b"; c', "plain"])[(signal + (random.random(count) < 0.3)) % 3])


def engines(file: Path) -> Iterator[tuple[str, Engine]]:
    """Yield each database's name, and a function that scores the Parquet file in it."""
    with duckdb.connect() as connection:
        connection.read_parquet(str(file)).create_view("customers")
        yield "DuckDB", lambda model: connection.execute(to_sql(model, "duckdb", "customers")).df()
    if find_spec("pyspark"):
        from pyspark.sql import SparkSession

        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.log.level": "OFF",
        }
        spark = SparkSession.builder.master("local[2]").config(map=dict(settings)).getOrCreate()
        spark.read.parquet(str(file)).createOrReplaceTempView("customers")

        def on_spark(model: Model) -> pd.DataFrame:
            scored = str(file.with_name("scored"))
            spark.sql(to_sql(model, "spark", "customers")).write.mode("overwrite").parquet(scored)
            return pd.read_parquet(scored)

        yield "Spark", on_spark
        spark.stop()


def measure(count: int) -> Iterator[list[str]]:
    """Yield a row of figures for each database and each feature set."""
    table, new = Table.from_frame(customers(2000, 0, PLANS)), customers(count, 1, [*PLANS, "never seen"])
    models = [train(table, TrainingSpec.of("y", shape=shape)).model for shape in ("plain", "pairs")]
    with TemporaryDirectory() as folder:
        new.to_parquet(file := Path(folder) / "customers.parquet", coerce_timestamps="us")
        for name, engine in engines(file):
            for model in models:
                began = time.perf_counter()
                expected = model.probabilities(model.parse(Table.from_frame(pd.read_parquet(file))))
                middle = time.perf_counter()
                result = engine(model).sort_values("row")
                seconds = time.perf_counter() - middle
                error = np.abs(result[[f"p({label})" for label in model.classes]].to_numpy() - expected).max()
                same = np.mean(result["prediction"].to_numpy() == np.array(model.classes)[expected.argmax(axis=1)])
                ratio = f"{(middle - began) / seconds:.2f}×"
                yield [name, f"{model.encoder.width}", f"{error:.1e}", f"{same:.2%}", duration(seconds), ratio]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=100_000)
    count = arguments.parse_args().rows
    header = ["Database", "Features", "Largest difference", "Same prediction", "Time", "Speed against Python"]
    print_table(f"Scoring {count:,} rows by the exported query", header, measure(count))
