"""softmax-lab train."""

import argparse
import shlex
from dataclasses import fields
from pathlib import Path
from typing import Any

from softmax_lab.api.options import SHAPES, TrainOptions
from softmax_lab.api.train import TrainResult, train_table
from softmax_lab.cli.options import file_arguments, read_table
from softmax_lab.cli.output import check_output, notify, print_json, save, show_progress
from softmax_lab.cli.text import aligned
from softmax_lab.errors import InputError
from softmax_lab.evaluation import SET_COSTS, Remedy, listings, sentences
from softmax_lab.models.storage import to_json
from softmax_lab.schema import Kind
from softmax_lab.training.specs import TrainingSpec


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments. Those that are not given keep the defaults of `TrainOptions`."""
    file_arguments(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict; the suggested one unless given")
    parser.add_argument("-o", "--output", type=Path, metavar="MODEL.json", help="where to save the model")
    parser.add_argument("--report", type=Path, metavar="REPORT.html", help="where to save a report that opens offline")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")

    add = parser.add_argument_group("what to learn from").add_argument
    add("--ignore", nargs="+", action="extend", metavar="COLUMN", help="columns to leave out")
    add("--kind", nargs="+", action="extend", type=_column_kind, metavar="COLUMN=KIND", help=", ".join(Kind))
    add("--weights", metavar="COLUMN", help="weigh the rows in the fit, the search and the metrics")
    add("--frequency", metavar="COLUMN", help="the column that counts each row; found in a table of counts")
    add("--no-frequency", dest="frequency", action="store_const", const=False, help="each row is one case")
    add("--drop-duplicates", action="store_true", help="keep one of each set of identical rows")
    add("--drop-below", type=int, metavar="ROWS", help="leave out classes with fewer rows")
    add("--pool-below", type=int, metavar="ROWS", help="make one class of those with fewer rows")

    add = parser.add_argument_group("the model (chosen by cross-validation unless given)").add_argument
    add("--shape", choices=SHAPES, help="the shape of the features")
    add("--l2", type=penalty, metavar="λ", help="the weight decay, or auto")
    add("--max-columns", type=int, metavar="N", help="need at most this many columns, which a lasso chooses")
    add("--embeddings", action="store_true", help="also try sentence embeddings of text; needs softmax-lab[embeddings]")
    add("--sentence-encoder", metavar="NAME", help="another hub model or a folder to make them with")
    add("--balanced", action=argparse.BooleanOptionalAction, help="weigh all classes equally in the fit")

    add = parser.add_argument_group("how it decides (the likeliest class, unless given)").add_argument
    add(
        "--costs",
        type=Path,
        metavar="COSTS.csv",
        help="each mistake's cost: rows are actual classes, columns predicted",
    )
    add(
        "--target-accuracy", type=share, metavar="SHARE", help="mark rows for review so that the rest are this accurate"
    )

    add = parser.add_argument_group("how it is tested").add_argument
    add("--test", type=Path, metavar="FILE", help="score on this table, and learn from every row of the other")
    add("--test-share", type=float, metavar="SHARE", help="of 1,000 rows or more; 0.25")
    add("--group", metavar="COLUMN", help="keep rows that agree in this column on one side of each split")
    add("--latest", metavar="COLUMN", help="test on the latest dates in this column")
    add("--seed", type=int, help="of the splits; 0")


def run(options: argparse.Namespace) -> None:
    """Train, save the model and the report, and print the score and the checks."""
    given: dict[str, Any] = vars(options) | {"kind": dict(options.kind or ())}
    chosen = TrainOptions(**{one.name: given[one.name] for one in fields(TrainOptions) if given[one.name] is not None})
    if options.output and options.report and options.output.resolve() == options.report.resolve():
        raise InputError("The model and the report need different files.")
    for path, formats in ((options.output, ["json"]), (options.report, ["html", "htm"])):
        if path:
            check_output(path, *filter(None, [options.file, options.test, options.costs]), formats=formats)
    table = read_table(options)
    test = read_table(options, table.names, options.test) if options.test else None
    result = train_table(table, chosen, test, show_progress, notify)
    if options.output:
        save(options.output, to_json(result.model))
    if options.report:
        save(options.report, result.report())
    if not options.json:
        print(_format_result(result))
        return
    record = result.to_dict()
    for found, entry in zip(result.checks, record["checks"], strict=True):
        if found.remedy:
            entry["remedy"]["options"] = _remedy_options(found.remedy, result.evaluation.run.spec)
    print_json(record)


def penalty(text: str) -> float | str:
    """Parse the value of --l2. argparse puts this function's name in its message."""
    return text if text == "auto" else float(text)


def share(text: str) -> float:
    """Parse a share that is written as 0.98, 98 or 98%."""
    number = float(text.removesuffix("%"))
    return round(number / 100, 10) if text.endswith("%") or number > 1 else number


def _column_kind(text: str) -> tuple[str, str]:
    """Split COLUMN=KIND at its last equals sign."""
    name, _, kind = text.rpartition("=")
    return name, kind


def _remedy_options(remedy: Remedy, spec: TrainingSpec) -> list[str]:
    """Return the command-line arguments to append to the command in order to apply a check's remedy."""
    if remedy is SET_COSTS:
        return ["--costs", "COSTS.csv"]
    words: list[str] = []
    for field, value in remedy.changes.items():
        name = field.replace("_", "-")
        if field == "ignore":
            added = [column for column in value if column not in spec.data.ignore]
            looks_like_option = any(column.startswith("-") for column in added)
            words += [f"--ignore={column}" for column in added] if looks_like_option else ["--ignore", *added]
        elif field == "choose_l2":
            words += ["--l2", "auto"] if value and not spec.options["choose_l2"] else []
        elif isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no-{name}")
        elif value != spec.options[field] or field == "l2":
            words += [f"--{name}", str(value)]
    return words


def _format_result(result: TrainResult) -> str:
    """Return the command's printed result: the summary, each class's figures and the checks."""
    evaluation, run = result.evaluation, result.evaluation.run
    parts = [*result.summary(), aligned(listings.written("each class", listings.by_class(evaluation)), ["Class"])]
    for found in result.checks:
        lines = [f"! {found.title}.", f"  {found.detail}"]
        if found.remedy:
            lines.append(f"  {found.remedy.label}: add {shlex.join(_remedy_options(found.remedy, run.spec))}")
        parts.append("\n".join(lines))
    if not result.checks:
        parts.append(f"All checks passed. {sentences.ALL_CLEAR}")
    return "\n\n".join(parts)
