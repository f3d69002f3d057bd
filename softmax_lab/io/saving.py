"""Saving a file so that it is never left half-written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_or_absent(path: Path) -> Iterator[BinaryIO]:
    """Open a draft beside `path`, which replaces it only if the block ends without an error."""
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, data: bytes) -> None:
    """Write `data` to `path`, whole or not at all."""
    with whole_or_absent(path) as file:
        file.write(data)
