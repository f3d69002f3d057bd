"""Where a visitor's table comes from, and the spec that goes with it."""

import hashlib
import time
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from softmax_core.synthetic import generate
from softmax_lab import examples
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec

Origin = Literal["generated", "example", "upload", "painted"]


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.name.encode(errors="replace") + hashlib.sha256(self.data).digest()).hexdigest()


@dataclass(frozen=True)
class Generator:
    """The settings of generated data. The defaults give the classic four blobs."""

    name: str = "blobs"
    rows: int = 5000
    classes: int = 4
    noise: float = 1.0
    seed: int = 13


@dataclass(frozen=True, eq=False)
class Source:
    origin: Origin
    table: Table
    spec: TrainingSpec  # its target is "" until there is one
    made_from: Generator | str | File | None = None  # the generator, the example's name or the uploaded file
    read_seconds: float = 0.0

    @property
    def public(self) -> bool:
        """Anyone can make this table again, so its results may be shared and its settings may go in a link."""
        return self.origin in ("generated", "example")


@lru_cache(maxsize=32)
def generated(generator: Generator) -> Source:
    """Generated points start with batch descent, since they are there for watching it learn."""
    began = time.perf_counter()
    X, y = generate(
        generator.name, rows=generator.rows, classes=generator.classes, noise=generator.noise, seed=generator.seed
    )
    table = Table.of(generator.name, {"x1": X[:, 0].round(4), "x2": X[:, 1].round(4), "class": y})
    return Source(
        "generated", table, TrainingSpec.of("class", optimiser="batch"), generator, time.perf_counter() - began
    )


@lru_cache(maxsize=len(examples.EXAMPLES))
def example(name: str) -> Source:
    began = time.perf_counter()
    table = examples.load(name)
    return Source("example", table, TrainingSpec.of(examples.EXAMPLES[name].target), name, time.perf_counter() - began)
