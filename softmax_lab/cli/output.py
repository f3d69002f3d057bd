"""What the commands write: notices, progress, JSON, and files that are saved atomically."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from softmax_lab.errors import InputError

STANDARD_STREAM = Path("-")  # standard input where a file is read, and standard output where one is written
_STDOUT = 1


def notify(notices: Iterable[str]) -> None:
    """Print each notice on standard error. If that pipe has been closed, drop the notices and carry on."""
    try:
        for notice in notices:
            print(notice, file=sys.stderr, flush=True)
    except BrokenPipeError:
        discard(sys.stderr.fileno())


def discard(descriptor: int) -> None:
    """Redirect a file descriptor to the null device, so that the flush at exit can't fail on a closed pipe."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def show_progress(share: float, message: str) -> None:
    """Show one line that rewrites itself, on a terminal only. An empty message clears it."""
    if sys.stderr.isatty():
        print(f"\r\033[K{share:4.0%} {message}" if message else "\r\033[K", end="", file=sys.stderr, flush=True)


def print_json(content: object) -> None:
    """Print a command's result as JSON."""
    print(json.dumps(content, indent=2, allow_nan=False))


def is_standard_output(path: Path) -> bool:
    """Return whether `path` is `-`, or another name for standard output such as /dev/stdout."""
    if path == STANDARD_STREAM:
        return True
    return path.exists() and path != Path(os.devnull) and os.path.samestat(path.stat(), os.fstat(_STDOUT))


def check_output(path: Path, *inputs: Path, formats: Sequence[str] = ()) -> str:
    """Refuse, before any slow work, an output that can't be written or that would replace one of `inputs`.

    `formats` are the extensions that the command can write, such as ("csv", "xlsx"). Returns the one that `path` asks
    for, or the first if it has no extension. Any other extension is refused.
    """
    extension = path.suffix.lower().removeprefix(".")
    if formats and extension and extension not in formats:
        known = " or ".join(f".{name}" for name in formats)
        raise InputError(f"Can't write {path}: this command does not write .{extension} files. End it with {known}.")
    if path != STANDARD_STREAM:
        if path.is_dir():
            raise InputError(f"Can't write {path}: it is a folder.")
        if not path.parent.is_dir():
            raise InputError(f"Can't write {path}: its folder does not exist.")
        if path.is_file() and any(other.exists() and path.samefile(other) for other in inputs):
            raise InputError(f"{path} is also an input, and writing to it would destroy it. Choose another name.")
    return extension or next(iter(formats), "")


def save(path: Path, data: bytes) -> None:
    """Write `data` to a file atomically, or to standard output if `path` is `-`."""
    with writing(path) as file:
        file.write(data)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Open an output for writing. A file is written atomically: it appears only if the block ends without an error.

    Standard output, a pipe or a device is written to as the bytes come. Raises InputError, naming `path`, on failure.
    """
    from softmax_lab.io.saving import whole_or_absent  # loads NumPy, so `main` must set its threads first

    try:
        with _open_stream(path) if _is_stream(path) else whole_or_absent(path) as file:
            yield file
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}.") from None


def _is_stream(path: Path) -> bool:
    """Whether the output is standard output, a pipe or a device, which can't be replaced by renaming."""
    is_descriptor = path.parent in (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
    return is_standard_output(path) or (path.exists() and (is_descriptor or not path.is_file()))


@contextmanager
def _open_stream(path: Path) -> Iterator[BinaryIO]:
    """Open standard output, a pipe or a device for appending. A broken pipe is ignored."""
    descriptor = os.dup(_STDOUT) if is_standard_output(path) else os.open(path, os.O_WRONLY | os.O_APPEND)
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as file:  # a reader such as `head` may leave early
        yield file
