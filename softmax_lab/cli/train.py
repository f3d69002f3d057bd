"""softmax-lab train."""

import argparse
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

from softmax_lab.cli.options import check_output, file_arguments, notify, print_json, read_table, save, show_progress
from softmax_lab.cli.text import aligned
from softmax_lab.errors import InputError
from softmax_lab.evaluation import Check, Evaluation, Remedy, check, evaluate, listings, sentences
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.models.storage import to_json
from softmax_lab.schema import Kind, all_notices, column_named
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import ManualFit, SplitSpec, TrainingSpec, propose
from softmax_lab.wording import quoted

AS_GIVEN = ("shape", "balanced", "drop_duplicates", "drop_below", "pool_below", "test_share", "seed")  # spec fields


def arguments(parser: argparse.ArgumentParser) -> None:
    file_arguments(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict; the suggested one unless given")
    parser.add_argument("-o", "--output", type=Path, metavar="MODEL.json", help="where to save the model")
    parser.add_argument("--report", type=Path, metavar="REPORT.html", help="where to save a report that opens offline")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")

    add, whole = parser.add_argument_group("what to learn from").add_argument, _within(int, 0, 2**31, "0 or more")
    add("--ignore", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to leave out")
    add("--kind", nargs="+", action="extend", default=[], metavar="COLUMN=KIND", help=", ".join(Kind))
    add("--drop-duplicates", action="store_true", help="keep one of each set of identical rows")
    add("--drop-below", type=whole, default=0, metavar="ROWS", help="leave out classes with fewer rows")
    add("--pool-below", type=whole, default=0, metavar="ROWS", help="make one class of those with fewer rows")

    add = parser.add_argument_group("the model (chosen by cross-validation unless given)").add_argument
    add("--shape", choices=["auto", *get_args(FeatureSet)], default="auto", help="the shape of the features")
    add("--l2", type=penalty, metavar="λ", help="the penalty, or auto")
    add("--balanced", action="store_true", help="weigh all classes equally, which raises rare classes' probabilities")

    add, share = (
        parser.add_argument_group("how it is tested").add_argument,
        _within(float, 0.01, 0.9, "from 0.01 to 0.9"),
    )
    add("--test-share", type=share, default=SplitSpec.test_share, metavar="SHARE", help="of 1,000 rows or more; 0.25")
    add("--group", metavar="COLUMN", help="keep rows that agree in this column on one side of each split")
    add("--latest", metavar="COLUMN", help="test on the latest dates in this column")
    add("--seed", type=whole, default=SplitSpec.seed, help="of the splits; 0")


def run(options: argparse.Namespace) -> None:
    outputs = [path for path in (options.output, options.report) if path]
    for path in outputs:
        check_output(path, options.file)
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("The model and the report need different files.")
    table = read_table(options)
    spec = _recipe(table, options)
    notify(notices := all_notices(table, spec.target))
    result = evaluate(train(table, spec, show_progress))
    checks, model = check(result), result.run.model
    show_progress(1, "")
    if options.output:
        save(options.output, to_json(model))
    if options.report:
        save(options.report, _report(result, checks))
    if not options.json:
        print(_text(result, checks))
        return
    print_json(
        {"target": model.target, "classes": model.classes, "rows": model.rows, "shape": model.shape, "l2": model.l2}
        | {"left_out": sentences.left_out(result.run), "held_out": result.record()}
        | {"checks": [_record(found, spec) for found in checks], "notices": notices}
    )


def _within(kind: type, low: float, high: float, words: str) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be {words}")
        return value

    return number


def penalty(text: str) -> float | None:
    return None if text == "auto" else _within(float, 0, 1e6, "auto, or from 0 to 1e6")(text)


def _recipe(table: Table, options: argparse.Namespace) -> TrainingSpec:
    kinds = [pair.rpartition("=") for pair in options.kind]
    if any(kind not in list(Kind) for _, _, kind in kinds):
        raise InputError(f"--kind takes COLUMN=KIND, where the kind is one of {', '.join(Kind)}.")
    return propose(table, options.target).updated(
        ignore=tuple(dict.fromkeys(column_named(table, name).name for name in options.ignore)),
        kinds=tuple((column_named(table, name).name, Kind(kind)) for name, _, kind in kinds),
        choose_l2=options.l2 is None,
        l2=ManualFit.l2 if options.l2 is None else options.l2,
        group=options.group and column_named(table, options.group).name,
        latest=options.latest and column_named(table, options.latest).name,
        **{field: getattr(options, field) for field in AS_GIVEN},
    )


def _report(result: Evaluation, checks: list[Check]) -> bytes:
    from softmax_lab.inference import analyse
    from softmax_lab.reporting.report import coefficients_or_reason, report

    table, spec = result.run.table, result.run.spec
    ignored = (*spec.data.ignore, spec.data.group) if spec.data.group else spec.data.ignore
    analysis = partial(analyse, table, spec.target, ignore=ignored, kinds=dict(spec.data.kinds))
    return report(result, checks, coefficients_or_reason(analysis))


def _options(remedy: Remedy, spec: TrainingSpec) -> list[str]:
    """The words that apply a remedy, when they are added to the end of the command."""
    words: list[str] = []
    for field, value in remedy.changes.items():
        flag = "--" + field.replace("_", "-")
        if field == "ignore":
            added = [name for name in value if name not in spec.data.ignore]
            words += [f"{flag}={name}" for name in added] if any(n.startswith("-") for n in added) else [flag, *added]
        elif field == "choose_l2":
            words += ["--l2", "auto"] * (value and not spec.options["choose_l2"])
        elif value != spec.options[field] or field == "l2":
            words += [flag] if value is True else [flag, str(value)]
    return words


def _record(found: Check, spec: TrainingSpec) -> dict[str, Any]:
    remedy = found.remedy and {"label": found.remedy.label, "options": _options(found.remedy, spec)}
    return {"kind": found.kind, "title": found.title, "detail": found.detail, "remedy": remedy}


def _text(result: Evaluation, checks: list[Check]) -> str:
    run = result.run
    left_out = [f"Left out {quoted(name)}: {reason}." for name, reason in sentences.left_out(run).items()]
    parts = [
        "\n".join([" ".join(sentences.headline(result)), sentences.basis(run), sentences.overall(result)]),
        "\n".join([f"Softmax regression on {sentences.chosen(run)}", *left_out]),
        aligned(listings.written("each class", listings.by_class(result)), ["Class"]),
    ]
    for found in checks:
        remedy = found.remedy and f"\n  {found.remedy.label}: add {shlex.join(_options(found.remedy, run.spec))}"
        parts.append(f"! {found.title}.\n  {found.detail}{remedy or ''}")
    return "\n\n".join(parts + [f"All checks passed. {sentences.ALL_CLEAR}"] * (not checks))
