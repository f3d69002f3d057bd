"""The words of the scored file: each row's main reasons, and its notes. Whole columns are spelled at once, by Arrow."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from softmax_lab.features.base import Contrast
from softmax_lab.features.phrases import cells_as_typed, filled_or, joined_by_row, repeated
from softmax_lab.models.model import Model
from softmax_lab.prediction.reasons import Reasons, explain
from softmax_lab.schema import TypedRows
from softmax_lab.tables.arrays import Floats, Ints, composed, spelled, strings, to_arrow, to_numpy

MOST_REASONS, MOST_NOTES = 3, 5
SLIGHT = 0.005  # log-odds that would be printed as 0.00
OBJECTION = 0.25  # log-odds from which the strongest reason against is worth telling


def reasons_in_words(model: Model, reasons: Reasons, names: Mapping[str, str]) -> pa.Array:
    """Return a text for each row, such as "sex is female (+1.82); age is 8 (+0.64); even though deck is F (-0.80)".

    `names` renames columns.
    """
    ranked, told = _main_contributors(reasons.contributions)
    rows, contributors = np.nonzero(told)[1], ranked[told]
    texts, text = _distinct_phrases(model, reasons, rows, contributors, names)
    figures, figure = _distinct_figures(reasons.contributions[rows, contributors])
    openings = [f"rather than {name}: " if len(model.classes) > 2 else "" for name in model.classes]
    joints = ["", "; ", "; even though ", *openings, *(f"{opening}the usual answer" for opening in openings)]
    # Each rank is three picks from all these texts: a joint, a phrase and a figure. Pick 0 is the empty text.
    picks = np.zeros((3, *told.shape), dtype=np.int32)
    picks[0, 0] = 3 + reasons.runner_up + np.where(told[0], 0, len(openings))
    picks[0, 1:-1] = np.where(told[1:-1], 1, 0)
    picks[0, -1] = np.where(told[-1], 2, 0)
    picks[1][told], picks[2][told] = len(joints) + text, len(joints) + len(texts) + figure
    return composed(pa.concat_arrays([strings(joints), texts, figures]), picks.T)


def reasons_between(model: Model, rows: TypedRows, favoured: Ints, against: Ints) -> list[str]:
    """Return each row's reasons for its `favoured` class rather than its class `against`, which are both (rows,)."""
    blocks = explain(model, rows, (favoured, against))
    return [text for block in blocks for text in reasons_in_words(model, block, {}).to_pylist()]


def phrases(model: Model, reasons: Reasons, rows: Ints, contributors: Ints, names: Mapping[str, str]) -> pa.Array:
    """Return what each of `rows` holds in the matching one of `contributors`, such as "age is 8"."""
    texts, text = _distinct_phrases(model, reasons, rows, contributors, names)
    return texts.take(to_arrow(text))


def notes(model: Model, rows: TypedRows, names: Mapping[str, str]) -> pa.Array:
    """Return a text for each row: what is wrong with its fields, and which of its cells are doubtful."""
    rows = rows.in_terms_of(model.formats)
    malformed = np.flatnonzero(~rows.table.trusted[rows.index])
    pieces = [(malformed, strings([rows.table.problems[row] for row in rows.index[malformed].tolist()]))]
    counts = np.zeros(len(rows), dtype=np.intp)
    for encoder in model.encoder.column_encoders:
        name = names.get(encoder.name, encoder.name)
        for warning, flags in encoder.warnings(rows).items():
            counts += flags
            if not len(told := np.flatnonzero(flags & (counts <= MOST_NOTES))):
                continue
            if encoder.quotes_cells:
                cells = cells_as_typed(rows.take(told), encoder.name)
                texts = filled_or(cells, spelled(f"{name} “", cells, f"” {warning}."), f"{name} {warning}.")
            else:
                texts = repeated(f"{name} {warning}.", len(told))
            pieces.append((told, texts))
    untold = np.flatnonzero(counts > MOST_NOTES)
    more = to_arrow(counts[untold] - MOST_NOTES).cast(pa.string())
    return joined_by_row([*pieces, (untold, spelled("Further doubtful cells: ", more, "."))], len(rows), " ")


def _main_contributors(contributions: Floats) -> tuple[Ints, np.ndarray]:
    """Return each row's strongest contributors for and then the one against, and which are worth telling.

    Both are (MOST_REASONS + 1, rows), from contributions (rows, contributors).
    """
    left, each = contributions.copy(), np.arange(len(contributions))
    ranked = np.empty((MOST_REASONS + 1, len(each)), dtype=np.intp)
    told = np.empty(ranked.shape, dtype=bool)
    ranked[-1] = left.argmin(axis=1)
    told[-1] = left[each, ranked[-1]] <= -OBJECTION
    for rank in range(MOST_REASONS):
        ranked[rank] = left.argmax(axis=1)
        told[rank] = left[each, ranked[rank]] >= SLIGHT
        left[each, ranked[rank]] = 0
    return ranked, told


def _distinct_phrases(
    model: Model, reasons: Reasons, rows: Ints, contributors: Ints, names: Mapping[str, str]
) -> tuple[pa.Array, Ints]:
    """Return the phrases grouped by contributor, and where each pair of `rows` and `contributors` has its own."""
    narrow = contributors.astype(np.min_scalar_type(len(reasons.contributors)))  # narrow types sort fastest
    order, counts = np.argsort(narrow, kind="stable"), np.bincount(contributors)
    used, pieces = np.flatnonzero(counts), [strings([])]
    for number, held in zip(used.tolist(), np.split(rows[order], counts[used].cumsum()), strict=False):
        own, agrees = reasons.contributors[number], reasons.contributions[held, number] > 0
        winner, runner_up = reasons.winner[held], reasons.runner_up[held]
        weights = model.theta[:, 1:][:, own.features]
        contrast = Contrast(weights, np.where(agrees, winner, runner_up), np.where(agrees, runner_up, winner))
        pieces.append(own.encoder.phrases(reasons.rows.take(held), names.get(own.name, own.name), contrast))
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))
    return pa.concat_arrays(pieces), positions


def _distinct_figures(sizes: Floats) -> tuple[pa.Array, Ints]:
    """Return the different texts such as " (+0.64)", and which of them each size has."""
    found = to_arrow(sizes.round(2)).dictionary_encode()
    figures = [f" ({size:+.3g})" if abs(size) >= 1e4 else f" ({size:+.2f})" for size in found.dictionary.to_pylist()]
    return strings(figures), to_numpy(found.indices)
