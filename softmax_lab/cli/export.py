"""softmax-lab export: write a model as one SQL query."""

import argparse
from pathlib import Path
from typing import get_args

from softmax_lab.cli.output import check_output, save
from softmax_lab.models.sql import SqlDialect, to_sql
from softmax_lab.models.storage import load_model


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.add_argument("model", type=Path, metavar="MODEL.json", help="a model that train or the app saved")
    parser.add_argument("--sql", required=True, choices=get_args(SqlDialect), help="the database that will run it")
    parser.add_argument(
        "--table", required=True, metavar="NAME", help="the table or view to score, such as sales.orders"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="QUERY.sql", help="save it here, and don't print it")


def run(options: argparse.Namespace) -> None:
    """Write the query, in UTF-8, to the output file or to standard output."""
    output = options.output or Path("-")
    check_output(output, options.model)
    save(output, to_sql(load_model(options.model), options.sql, options.table).encode())
