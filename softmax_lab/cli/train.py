"""softmax-lab train."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import get_args

from msgspec import structs

from softmax_lab.cli.options import check_output, file_arguments, notify, print_json, read_table, save, show_progress
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Shape
from softmax_lab.models.recipe import Recipe, propose
from softmax_lab.models.search import WORDS
from softmax_lab.models.storage import to_json
from softmax_lab.models.training import train
from softmax_lab.tables import Kind, Table, all_notices, column_named


def arguments(parser: argparse.ArgumentParser) -> None:
    file_arguments(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict; the suggested one unless given")
    parser.add_argument("-o", "--output", type=Path, metavar="MODEL.json", help="where to save the model")
    parser.add_argument(
        "--ignore", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to leave out"
    )
    parser.add_argument("--kind", nargs="+", action="extend", default=[], metavar="COLUMN=KIND", help=", ".join(Kind))
    parser.add_argument("--shape", choices=["auto", *get_args(Shape)], default="auto", help="the shape of the features")
    parser.add_argument("--l2", type=float, help="the penalty λ; chosen by cross-validation unless given")
    parser.add_argument("--balanced", action="store_true", help="weigh all classes equally")
    parser.add_argument(
        "--group", metavar="COLUMN", help="keep rows that agree in this column on one side of each split"
    )
    parser.add_argument("--latest", metavar="COLUMN", help="test on the latest dates in this column")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(options: argparse.Namespace) -> None:
    if options.output:
        check_output(options.output, options.file)
    table = read_table(options)
    recipe = _recipe(table, options)
    notices = all_notices(table, recipe.target)
    notify(notices)
    result = train(table, recipe, show_progress)
    show_progress(1, "")
    model, estimate = result.model, result.estimate
    if options.output:
        save(options.output, to_json(model))
    if options.json:
        print_json(
            {"target": model.target, "classes": model.classes, "rows": model.rows, "shape": model.shape, "l2": model.l2}
            | {"held_out": structs.asdict(estimate), "notices": notices}
        )
        return
    print(f"Accuracy {estimate.accuracy:.1%} on {estimate.method}.")
    print(f"Chose {WORDS[model.shape]} with λ = {model.l2:g}, and refitted on all {model.rows:,} labelled rows.")


def _recipe(table: Table, options: argparse.Namespace) -> Recipe:
    if options.l2 is not None and not 0 <= options.l2 < float("inf"):
        raise InputError("--l2 must be a number that is zero or more.")
    kinds = [pair.rpartition("=") for pair in options.kind]
    if any(kind not in list(Kind) for _, _, kind in kinds):
        raise InputError(f"--kind takes COLUMN=KIND, where the kind is one of {', '.join(Kind)}.")
    return replace(
        propose(table, options.target),
        ignore=tuple(column_named(table, name).name for name in options.ignore),
        kinds=tuple((column_named(table, name).name, Kind(kind)) for name, _, kind in kinds),
        shape=options.shape,
        choose_l2=options.l2 is None,
        l2=Recipe.l2 if options.l2 is None else options.l2,
        balanced=options.balanced,
        group=options.group and column_named(table, options.group).name,
        latest=options.latest and column_named(table, options.latest).name,
    )
