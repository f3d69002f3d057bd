"""A model as one SQL query, which works out the probabilities and the decision inside a database."""

import csv
from collections.abc import Sequence
from typing import Literal

from sqlglot import exp

from softmax_lab.errors import InputError
from softmax_lab.features.scales import FARTHEST
from softmax_lab.features.sql import SOURCE, OneHot, Sql, Steps, bracketed, number, string, template, total
from softmax_lab.models.model import Model
from softmax_lab.tables import unique_names
from softmax_lab.tables.arrays import Floats
from softmax_lab.wording import quoted

SqlDialect = Literal["duckdb", "postgres", "spark"]

ROW = "source_row"  # carries the table's own columns past the steps, so that no name of theirs can clash with ours
LOWEST_EXPONENT = -500  # PostgreSQL makes an error of exp(x) underflowing, and exp(-500) is as good as 0
MOST_NAMED_FEATURES = 1000  # PostgreSQL allows 1,664 columns in a step; more features are written out in each logit
MOST_WEIGHTS = 200_000
POSTGRES_NAME_BYTES = 63


def to_sql(model: Model, dialect: SqlDialect, table: str) -> str:
    """Return a SELECT of the table's columns, `prediction` and each `p(<class>)`.

    A model with a review threshold adds `confidence` and `needs_review`. `table` may be qualified, as in sales.orders.
    Raises InputError, naming the column, for a model that SQL can't express.
    """
    steps = Steps(model.formats)
    features = [own.sql_features(steps) for own in model.encoder.column_encoders]
    if model.theta.size > MOST_WEIGHTS:
        raise InputError(
            f"This model has {model.theta.size:,} weights, and a query may hold {MOST_WEIGHTS:,}. Train one with "
            "fewer columns, or score files with softmax-lab predict."
        )
    logits = _define_logits(model, steps, [block for blocks in features for block in blocks])
    probabilities = _define_softmax(steps, logits)
    outputs = _outputs(model, steps, logits, probabilities)
    names = unique_names([*model.layout, *outputs])[len(model.layout) :]
    _check_names(dialect, [table, *model.encoder.columns], names)
    added = [exp.Alias(this=value, alias=_quoted(name)) for name, value in zip(names, outputs.values(), strict=True)]
    return (
        _query(steps, added, _parse_table_name(table), dialect).sql(
            dialect, pretty=True, max_text_width=200, copy=False
        )
        + "\n"
    )


def _define_logits(model: Model, steps: Steps, blocks: Sequence[Sql | OneHot]) -> list[Sql]:
    """Define each class's logit, given the columns' features in order."""

    def named(feature: Sql) -> Sql:
        wanted = model.encoder.width <= MOST_NAMED_FEATURES and not isinstance(feature, exp.Column)
        return steps.define("feature", feature) if wanted else bracketed(feature)

    blocks = [block if isinstance(block, OneHot) else named(block) for block in blocks]
    locations = [(block, place) for block in blocks for place in range(_width(block))]
    for product in model.encoder.products:
        value = number(product.gain)
        for feature, centre in zip(product.features, product.centres, strict=True):
            block, place = locations[feature]
            factor = block.feature(place) if isinstance(block, OneHot) else block
            value = template(":value * (:factor - :centre)", value=value, factor=factor, centre=centre)
        blocks.append(
            named(template("LEAST(GREATEST(:value, :low), :high)", value=value, low=-FARTHEST, high=FARTHEST))
        )
    return [
        steps.define("logit", template("CAST(:sum AS DOUBLE)", sum=_weighted_sum(blocks, row))) for row in model.theta
    ]


def _width(block: Sql | OneHot) -> int:
    """Return the number of features in a block."""
    return len(block.otherwise) if isinstance(block, OneHot) else 1


def _weighted_sum(blocks: Sequence[Sql | OneHot], theta: Floats) -> Sql:
    """Return the intercept plus each feature times its weight, from one class's theta (1 + features,)."""
    terms, start = [number(theta[0])], 1
    for block in blocks:
        weights = theta[start : (start := start + _width(block))]
        if weights.any() and isinstance(block, OneHot):
            terms.append(block.weighted(weights))
        elif weights.any():
            terms.append(exp.Mul(this=number(weights[0]), expression=block))
    return total(terms)


def _define_softmax(steps: Steps, logits: Sequence[Sql]) -> list[Sql]:
    """Define each class's probability. The largest logit is subtracted first, so that nothing overflows."""
    largest = _define_max(steps, logits)
    shifted = "EXP(GREATEST(:logit - :largest, :lowest))"
    powers = [steps.define("exp", template(shifted, logit=s, largest=largest, lowest=LOWEST_EXPONENT)) for s in logits]
    whole = steps.define("total", total([power.copy() for power in powers]))
    return [steps.define("p", template(":power / :whole", power=power, whole=whole)) for power in powers]


def _define_max(steps: Steps, values: Sequence[Sql]) -> Sql:
    first, *rest = (value.copy() for value in values)
    return steps.define("largest", exp.Greatest(this=first, expressions=rest, ignore_nulls=True))


def _outputs(model: Model, steps: Steps, logits: Sequence[Sql], probabilities: Sequence[Sql]) -> dict[str, Sql]:
    """Return the added columns by name. The prediction follows the model's decision rule, and ties go to the first."""
    rule, preferences = model.decision, logits
    if rule.cost_matrix is not None:
        products = (
            [exp.Mul(this=number(-cost), expression=p.copy()) for cost, p in zip(costs, probabilities, strict=True)]
            for costs in rule.cost_matrix.T
        )
        preferences = [steps.define("minus_cost", total(terms)) for terms in products]
    best = _define_max(steps, preferences)

    def of_prediction(values: Sequence[Sql]) -> Sql:
        branches = [exp.If(this=own.copy(), true=value.copy()) for own, value in zip(preferences, values, strict=True)]
        return exp.Case(this=best.copy(), ifs=branches)

    outputs = {"prediction": of_prediction([string(name) for name in model.classes])}
    outputs |= {f"p({name})": p.copy() for name, p in zip(model.classes, probabilities, strict=True)}
    if rule.review_below:
        outputs["confidence"] = confidence = steps.define("confidence", of_prediction(probabilities))
        outputs["needs_review"] = template(
            ":confidence < :threshold", confidence=confidence, threshold=rule.review_below
        )
    return outputs


def _query(steps: Steps, added: Sequence[Sql], table: exp.Table, dialect: SqlDialect) -> exp.Select:
    """Return the final SELECT of the table's columns and `added`, over a chain of common table expressions.

    Each step defines the values whose inputs are ready, and passes on the earlier ones that are still needed.
    """
    depth: dict[str, int] = {}
    last_use: dict[str, int] = {}

    def inputs(expression: Sql) -> list[str]:
        return [column.name for column in expression.find_all(exp.Column) if not column.table]

    for name, expression in steps.definitions.items():
        used = inputs(expression)
        depth[name] = 1 + max((depth[other] for other in used), default=0)
        last_use |= {other: max(last_use.get(other, 0), depth[name]) for other in used}
    last = max(depth.values())
    last_use |= {name: last + 1 for expression in added for name in inputs(expression)}

    source, chain = table, []
    for step in range(1, last + 1):
        alive = (name for name in steps.definitions if depth[name] <= step < last_use.get(name, 0))
        values = [
            exp.Alias(this=steps.definitions[name], alias=exp.to_identifier(name))
            if depth[name] == step
            else exp.column(name)
            for name in alive
        ]
        select = exp.Select(expressions=[_packed_row(dialect) if step == 1 else exp.column(ROW), *values])
        select = select.from_(source, copy=False)
        if dialect == "postgres":  # or its planner would copy each expression into every place that uses it
            select = select.offset(0, copy=False)
        chain.append(exp.CTE(this=select, alias=exp.TableAlias(this=exp.to_identifier(f"softmax_step_{step}"))))
        source = exp.table_(f"softmax_step_{step}")
    row = exp.Paren(this=exp.column(ROW)) if dialect == "postgres" else exp.column(ROW)
    query = exp.Select(
        expressions=[exp.Dot(this=row, expression=exp.Star()), *added], with_=exp.With(expressions=chain)
    )
    return query.from_(source, copy=False)


def _packed_row(dialect: SqlDialect) -> Sql:
    """Return all of the table's columns as one value."""
    columns = exp.Column(this=exp.Star(), table=exp.to_identifier(SOURCE))
    row = exp.Anonymous(this="STRUCT", expressions=[columns]) if dialect == "spark" else exp.column(SOURCE)
    return exp.Alias(this=row, alias=exp.to_identifier(ROW))


def _parse_table_name(name: str) -> exp.Table:
    """Return a table by its name, in which dots separate the schema and the catalogue, unless they are in quotes."""
    parts = next(csv.reader([name.replace("\n", " ").replace("\r", " ")], delimiter="."), [])
    if not 1 <= len(parts) <= 3 or not all(parts):
        raise InputError(f"{quoted(name)} is not a table's name. Give one such as orders or sales.orders.")
    names = dict(zip(("this", "db", "catalog"), map(_quoted, reversed(parts)), strict=False))
    return exp.Table(**names, alias=exp.TableAlias(this=exp.to_identifier(SOURCE)))


def _quoted(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=True)


def _check_names(dialect: SqlDialect, read: Sequence[str], added: Sequence[str]) -> None:
    """Raise InputError for a name that Spark would expand as a variable, or PostgreSQL truncate to a duplicate."""
    if dialect == "spark" and (name := next((name for name in (*read, *added) if "${" in name), None)):
        raise InputError(f"Spark would take the ${{ in {quoted(name)} for a variable. Rename it, and train again.")
    if dialect == "postgres":
        stems = [name.encode()[:POSTGRES_NAME_BYTES] for name in added]
        if clashes := [name for name, stem in zip(added, stems, strict=True) if stems.count(stem) > 1]:
            raise InputError(
                f"PostgreSQL keeps only {POSTGRES_NAME_BYTES} bytes of a name, which leaves {quoted(clashes[0], 100)} "
                "the same as another class's column. Shorten the classes' names, and train again."
            )
