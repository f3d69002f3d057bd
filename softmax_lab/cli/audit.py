"""softmax-lab audit."""

import argparse
from pathlib import Path

from softmax_lab.api.options import TrainOptions
from softmax_lab.api.train import training_notices
from softmax_lab.cli.options import file_arguments, read_table
from softmax_lab.cli.output import check_output, notify, print_json, save, show_progress
from softmax_lab.cli.text import aligned
from softmax_lab.evaluation.audit import FLATTERS, Audit, audit
from softmax_lab.io import write
from softmax_lab.progress import part
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.wording import percent

SHOWN = 10  # how many suspected label errors are printed


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    file_arguments(parser)
    add = parser.add_argument
    add("--target", metavar="COLUMN", help="the column of labels; the suggested one unless given")
    add("-o", "--output", type=Path, metavar="SUSPECTS.csv", help="where to save all the suspects, as CSV or xlsx")
    add("--ignore", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to leave out")
    add("--group", metavar="COLUMN", help="judge each row by fits that saw no row of its group")
    add("--seed", type=int, default=0, help="of the folds; 0")
    add("--json", action="store_true", help="print the suspects as JSON")


def run(options: argparse.Namespace) -> None:
    """Train the automatic model, find likely label errors by cross-validation, and save and print them."""
    chosen = TrainOptions(options.target, ignore=options.ignore, group=options.group, seed=options.seed)
    kind = check_output(options.output, options.file, formats=("csv", "xlsx")) if options.output else ""
    table = read_table(options)
    spec = chosen.spec(table)
    notify(notices := training_notices(table, spec))
    found = audit(train(table, spec, part(show_progress, 0, 0.6)), part(show_progress, 0.6, 1))
    show_progress(1, "")
    if options.output:
        save(options.output, write(found.table(), "xlsx" if kind == "xlsx" else "csv"))
    if options.json:
        print_json({"target": spec.target, "rows": found.audited, "suspects": found.records(), "notices": notices})
    else:
        print(_format_audit(found))


def _format_audit(found: Audit) -> str:
    """Return the audit's summary and a table of the first SHOWN suspected label errors, as text."""
    if not (first := found.records()[:SHOWN]):
        return found.summary()
    listing = {
        "Line": [str(record["line"]) for record in first],
        "Label": [record["label"] for record in first],
        "Suggested": [record["suggested"] for record in first],
        "Confidence": [percent(record["confidence"]) for record in first],
    }
    return "\n\n".join([found.summary(), aligned(Table.of("suspects", listing), ["Label", "Suggested"]), FLATTERS])
