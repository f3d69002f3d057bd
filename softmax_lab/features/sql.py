"""The pieces from which each column encoder writes its features as SQL.

Templates are written in DuckDB's dialect, and sqlglot turns them into the others. Users' names and values never pass
through a template's text: they enter the syntax tree as identifiers and literals.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

import sqlglot
from sqlglot import exp

from softmax_lab.schema import BLANK, ColumnFormat, match
from softmax_lab.schema.missing import code_values
from softmax_lab.tables import Column
from softmax_lab.tables.arrays import Floats

Sql = exp.Expr
Argument = Sql | float | str | Sequence[str]

SOURCE = "softmax_source"  # the alias of the user's table
MARKERS = ("", "?", ".", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "unknown", "missing")
_TRUE, _FALSE = ("true", "t", "yes", "y"), ("false", "f", "no", "n")
_PLAIN_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_LONGEST_LIST = 5  # DuckDB turns a longer IN list into a join, which is slow to plan
_TERMS_IN_A_ROW = 20  # longer sums are bracketed in groups, since parsers limit how deep an expression may be


@dataclass(frozen=True, eq=False)
class OneHot:
    """One-hot features in SQL: feature `index` is 1 and the rest are 0, or they equal `otherwise` if it is NULL."""

    index: Sql
    otherwise: Floats  # (features,)

    def weighted(self, weights: Floats) -> Sql:
        """Return the sum of the features times their weights (features,), as one look-up."""
        branches = [exp.If(this=exp.Literal.number(place), true=number(weight)) for place, weight in enumerate(weights)]
        return exp.Case(this=self.index.copy(), ifs=branches, default=number(float(weights @ self.otherwise)))

    def feature(self, place: int) -> Sql:
        """Return the SQL of the feature with index `place`."""
        return template(
            "CASE WHEN :index IS NULL THEN :otherwise WHEN :index = :place THEN 1 ELSE 0 END",
            index=self.index,
            otherwise=self.otherwise[place],
            place=exp.Literal.number(place),
        )


@dataclass(eq=False)
class Steps:
    """Named intermediate values of a query, each of which is worked out once for each row."""

    formats: Mapping[str, ColumnFormat]
    definitions: dict[str, Sql] = field(default_factory=dict)  # each refers only to those before it, or to the table

    def expression(self, text: str, **arguments: Argument) -> Sql:
        """Return `template(text, **arguments)`. Encoders call it here, and so need not import sqlglot."""
        return template(text, **arguments)

    def one_hot(self, index: Sql, otherwise: Floats) -> OneHot:
        """Return `OneHot(index, otherwise)`. Encoders call it here, and so need not import sqlglot."""
        return OneHot(index, otherwise)

    def define(self, stem: str, expression: Sql) -> Sql:
        """Give an expression a name that begins with `stem`, and return a reference to it."""
        name = f"{stem}_{len(self.definitions) + 1}"
        self.definitions[name] = expression
        return exp.column(name)

    def text(self, name: str, lower: bool = True) -> Sql:
        """Return a column of any type as text without padding or doubled spaces, in which NULL is empty."""
        cell = _source_column(name)
        tidy = template(
            "TRIM(REGEXP_REPLACE(COALESCE(CAST(:cell AS TEXT), ''), :spaces, ' ', 'g'))", cell=cell, spaces="[\\s\xa0]+"
        )
        return self.define("cell", exp.Lower(this=tidy) if lower else tidy)

    def number(self, name: str) -> Sql:
        """Return a column as a double, or NULL where it is missing. Text such as "12 kg" stops the query."""
        format, cell = self.formats.get(name), self._define_trimmed(name)
        if format and format.binary:
            truth = "CASE WHEN :cell IN (:trues) THEN '1' WHEN :cell IN (:falses) THEN '0' ELSE :cell END"
            cell = self.define("cell", template(truth, cell=cell, trues=_TRUE, falses=_FALSE))
        digits = template("REPLACE(:cell, '%', '')", cell=cell) if format and format.percent else cell
        value = template("CAST(:digits AS DOUBLE)", digits=digits)
        if format is None:
            return self._unless_missing(cell, value, ())
        if format.limits == "half":
            limit = template("CAST(TRIM(REGEXP_REPLACE(:digits, '[<>=≤≥]', '', 'g')) AS DOUBLE)", digits=digits)
            value = template(
                ":limit * CASE WHEN LEFT(:cell, 1) IN ('<', '≤') THEN 0.5e0 ELSE 1 END", limit=limit, cell=cell
            )
        for code in code_values(format.missing_codes):
            value = exp.Nullif(this=value, expression=number(code))
        return self._unless_missing(cell, value, format.missing_codes)

    def timestamp(self, name: str) -> Sql:
        """Return a column as a timestamp without a time zone, or NULL where it is missing."""
        cell = self._define_trimmed(name)
        value = template("CAST(UPPER(:cell) AS TIMESTAMP)", cell=cell)
        return self._unless_missing(cell, value, self.formats[name].missing_codes)

    def level(self, name: str, levels: Sequence[str], results: Mapping[int, int | None], unseen: int | None) -> Sql:
        """Return `results[code]` for the cell's code among `levels`, as `match` gives it, or else `unseen`."""
        cased = len({level.lower() for level in levels}) < len(levels)
        cell, spellings = self.text(name, lower=not cased), defaultdict[int | None, dict[str, None]](dict)
        for spelling, code in _spellings(levels, self.formats[name].missing_codes).items():
            if results[code] != unseen:
                spellings[results[code]][spelling.lower() if spelling.isascii() and not cased else spelling] = None
        branches = []
        for result, texts in spellings.items():
            keys = [_level_literal(text, cased) for text in texts]
            for start in range(0, len(keys), _LONGEST_LIST):
                listed = exp.In(this=cell.copy(), expressions=keys[start : start + _LONGEST_LIST])
                branches.append(exp.If(this=listed, true=_integer_or_null(result)))
        return self.define(
            "level", exp.Case(ifs=branches, default=_integer_or_null(unseen)) if branches else _integer_or_null(unseen)
        )

    def includes(self, name: str, choices: Sequence[str]) -> list[Sql]:
        """Return, for each choice, 1 if a multi-select column lists it and otherwise 0."""
        separator = self.formats[name].separator
        listed = self.define(
            "choices",
            template(
                ":separator || LOWER(REGEXP_REPLACE(TRIM(CAST(:cell AS TEXT)), :gap, :separator, 'g')) || :separator",
                cell=_source_column(name),
                gap=f"\\s*[{separator}]\\s*",
                separator=separator,
            ),
        )
        keys = (separator + re.sub(rf"\s*[{separator}]\s*", separator, choice) + separator for choice in choices)
        ticked = "CASE WHEN STRPOS(:listed, LOWER(:key)) > 0 THEN 1 ELSE 0 END"
        return [template(ticked, listed=listed, key=key) for key in keys]

    def _define_trimmed(self, name: str) -> Sql:
        """Define a column as trimmed, lower-case text, and return a reference to it."""
        cell = _source_column(name)
        return self.define("cell", template("LOWER(TRIM(CAST(:cell AS TEXT)))", cell=cell))

    def _unless_missing(self, cell: Sql, value: Sql, codes: Sequence[str]) -> Sql:
        """Define the value as NULL for a missing code, and for a cell without a digit, such as "", "NA" or "NaN"."""
        for code in codes:
            cell = exp.Nullif(this=cell.copy(), expression=string(code.strip().lower()))
        known = template("CASE WHEN REGEXP_MATCHES(:cell, '[0-9]') THEN :value END", cell=cell, value=value)
        return self.define("value", known)


def template(text: str, **arguments: Argument) -> Sql:
    """Return the expression that `text` spells, with each :name replaced by an expression, a number or strings."""
    tree = exp.Paren(this=_parse_template(text).copy())
    for placeholder in list(tree.find_all(exp.Placeholder)):
        argument = arguments[placeholder.name]
        if isinstance(argument, Sql):
            placeholder.replace(bracketed(argument.copy()))
        elif isinstance(argument, str):
            placeholder.replace(string(argument))
        elif isinstance(argument, Sequence):
            placeholder.replace([string(item) for item in argument])
        else:
            placeholder.replace(number(argument))
    return tree.this.pop()


def number(value: float) -> Sql:
    """Return a literal with an exponent, which makes it a double and not a decimal of limited precision."""
    digits = repr(float(value))
    return exp.Literal(this=digits if "e" in digits else f"{digits.removesuffix('.0')}e0", is_string=False)


def string(text: str) -> Sql:
    """Return a text as a literal. Spark would replace ${name} even inside quotes, so that is written in two pieces."""
    first, *rest = re.split(r"(?<=\$)(?=\{)", text)
    joined: Sql = exp.Literal.string(first)
    for piece in rest:
        joined = exp.Paren(this=exp.DPipe(this=joined, expression=exp.Literal.string(piece)))
    return joined


def bracketed(expression: Sql) -> Sql:
    """Return the expression, in brackets if it is a binary operation, so that precedence can't change its meaning."""
    return exp.Paren(this=expression) if isinstance(expression, exp.Binary) else expression


def total(terms: Sequence[Sql]) -> Sql:
    """Return the sum of one or more terms."""
    if len(terms) > _TERMS_IN_A_ROW:
        groups = (terms[start : start + _TERMS_IN_A_ROW] for start in range(0, len(terms), _TERMS_IN_A_ROW))
        return total([bracketed(total(group)) for group in groups])
    result = terms[0]
    for term in terms[1:]:
        result = exp.Add(this=result, expression=term)
    return result


@cache
def _parse_template(text: str) -> Sql:
    return sqlglot.parse_one(text, read="duckdb")


def _source_column(name: str) -> Sql:
    return exp.Column(this=exp.Identifier(this=name, quoted=True), table=exp.to_identifier(SOURCE))


def _integer_or_null(value: int | None) -> Sql:
    return template("CAST(NULL AS INTEGER)") if value is None else exp.Literal.number(value)


def _level_literal(text: str, cased: bool) -> Sql:
    """Return a literal to compare a cell with. Databases lower non-ASCII letters differently, so SQL lowers those."""
    return string(text) if cased or text.isascii() else exp.Lower(this=string(text))


def _spellings(levels: Sequence[str], missing_codes: Sequence[str]) -> dict[str, int]:
    """Return the ways in which a database may spell the levels and missing cells, each with its code by `match`."""
    texts = [*levels, *missing_codes]
    for text in (*levels, *missing_codes):
        if _PLAIN_NUMBER.fullmatch(text):
            plain = f"{Decimal(text.replace(',', '.')).normalize():f}"
            texts += [plain, plain + "0"] if "." in plain else [plain, f"{plain}.0", f"{plain}.00"]
        else:
            texts.append(text.removesuffix(".") if text.endswith(".") else text + ".")
    texts += [spelling for marker in MARKERS for spelling in (marker, marker.upper(), marker.title())]
    found: dict[str, int] = {}
    for group in (texts, [*_TRUE, *_FALSE, "1", "0"]):  # `match` reads booleans only if all cells are
        codes = match(Column.of("", group), levels, missing_codes)
        found = {text: int(code) for text, code in zip(group, codes, strict=True) if code >= BLANK} | found
    return dict(sorted(found.items(), key=lambda pair: (pair[1] == BLANK, pair[1])))
