"""The softmax-lab command. Each subcommand is a module with `arguments(parser)` and `run(options)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from softmax_lab.errors import InputError

COMMANDS = {
    "inspect": "say how a file is read",
    "train": "train the automatic model, report its held-out scores and save it",
    "predict": "write a scored file",
    "stats": "print coefficients with their standard errors",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console's encoding may lack a name's letters
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more gain little here, and lose tenfold on a busy machine
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in COMMANDS else None
    command = import_module(f"{__name__}.{name or 'serve'}")  # only the one in use, so that it starts fast
    listing = "commands:\n" + "\n".join(f"  {key:10}{purpose}" for key, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"softmax-lab {name}" if name else "softmax-lab",
        description=COMMANDS[name].capitalize() + "." if name else "Start the app, or run one of the commands below.",
        epilog=None if name else listing,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.arguments(parser)
    try:
        command.run(parser.parse_args(words))
        sys.stdout.flush()
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _refuse("This machine ran out of memory. Use fewer rows or columns.")
    except KeyboardInterrupt:
        return 130
    return 0


def _refuse(message: str) -> int:
    print(f"softmax-lab: {message}", file=sys.stderr)
    return 2
