"""Which of a table's columns are the model's: by name or, where one side has no names, by position."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.schema import UNSEEN, TypedRows, match
from softmax_lab.tables import NO_HEADER, PLACEHOLDER, Table, folded
from softmax_lab.wording import counted, listed, quoted, some

SAMPLE = 300  # rows that a possible order of columns is tried on
TOLERATED = 0.5  # the share of a column's cells that may be unlike training's, if it is to be matched by position
_GAP, _WORD_GAP = re.compile(r"[ _.-]+"), re.compile(r"(?<=[^\W\d_])[ _.-]+(?=[^\W\d_])")
_FROM_PANDAS = re.compile(r"(?:Unnamed: |(.+)\.)([0-9]{1,5})")


@dataclass(frozen=True, eq=False)
class Matched:
    """A table whose columns have been matched with a model's."""

    table: Table  # with the model's names for the columns that it knows
    names: dict[str, str] = field(default_factory=dict)  # the file's own name for a column that moved
    notices: tuple[str, ...] = ()


def line_up(model: Model, table: Table) -> Matched:
    """Return the table under the model's column names.

    Raises InputError if a column is missing, or if matching by position is ambiguous.
    """
    headless = table.dialect is not None and table.dialect.header == NO_HEADER and table.names[0] == "column_1"
    nameless = all(map(PLACEHOLDER.fullmatch, model.layout))  # the model's table had no header
    table, notices = _with_like_names(model, _undo_pandas_names(model, table))
    missing = _missing(model, table)
    if headless or (nameless and len(missing) == len(model.encoder.columns)):
        return _by_position(model, table, nameless)
    if missing:
        raise InputError(
            f"The model needs {counted(len(missing), 'column')} that this table lacks: {some(missing, 10)}. "
            f"Its columns are {some(table.names, 10)}."
        )
    return Matched(table, notices=notices)


def _with_like_names(model: Model, table: Table) -> tuple[Table, tuple[str, ...]]:
    """Rename columns whose names differ from the model's only in punctuation, and give a notice.

    Databases and R turn 'Signed Up' into signed_up and Signed.Up. Such a name counts if no other is like it.
    """

    def singles(names: Iterable[str]) -> dict[str, str]:
        keys = {name: _GAP.sub(" ", _WORD_GAP.sub("", folded(name))) for name in names}
        counts = Counter(keys.values())
        return {key: name for name, key in keys.items() if counts[key] == 1}

    if not (lacking := {name for name in (*model.encoder.columns, model.target) if table.find(name) is None}):
        return table, ()
    found = singles(table.names)
    moved = {found[key]: name for key, name in singles(model.layout).items() if name in lacking and key in found}
    if not moved:
        return table, ()
    pairs = [f"{quoted(theirs)} for {quoted(ours)}" for theirs, ours in moved.items()]
    notice = f"Columns with like names were used: {listed(pairs, 3)}."
    return _renamed(table, tuple(moved.get(name, name) for name in table.names)), (notice,)


def _undo_pandas_names(model: Model, table: Table) -> Table:
    """Rename the columns that pandas named to the names that our reader gives them.

    pandas calls a nameless third column 'Unnamed: 2' and a second 'x' 'x.1'. Here they are column_3 and x_2.
    """

    def own(name: str) -> str:
        found = _FROM_PANDAS.fullmatch(name)
        other = f"{found[1] or 'column'}_{int(found[2]) + 1}" if found else name
        return other if other in wanted and name not in wanted and other not in table.names else name

    wanted = set(model.layout)
    names = tuple(map(own, table.names))
    return table if names == table.names else _renamed(table, names)


def _missing(model: Model, table: Table) -> list[str]:
    """Return the model's columns that the table lacks.

    A column of the table can't stand in for two, as 'a' would for the model's 'a' and 'A'.
    """
    taken = set(model.layout)
    found = {name: table.find(name) for name in model.encoder.columns}
    return [name for name, column in found.items() if column is None or (column.name != name and column.name in taken)]


def _by_position(model: Model, table: Table, nameless: bool) -> Matched:
    """Match columns by their position in the training table. Raises InputError unless exactly one order fits."""
    width, used = len(table.columns), {*model.encoder.columns, model.target}
    whole, bare = model.layout, tuple(name for name in model.layout if name in used)
    orders = [whole, _without(whole, model.target), bare, _without(bare, model.target)]
    # Where a few extra columns follow, the target may have been left out too, so the cells have to decide.
    exact = [order for order in orders if len(order) == width]
    possible = list(dict.fromkeys(exact or [order for order in orders[:2] if len(order) < width <= 2 * len(order)]))
    if not possible:
        lacked = [name for name in whole[width:] if name in used and name != model.target]
        raise InputError(
            f"This table has {counted(width, 'column')} without the model's names, and the training table had "
            f"{len(whole):,}, or {len(whole) - 1:,} without {quoted(model.target)}. "
            + (f"It seems to lack {some(lacked)}. " if nameless and lacked else "")
            + f"Add a header row with the names {some(model.encoder.columns, 10)}."
        )
    sample = np.flatnonzero(table.trusted) if table.trusted.any() else np.arange(len(table))
    sample = sample[:: len(sample) // SAMPLE + 1]
    misfits = {order: _misfits(model, model.parse(_renamed(table, order)).take(sample)) for order in possible}
    fitting = [order for order in possible if _fits(misfits[order], len(sample), order == whole and bool(exact))]
    if whole in fitting and (exact or misfits[whole][model.target] <= TOLERATED):
        fitting = [whole]
    if len({tuple(map(order.index, model.encoder.columns)) for order in fitting}) != 1:
        odd = [name for name, share in misfits[possible[0]].items() if share > TOLERATED]
        cause = "they fit in more than one way" if fitting else f"the cells in the place of {some(odd, 3)} don't fit"
        raise InputError(
            f"This table's columns don't have the model's names, and can't be matched by their order: {cause}. "
            f"Add a header row with the names {some(model.encoder.columns, 10)}."
        )
    order = fitting[0]
    if nameless and order == table.names[: len(order)] and order == whole:
        return Matched(table)
    how = "" if model.target in order else f", without {quoted(model.target)}"
    notice = f"The columns don't have the model's names, so they were taken in the training table's order{how}."
    return Matched(_renamed(table, order), dict(zip(order, table.names, strict=False)) if nameless else {}, (notice,))


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


def _renamed(table: Table, order: tuple[str, ...]) -> Table:
    """Return the table's first columns under the names in `order`."""
    columns = (replace(column, name=name) for column, name in zip(table.columns, order, strict=False))
    return replace(table, columns=tuple(columns))


def _misfits(model: Model, rows: TypedRows) -> dict[str, float]:
    """Return, for each column, the share of its cells that training saw nothing like."""
    encoders = model.encoder.column_encoders
    shares = {own.name: float(np.any(list(own.warnings(rows).values()), axis=0).mean()) for own in encoders}
    if model.target in rows.table.names:
        shares[model.target] = float(np.mean(match(rows.column(model.target), model.classes)[rows.index] == UNSEEN))
    return shares


def _fits(misfits: dict[str, float], rows: int, like_training: bool) -> bool:
    """Whether few enough columns have cells unlike training's for this order to be accepted.

    One odd column proves little in a few rows or in a table of training's very shape, and with both, nor do more.
    """
    odd = sum(share > TOLERATED for share in misfits.values())
    few = rows < 5
    return odd <= (len(misfits) // 2 if like_training and few else like_training or few) and odd < len(misfits)
