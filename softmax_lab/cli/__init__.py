"""The softmax-lab command. Each subcommand is a module with `arguments(parser)` and `run(options)`.

`run` may return an exit status.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from io import TextIOWrapper

from softmax_lab.cli.output import discard, is_standard_output, notify
from softmax_lab.errors import InputError

COMMANDS = {
    "inspect": "say how a file is read",
    "train": "train the automatic model, report its held-out scores and save it",
    "predict": "write a scored file",
    "stats": "print coefficients with their standard errors",
    "audit": "list the labels that are likeliest to be wrong",
    "export": "write a model as one SQL query",
    "embeddings": "download a sentence encoder, for train --embeddings",
}
_OUTPUT_OPTIONS = ("output", "report")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command that `arguments` name (by default the process's own), and return its exit status."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console's encoding may lack a name's letters
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more threads gain little, and are 10× slower under load
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in COMMANDS else None
    command = import_module(f"{__name__}.{name or 'serve'}")  # only the one in use, so that it starts fast
    listing = "commands:\n" + "\n".join(f"  {key:12}{purpose}" for key, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"softmax-lab {name}" if name else "softmax-lab",
        description=COMMANDS[name].capitalize() + "." if name else "Start the app, or run one of the commands below.",
        epilog=None if name else listing,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.arguments(parser)
    options = parser.parse_args(words)
    outputs = [path for option in _OUTPUT_OPTIONS if (path := getattr(options, option, None))]
    status = None
    try:
        # When a saved file goes to standard output, it has that stream to itself.
        with redirect_stdout(sys.stderr if any(map(is_standard_output, outputs)) else sys.stdout):
            status = command.run(options)
            sys.stdout.flush()
    except InputError as error:
        return _report_error(str(error))
    except BrokenPipeError:  # a reader such as `head` closed the pipe. Files are saved before anything is printed
        discard(sys.stdout.fileno())
        discard(sys.stderr.fileno())
    except OSError as error:
        return _report_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _report_error("This machine ran out of memory. Use fewer rows or columns.")
    except KeyboardInterrupt:
        return 130
    return status or 0


def _report_error(message: str) -> int:
    """Print an error message on standard error, and return the exit status 2."""
    notify([f"softmax-lab: {message}"])
    return 2
