"""softmax-lab stats: print the coefficient table, its joint tests and its marginal effects."""

import argparse
from dataclasses import fields
from pathlib import Path

from softmax_lab.api.stats import FORMATS, StatsOptions, StatsResult
from softmax_lab.cli.options import file_arguments, read_table
from softmax_lab.cli.output import check_output, notify, print_json, save, show_progress
from softmax_lab.cli.text import aligned
from softmax_lab.errors import InputError
from softmax_lab.inference import TEXT_HEADINGS
from softmax_lab.tables import Table


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    file_arguments(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the column of classes; the suggested one unless given")
    _add_term_arguments(parser)
    _add_design_arguments(parser)
    add = parser.add_argument_group("output").add_argument
    add(
        "--probabilities", nargs="+", metavar=("COLUMN", "BY"),
        help="also give adjusted probabilities along a column, split by a second one or by its interaction's other",
    )  # fmt: skip
    add(
        "-o", "--output", type=Path, metavar="TABLE.csv",
        help="also save the table: .csv or .xlsx, or for a paper .docx, .html or .tex",
    )  # fmt: skip
    add("--json", action="store_true", help="print the results as JSON")


def _add_term_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose the model's columns, baselines, interactions and splines."""
    group = parser.add_argument_group("terms")
    add, add_one = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add_one("--columns", nargs="+", action="extend", metavar="COLUMN", help="those to use; all that suit unless given")
    add_one("--ignore", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to leave out")
    add("--reference", metavar="CLASS", help="the class to compare with; the commonest unless given")
    add(
        "--baseline", nargs="+", action="extend", default=[], metavar="COLUMN=LEVEL",
        help="a category's baseline; the commonest unless given. A column of numbers named here becomes a category",
    )  # fmt: skip
    add("--interact", nargs=2, action="append", default=[], metavar=("A", "B"), help="add two columns' interaction")
    add("--curve", nargs="+", action="extend", default=[], metavar="COLUMN", help="fit as a natural cubic spline")
    add("--firth", action="store_true", help="Firth's bias-reduced estimates, which are finite under separation")


def _add_design_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that describe the study design: frequencies, weights, clusters and strata."""
    group = parser.add_argument_group("study design")
    add, add_one = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add_one("--frequency", metavar="COLUMN", help="how many cases each row counts; found in a table of counts")
    add_one("--no-frequency", dest="frequency", action="store_const", const=False, help="each row is one case")
    add("--weights", metavar="COLUMN", help="sampling weights")
    add("--cluster", metavar="COLUMN", help="clusters of alike rows, or a survey's primary sampling units")
    add("--strata", metavar="COLUMN", help="a survey's strata")
    add("--robust", action="store_true", help="sandwich standard errors")


def run(options: argparse.Namespace) -> None:
    """Analyse the file, save the table if that is asked for, and print the results."""
    extension = check_output(options.output, options.file, formats=FORMATS) if options.output else ""
    if len(options.probabilities or ()) > 2:
        raise InputError("--probabilities takes one column, and at most one more to split it by.")
    table = read_table(options)
    given = {option.name: getattr(options, option.name) for option in fields(StatsOptions)}
    given["baseline"] = dict(_parse_baseline(table, pair) for pair in options.baseline)
    result = StatsResult.of(table, StatsOptions(**given), show_progress)
    statistics, adjusted = result.statistics, None
    if options.probabilities:
        column, *second = options.probabilities
        by = second[0] if second else statistics.margins.partner(column)
        adjusted = statistics.margins.adjusted_probabilities(column, by, show_progress)
    if options.output:
        save(options.output, result.to_bytes(extension, show_progress))
    show_progress(1, "")
    notify(result.notices)

    if options.json:
        print_json(result.to_dict() | ({"adjusted_probabilities": adjusted.records()} if adjusted else {}))
        return
    tables = [make(rounded=True) for make in (statistics.table, statistics.tests_table, statistics.effects_table)]
    if adjusted:
        tables.append(statistics.probabilities_table(adjusted, rounded=True))
    print("\n".join(result.summary()), *(aligned(each, TEXT_HEADINGS) for each in tables), sep="\n\n")


def _parse_baseline(table: Table, pair: str) -> tuple[str, str]:
    """Split COLUMN=LEVEL. Names and levels may both hold an equals sign, as in income=<=50K."""
    splits = [(pair[:at], pair[at + 1 :]) for at, mark in enumerate(pair) if mark == "="]
    if not splits:
        raise InputError(f"--baseline takes COLUMN=LEVEL, and “{pair}” has no equals sign.")
    return next((split for split in splits if table.find(split[0]) is not None), splits[0])
