"""softmax-lab predict."""

import argparse
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from softmax_lab.cli.options import chosen_dialect, file_arguments, open_seekable
from softmax_lab.cli.output import check_output, notify, print_json, show_progress, writing
from softmax_lab.io.parquet import write_parquet
from softmax_lab.io.workbook_writing import write_workbook
from softmax_lab.io.writing import write_csv
from softmax_lab.models.storage import load_model
from softmax_lab.prediction.files import FileScorer, blocks_for, one_ahead
from softmax_lab.prediction.scored import Scored, with_threshold
from softmax_lab.prediction.sheet import SheetOptions, arrow_sheet, sheet
from softmax_lab.prediction.summary import Summary

FORMATS = ("csv", "xlsx", "parquet", "tsv", "txt")
DRIFT_STATUS = 3


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL.json", help="a model that train or the app saved")
    file_arguments(parser)
    add("-o", "--output", type=Path, required=True, metavar="SCORED.csv", help=".csv, .xlsx or .parquet, or - to print")
    add("--review-below", type=float, metavar="P", help="mark rows that are less sure than this; the model's threshold")
    add("--reasons", action=argparse.BooleanOptionalAction, default=True, help="say why; leaving them out is quicker")
    add("--unlabelled", action="store_true", help="write only the rows that have no label")
    add("--fill-labels", action="store_true", help="put the prediction in each blank label, unless it needs review")
    add("--fail-on-drift", action="store_true", help=f"exit with status {DRIFT_STATUS} if a column has drifted")
    add("--json", action="store_true", help="print the summary as JSON, with full metrics if there are labels")


def run(options: argparse.Namespace) -> int:
    """Write the scored file and print its summary. Returns the exit status."""
    format = check_output(options.output, options.file, options.model, formats=FORMATS)
    model = with_threshold(load_model(options.model), options.review_below)
    scorer = FileScorer(model, reasons=options.reasons, keep_labelled=options.json)
    with open_seekable(options.file) as file, writing(options.output) as output:
        blocks = one_ahead(blocks_for(model, file, options.file.name, chosen_dialect(options)))
        pieces = one_ahead(scorer.score(blocks, show_progress))
        try:
            _write_scored(pieces, output, format, SheetOptions(options.unlabelled, options.fill_labels))
        finally:
            pieces.close()  # the threads stop before the file that they read is closed
            blocks.close()
            show_progress(1, "")
    summary = scorer.summary()
    notify(summary.messages)
    if options.json:
        print_json(_json_summary(summary, scorer))
    else:
        print(*filter(None, [summary.headline, summary.detail]), sep="\n")
    return DRIFT_STATUS if options.fail_on_drift and summary.drift else 0


def _write_scored(pieces: Iterable[Scored], output: BinaryIO, format: str, options: SheetOptions) -> None:
    """Write the blocks of scored rows to `output` as Parquet, xlsx or delimited text, according to `format`."""
    if format == "parquet":
        write_parquet((arrow_sheet(scored, options) for scored in pieces), output)
        return
    sheets = (sheet(scored, options) for scored in pieces)
    if format == "xlsx":
        write_workbook(sheets, output, in_memory=False)
        return
    file_status = os.fstat(output.fileno())
    is_appended = (
        stat.S_ISREG(file_status.st_mode) and file_status.st_size > 0
    )  # a byte-order mark belongs only at the start
    write_csv(sheets, output, separator="\t" if format == "tsv" else None, bom=not is_appended)


def _json_summary(summary: Summary, scorer: FileScorer) -> dict[str, Any]:
    """Return what --json prints."""
    from softmax_lab.evaluation.metrics import ClassificationMetrics  # slow to import

    model, agreement, labelled = summary.model, summary.agreement, scorer.labelled_rows()
    return {
        "rows": summary.rows,
        "labelled": agreement.rows if agreement else 0,
        "accuracy": agreement and agreement.accuracy,
        "training_rows": bool(agreement and agreement.trained_on),
        "noted": summary.noted,
        "for_review": summary.for_review,
        "predicted": dict(zip(model.classes, summary.counts.tolist(), strict=True)),
        "metrics": labelled and ClassificationMetrics.of(model.classes, *labelled, model.decision).record(),
        "drift": summary.warnings,
        "notices": summary.notices,
    }
