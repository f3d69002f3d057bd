"""softmax-lab inspect."""

import argparse
from dataclasses import asdict

from softmax_lab.cli.options import file_arguments, read_table
from softmax_lab.cli.output import notify, print_json
from softmax_lab.errors import InputError
from softmax_lab.io.assumptions import assumptions
from softmax_lab.schema import all_notices, column_named, labels, profile, suggest_target
from softmax_lab.wording import counted, listed, quoted

MOST_COLUMNS = 100


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    file_arguments(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict; the suggested one unless given")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def run(options: argparse.Namespace) -> None:
    """Print how the file was read, and what each column holds."""
    table = read_table(options)
    target = suggest_target(table) if options.target is None else column_named(table, options.target).name
    classes, refusals = {}, []
    try:
        classes = {} if target is None else labels(table, target).sizes
    except InputError as error:
        if options.target is not None:
            raise
        target, refusals = None, [str(error)]  # the file can still be described
    notices, profiles = [*all_notices(table, target), *refusals], profile(table)
    if options.json:
        columns = [
            {"name": name, "kind": found.kind, "missing": found.missing, "used": found.used}
            | {"distinct": found.distinct, "reason": found.reason}
            for name, found in profiles.items()
        ]
        problems = [{"line": int(table.lines[row]), "note": note} for row, note in table.problems.items()]
        print_json(
            {"rows": len(table), "target": target, "classes": classes, "columns": columns, "notices": notices}
            | {"problems": problems, "dialect": table.dialect and asdict(table.dialect), "sheets": table.sheets}
            | {"skipped": [{"reason": one.reason, "lines": one.lines.tolist()} for one in table.skipped]}
        )
        return

    print(f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}.")
    print("Read with " + "; ".join(f"{key}: {value}" for key, value in assumptions(table.dialect).items()) + ".")
    if target is None:
        print("No column looks like a set of classes to predict.")
    else:
        sizes = listed([f"{quoted(name)} ({size:,})" for name, size in classes.items()], 30)
        role = "Target" if options.target else "Suggested target"
        print(f"{role} {quoted(target)}, with {len(classes)} classes: {sizes}.")
    names = {name: quoted(name)[1:-1] for name in table.names[:MOST_COLUMNS]}
    width = max(len("column"), *map(len, names.values()))
    print(f"\n{'column':{width}}  {'kind':10}  {'use':8}  missing  why")
    for name, shown in names.items():
        found = profiles[name]
        use = "target" if name == target else "input" if found.used else "left out"
        print(f"{shown:{width}}  {found.kind:10}  {use:8}  {found.missing:7,}  {found.reason}")
    if len(profiles) > MOST_COLUMNS:
        print(f"… and {counted(len(profiles) - MOST_COLUMNS, 'more column')}, which --json lists.")
    notify(notices)
