"""softmax-lab stats."""

import argparse
from pathlib import Path

from softmax_lab.cli.options import check_output, file_arguments, notify, print_json, read_table, save, show_progress
from softmax_lab.cli.text import aligned
from softmax_lab.errors import InputError
from softmax_lab.inference import TEXT_HEADINGS, Statistics, analyse, basis, fit_figures, headline
from softmax_lab.inference.paper import paper_html, paper_latex
from softmax_lab.io import write
from softmax_lab.schema import all_notices
from softmax_lab.tables import Table
from softmax_lab.training.specs import propose


def arguments(parser: argparse.ArgumentParser) -> None:
    file_arguments(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the column of classes; the suggested one unless given")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--columns", nargs="+", action="extend", metavar="COLUMN", help="the columns to use; all that suit unless given"
    )
    which.add_argument(
        "--ignore", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to leave out"
    )
    parser.add_argument("--reference", metavar="CLASS", help="the class to compare with; the commonest unless given")
    parser.add_argument(
        "--baseline",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN=LEVEL",
        help="a category's baseline; the commonest unless given. A column of numbers named here becomes a category",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="TABLE.csv",
        help="also save the table: .csv or .xlsx, or .html or .tex for a paper",
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(options: argparse.Namespace) -> None:
    if options.output:
        check_output(options.output, options.file)
    table = read_table(options)
    target = propose(table, options.target).target
    reading = all_notices(table, target)
    notify(reading)
    result = analyse(
        table,
        target,
        options.columns,
        ignore=options.ignore,
        reference=options.reference,
        baselines=dict(_baseline(table, pair) for pair in options.baseline),
        progress=show_progress,
    )
    show_progress(1, "")
    notify(result.notices)
    if options.output:
        save(options.output, _file(result, options.output.suffix.lower()))
    if options.json:
        print_json(result.record() | {"notices": [*result.notices, *reading]})
    else:
        print(_text(result))


def _baseline(table: Table, pair: str) -> tuple[str, str]:
    """Names and levels may both hold an equals sign, as in income=<=50K."""
    splits = [(pair[:at], pair[at + 1 :]) for at, mark in enumerate(pair) if mark == "="]
    if not splits:
        raise InputError(f"--baseline takes COLUMN=LEVEL, and “{pair}” has no equals sign.")
    return next((split for split in splits if table.find(split[0]) is not None), splits[0])


def _file(result: Statistics, suffix: str) -> bytes:
    if suffix == ".html":
        return paper_html(result)
    if suffix == ".tex":
        return paper_latex(result)
    return write(result.table(), "xlsx" if suffix == ".xlsx" else "csv")


def _text(result: Statistics) -> str:
    figures = "   ".join(f"{name} {value}" for name, value in fit_figures(result).items())
    tables = result.table(rounded=True), result.tests_table(rounded=True), result.effects_table(rounded=True)
    return "\n\n".join(
        [f"{headline(result)}\n{basis(result)}\n{figures}", *(aligned(table, TEXT_HEADINGS) for table in tables)]
    )
