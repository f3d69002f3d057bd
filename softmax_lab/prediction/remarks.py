"""The words of the scored file: each row's main reasons, and its notes. Whole columns are spelled at once, by Arrow."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.features.words import Words
from softmax_lab.models.model import Model
from softmax_lab.prediction.reasons import Reasons
from softmax_lab.tables.arrays import composed, lengths, scalar, spelled, strings, to_arrow, to_numpy
from softmax_lab.tables.table import trimmed

Index = NDArray[np.intp]
Piece = tuple[Index, pa.Array]  # some rows, and a text for each
Choices = tuple[pa.Array, Index]  # some texts, and which one each row has

MOST_REASONS, MOST_WORDS, MOST_NOTES = 3, 3, 5
SLIGHT = 0.005  # log-odds that would be printed as 0.00
OBJECTION = 0.25  # log-odds from which the strongest reason against is worth telling
CELL_WIDTH = 40


def reasons_in_words(model: Model, reasons: Reasons, names: Mapping[str, str]) -> pa.Array:
    """Such as 'sex is female (+1.82); age is 8 (+0.64); even though deck is F (-0.80)'. `names` renames columns."""
    left, each = reasons.contributions.copy(), np.arange(len(reasons.rows))
    ranked = np.empty((MOST_REASONS + 1, len(each)), dtype=np.intp)  # the strongest terms for, then the one against
    told = np.empty(ranked.shape, dtype=bool)
    ranked[-1] = left.argmin(axis=1)
    told[-1] = left[each, ranked[-1]] <= -OBJECTION
    for rank in range(MOST_REASONS):
        ranked[rank] = left.argmax(axis=1)
        told[rank] = left[each, ranked[rank]] >= SLIGHT
        left[each, ranked[rank]] = 0
    rows, terms = np.nonzero(told)[1], ranked[told]
    texts, text = _phrases(model, reasons, rows, terms, names)
    figures, figure = _figures(reasons.contributions[rows, terms])
    openings = [f"rather than {name}: " * (len(model.classes) > 2) for name in model.classes]
    joints = strings(["", "; ", "; even though ", *openings, *(f"{opening}the usual answer" for opening in openings)])
    # Each rank is three choices from all these texts: a joint, a phrase and a figure. The first text is empty.
    choices = np.zeros((3, *told.shape), dtype=np.int32)
    choices[0] = told
    choices[0, 0] = 3 + reasons.runner_up + len(openings) * ~told[0]
    choices[0, -1] *= 2
    choices[1][told], choices[2][told] = len(joints) + text, len(joints) + len(texts) + figure
    return composed(pa.concat_arrays([joints, texts, figures]), choices.T)


def phrases(model: Model, reasons: Reasons, rows: Index, terms: Index, names: Mapping[str, str]) -> pa.Array:
    """What each of these rows holds in its own one of `terms`, such as 'age is 8' or 'text has “free”, “win”'."""
    texts, text = _phrases(model, reasons, rows, terms, names)
    return texts.take(to_arrow(text))


def notes(model: Model, rows: Rows, names: Mapping[str, str]) -> pa.Array:
    """For each row, what is wrong with its fields and which of its cells the model has reason to doubt."""
    troubled = np.flatnonzero(~rows.table.trusted[rows.index])
    pieces = [(troubled, strings([rows.table.problems[row] for row in rows.index[troubled].tolist()]))]
    counts = np.zeros(len(rows), dtype=np.intp)
    for source in model.encoder.sources:
        name = names.get(source.name, source.name)
        for doubt, flags in source.doubts(rows).items():
            counts += flags
            if not len(told := np.flatnonzero(flags & (counts <= MOST_NOTES))):
                continue
            if isinstance(source, Picture | Words):
                pieces.append((told, _same(f"{name} {doubt}.", len(told))))
            else:
                cells = _cells(rows.take(told), source.name)
                pieces.append((told, _either(cells, spelled(f"{name} “", cells, f"” {doubt}."), f"{name} {doubt}.")))
    untold = np.flatnonzero(counts > MOST_NOTES)
    more = to_arrow(counts[untold] - MOST_NOTES).cast(pa.string())
    return by_row([*pieces, (untold, spelled("Further doubtful cells: ", more, "."))], len(rows), " ")


def by_row(pieces: Sequence[Piece], count: int, separator: str) -> pa.Array:
    """For each of `count` rows, its texts in the order of the pieces, or '' if it has none."""
    if not pieces:
        return _same("", count)
    rows = np.concatenate([rows for rows, _ in pieces])
    texts = pa.concat_arrays([texts for _, texts in pieces]).take(to_arrow(np.argsort(rows, kind="stable")))
    starts = np.append(0, np.cumsum(np.bincount(rows, minlength=count))).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(to_arrow(starts), texts), scalar(separator))


def word_in_prose(word: str) -> str:
    """A word of a model's vocabulary, where '###' stands for any number of three digits."""
    if set(word) != {"#"}:
        return f"“{word}”"
    return f"{'an' if len(word) in (8, 11) else 'a'} {len(word)}-digit number"


def _phrases(model: Model, reasons: Reasons, rows: Index, terms: Index, names: Mapping[str, str]) -> Choices:
    order = np.argsort(terms.astype(np.min_scalar_type(len(reasons.terms))), kind="stable")  # narrow types sort fastest
    counts = np.bincount(terms)
    used, pieces = np.flatnonzero(counts), [strings([])]
    for number, held in zip(used.tolist(), np.split(rows[order], counts[used].cumsum()), strict=False):
        term = reasons.terms[number]
        name = names.get(term.name, term.name)
        if isinstance(term.source, Picture):
            pieces.append(_same(name, len(held)))
        elif isinstance(term.source, Words):
            words = _weightiest(model, reasons, held, number, term.source.words)
            pieces.append(_either(words, spelled(f"{name} has ", words), f"{name} has no telling word"))
        else:
            cells = _cells(reasons.rows.take(held), term.name)
            pieces.append(_either(cells, spelled(f"{name} is ", cells), f"{name} is missing"))
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return pa.concat_arrays(pieces), places


def _figures(sizes: NDArray[np.float64]) -> Choices:
    found = to_arrow(sizes.round(2)).dictionary_encode()
    figures = [f" ({size:+.3g})" if abs(size) >= 1e4 else f" ({size:+.2f})" for size in found.dictionary.to_pylist()]
    return strings(figures), to_numpy(found.indices)


def _weightiest(model: Model, reasons: Reasons, rows: Index, term: int, words: Sequence[str]) -> pa.Array:
    """For each row, the words of its text that push hardest in the direction of the text as a whole."""
    features = reasons.terms[term].features
    block, weights = reasons.X.T[features], model.theta[:, 1:][:, features]
    word, place = np.divmod(np.flatnonzero((block != 0).take(rows, axis=1)), len(rows))
    row = rows[place]
    push = block[word, row] * (weights[reasons.winner[row], word] - weights[reasons.runner_up[row], word])
    push *= np.sign(reasons.contributions[row, term])
    order = np.lexsort((-push, place))
    rank = np.arange(len(order)) - np.searchsorted(place[order], place[order])
    told = order[(rank < MOST_WORDS) & (push[order] > 0)]
    used, which = np.unique(word[told], return_inverse=True)
    texts = strings([word_in_prose(words[number]) for number in used.tolist()])
    return by_row([(place[told], texts.take(to_arrow(which)))], len(rows), ", ")


def _cells(rows: Rows, name: str) -> pa.Array:
    """The cells as typed, without padding, and cut short if they are long."""
    column = rows.column(name)
    cells = trimmed(column.values).take(to_arrow(column.codes[rows.index]))
    if lengths(cells).max(initial=0) <= CELL_WIDTH:
        return cells
    start = pc.utf8_slice_codeunits(cells, 0, CELL_WIDTH)
    return pc.if_else(pc.equal(start, cells), cells, spelled(start, "…"))


def _either(probe: pa.Array, filled: pa.Array, empty: str) -> pa.Array:
    blank = lengths(probe) == 0
    return pc.if_else(to_arrow(blank), scalar(empty), filled) if blank.any() else filled


def _same(text: str, count: int) -> pa.Array:
    return pa.repeat(scalar(text), count)
