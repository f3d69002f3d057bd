"""softmax-lab predict."""

import argparse
from pathlib import Path

from softmax_lab.cli.options import file_arguments, read_table
from softmax_lab.cli.output import check_output, notify, print_json, save, show_progress
from softmax_lab.io import write
from softmax_lab.models.storage import load_model
from softmax_lab.prediction.scored import check_threshold, score


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.json", help="a model that train or the app saved")
    file_arguments(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="SCORED.csv", help="where to save it, as .csv or .xlsx"
    )
    parser.add_argument(
        "--review-below", type=float, default=0.0, metavar="P", help="mark rows whose top probability is below this"
    )
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")


def run(options: argparse.Namespace) -> None:
    check_threshold(options.review_below)
    format = check_output(options.output, options.file, options.model, formats=("csv", "xlsx", "txt"))
    model = load_model(options.model)
    scored = score(model, read_table(options, model.encoder.columns), show_progress)
    show_progress(1, "")
    notify(scored.messages)
    save(options.output, write(scored.sheet(options.review_below), "xlsx" if format == "xlsx" else "csv"))
    if not options.json:
        print(*filter(None, scored.summary(options.review_below)), sep="\n")
        return
    agreement = scored.agreement
    print_json(
        {
            "rows": len(scored.table),
            "labelled": agreement.rows if agreement else 0,
            "accuracy": agreement and agreement.accuracy,
            "training_rows": bool(agreement and agreement.trained_on),
            "noted": int(scored.noted.sum()),
            "for_review": int(scored.doubtful(options.review_below).sum()),
            "drift": scored.warnings,
            "notices": scored.notices,
        }
    )
