"""Scoring a file: whole, or block by block with a running summary, so that it may be of any length."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import BinaryIO, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from softmax_lab.io import read
from softmax_lab.io.blocks import Block, read_blocks
from softmax_lab.models.model import Model
from softmax_lab.prediction.agreement import Agreement
from softmax_lab.prediction.drift import drift
from softmax_lab.prediction.scored import Scored, are_training_rows, labelled_sums, score_rows
from softmax_lab.prediction.summary import Summary
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import Kind
from softmax_lab.tables import AUTOMATIC, Column, Dialect, Table
from softmax_lab.tables.arrays import Floats
from softmax_lab.wording import counted

BLOCK_PROBABILITIES = 1_000_000  # the most that are held at a time
DRIFT_ROWS, DRIFT_CELLS = 100_000, 4_000_000  # of a longer file, a random sample of at most this is checked for drift
METRIC_PROBABILITIES = 4_000_000  # likewise, for the metrics other than the accuracy
_PARTICULARS = re.compile(r"(?<!^In )(?<!^)“[^”]*”|\(lines? [^)]*\)|[\d,.]+ (?:row|line|cell)s?|-?\d[\d,.]*")

Piece = TypeVar("Piece")


def read_for(
    model: Model, data: bytes, name: str = "", dialect: Dialect = AUTOMATIC, progress: Progress = unwatched
) -> Table:
    """Read a file that is to be scored. The model's column names help to find its header."""
    return read(data, name, dialect, expect=model.encoder.columns, messages=reads_messages(model), progress=progress)


def blocks_for(model: Model, file: BinaryIO, name: str = "", dialect: Dialect = AUTOMATIC) -> Iterator[Block]:
    """As `read_for`, for a seekable file of any length."""
    return read_blocks(file, name, dialect, expect=model.encoder.columns, messages=reads_messages(model))


def one_ahead(items: Iterable[Piece]) -> Generator[Piece, None, None]:
    """Yield the items, making the next in another thread while the caller uses this one.

    Reading, scoring and writing take about equally long, and spend most of it in Arrow and NumPy, outside the GIL.
    """
    iterator = iter(items)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, iterator, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, iterator, None)
            yield item


def reads_messages(model: Model) -> bool:
    """Return whether the model's only input is one column of free text."""
    return [encoder.kind for encoder in model.encoder.column_encoders] == [Kind.TEXT]


@dataclass(frozen=True, eq=False)
class _Labelled:
    """Some rows' class indices and probabilities."""

    y: NDArray[np.intp]  # (rows,)
    probabilities: Floats  # (rows, classes)

    def take(self, rows: NDArray[np.intp]) -> "_Labelled":
        return _Labelled(self.y[rows], self.probabilities[rows])


class _Sample(Generic[Piece]):
    """A uniform random sample of rows that arrive in pieces. It holds them all until there are more than `most`."""

    def __init__(self, most: int, take: Callable[[Piece, NDArray[np.intp]], Piece]) -> None:
        self.pieces: list[Piece] = []
        self._most, self._take, self._rate, self._random = most, take, 1.0, np.random.default_rng(0)
        self._keys: list[Floats] = []  # a row stays while its key is below the rate

    def add(self, piece: Piece, rows: NDArray[np.intp]) -> None:
        """Offer these `rows` of a piece. When the sample is full, the sampling rate halves."""
        keys = self._random.random(len(rows))
        rate = self._rate
        while sum(np.count_nonzero(some < rate) for some in (*self._keys, keys)) > self._most:
            rate /= 2
        if rate < self._rate:
            kept = [np.flatnonzero(some < rate) for some in self._keys]
            self.pieces = list(map(self._take, self.pieces, kept))
            self._keys, self._rate = list(map(np.take, self._keys, kept)), rate
        if (chosen := keys < rate).any():
            self.pieces.append(self._take(piece, rows[chosen]))
            self._keys.append(keys[chosen])


def _rows_of(table: Table, rows: NDArray[np.intp] | slice) -> Table:
    """Return some rows as a table that holds no other cells."""
    taken = table.take(rows)
    return taken if len(taken) == len(table) else replace(taken, columns=tuple(map(Column.compact, taken.columns)))


class FileScorer:
    """Scores the blocks of one file in order, and keeps what its summary needs."""

    def __init__(self, model: Model, *, reasons: bool = True, keep_labelled: bool = False) -> None:
        """`keep_labelled` keeps probabilities for `labelled_rows`."""
        self._model, self._reasons, self._keep_labelled = model, reasons, keep_labelled
        self._counts = np.zeros(len(model.classes), np.int64)
        self._noted = self._for_review = self._labelled = self._right = self._skipped = self._blocks = 0
        self._feature_sums = np.zeros(len(model.means))
        self._notices: dict[str, list[str]] = {}  # by their wording without its particulars: the first two
        self._names: dict[str, str] = {}
        self._drift_sample = _Sample(min(DRIFT_ROWS, max(DRIFT_CELLS // len(model.encoder.columns), 1000)), _rows_of)
        self._metric_sample = _Sample(METRIC_PROBABILITIES // len(model.classes), _Labelled.take)

    def score(self, blocks: Iterable[Block], progress: Progress = unwatched) -> Iterator[Scored]:
        """Yield the rows of the blocks, scored, in pieces small enough to hold."""
        size, share = max(BLOCK_PROBABILITIES // len(self._model.classes), 1), 0.0
        for block in blocks:
            table = block.table
            self._blocks += 1
            self._skipped += sum(len(one.lines) for one in table.skipped if one.reason != "empty")
            for start in range(0, len(table), size):
                piece = table if len(table) <= size else _rows_of(table, slice(start, start + size))
                self._add(scored := score_rows(self._model, piece, reasons=self._reasons))
                done = share + (block.share_read - share) * (start + len(piece)) / len(table)
                progress(done, f"Scored {counted(int(self._counts.sum()), 'row')}")
                yield scored
            share = block.share_read

    def summary(self) -> Summary:
        """Return the summary of all the rows so far."""
        model = self._model
        trained_on = are_training_rows(model, self._labelled, lambda: self._feature_sums)
        tables = self._drift_sample.pieces
        found = (
            []
            if trained_on or not tables
            else drift(model, model.parse(tables[0] if len(tables) == 1 else Table.stacked(tables)))
        )
        notices = [
            first + (" Later rows have more of this." if more else "") for first, *more in self._notices.values()
        ]
        if self._blocks > 1 and self._skipped > 1:
            notices.append(f"In all, {counted(self._skipped, 'line')} that are not rows were skipped.")
        return Summary(
            model,
            self._counts,
            self._noted,
            self._for_review,
            Agreement(self._labelled, self._right, trained_on) if self._labelled else None,
            tuple(replace(one, column=self._names.get(one.column, one.column)) for one in found),
            tuple(notices),
        )

    def labelled_rows(self) -> tuple[NDArray[np.intp], Floats] | None:
        """Return the labels (rows,) and probabilities (rows, classes) of the rows of a known class, or None."""
        if not (pieces := self._metric_sample.pieces):
            return None
        return np.concatenate([piece.y for piece in pieces]), np.concatenate([piece.probabilities for piece in pieces])

    def _add(self, scored: Scored) -> None:
        """Add one scored piece to the running counts, notices and samples."""
        part, model = scored.summary, self._model
        self._counts += part.counts
        self._noted += part.noted
        self._for_review += part.for_review
        self._names = scored.matched.names
        if part.agreement:
            self._labelled += part.agreement.rows
            self._right += part.agreement.right
            if self._labelled <= model.rows:
                self._feature_sums += labelled_sums(scored)
        seen_before = set(self._notices)
        for notice in part.notices:
            wording = _PARTICULARS.sub("", notice)
            wording = wording if wording in seen_before or wording not in self._notices else notice
            if notice not in (alike := self._notices.setdefault(wording, [])) and len(alike) < 2:
                alike.append(notice)
        table = scored.matched.table
        columns = (replace(scored.parsed.column(name), original=None) for name in model.encoder.columns)
        inputs = replace(table, columns=tuple(columns), skipped=())
        self._drift_sample.add(inputs, np.flatnonzero(table.trusted))
        if self._keep_labelled:
            self._metric_sample.add(_Labelled(scored.labels, scored.probabilities), np.flatnonzero(scored.labels >= 0))
