"""Where a table comes from: a generator, a bundled example, an upload or a painting."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from softmax_core.synthetic import generate
from softmax_lab import examples
from softmax_lab.io import memory_needed
from softmax_lab.tables import AUTOMATIC, Dialect, Table
from softmax_lab.training.specs import TrainingSpec

Origin = Literal["generated", "example", "upload", "painted"]
GENERATED = "generated"  # the key of a tab's generated points
READING_PEAK = 8  # reading plain text takes about this many times its size


@dataclass(frozen=True, eq=False)
class File:
    """A file that a visitor has uploaded or pasted."""

    name: str
    data: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        """A hash of its name and all its bytes."""
        return hashlib.sha256(self.name.encode(errors="replace") + hashlib.sha256(self.data).digest()).hexdigest()

    @cached_property
    def memory(self) -> int:
        """About how many bytes it takes while it is unpacked and read."""
        return len(self.data) + memory_needed(self.data, self.name)

    @property
    def job_size(self) -> int:
        """The `size` of a job that reads it: that of a plain text file which would take as much memory."""
        return self.memory // READING_PEAK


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
    """A table with its training spec, and what it was made from."""

    origin: Origin
    table: Table
    spec: TrainingSpec  # its target is "" until there is one
    made_from: Generator | str | File | None = None  # the generator, the example's name or the uploaded file
    read_seconds: float = 0.0
    key: str = ""  # GENERATED, the example's name, or the opaque id that a workspace gives an own table
    dialect: Dialect = AUTOMATIC  # the reading options that the visitor chose
    made_at: float = field(default_factory=time.monotonic)
    # Other reading options may give other columns. These are the specs that those had, by their names.
    other_specs: Mapping[tuple[str, ...], TrainingSpec] = field(default_factory=dict)

    @property
    def public(self) -> bool:
        """Whether anyone can make this table again, so that its results may be shared and a link can open it."""
        return self.origin in ("generated", "example")

    @property
    def sheet(self) -> str | None:
        """The workbook's sheet that the table was read from."""
        return self.table.dialect.sheet if self.table.dialect else None

    @property
    def title(self) -> str:
        """The table's name, with its sheet's if the workbook has several."""
        name = self.table.name or "Your table"
        return f"{name}: {self.sheet}" if len(self.table.sheets) > 1 else name


@lru_cache(maxsize=64)
def generated(generator: Generator) -> Source:
    """Return generated points. They start with gradient descent, since they are there for watching it learn."""
    began = time.perf_counter()
    X, y = generate(
        generator.name, rows=generator.rows, classes=generator.classes, noise=generator.noise, seed=generator.seed
    )
    table = Table.of(generator.name, {"x1": X[:, 0].round(4), "x2": X[:, 1].round(4), "class": y})
    spec = TrainingSpec.of("class", optimiser="batch")
    return Source("generated", table, spec, generator, time.perf_counter() - began, GENERATED)


@lru_cache(maxsize=len(examples.EXAMPLES))
def example(name: str) -> Source:
    """Return the bundled example with this name, and the spec that it opens with."""
    began, about = time.perf_counter(), examples.EXAMPLES[name]
    table = examples.load(name)
    spec = TrainingSpec.of(about.target, **about.options)
    return Source("example", table, spec, name, time.perf_counter() - began, name)
