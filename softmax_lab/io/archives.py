"""Files that are packed in a .gz or a .zip."""

import gzip
import io
import zipfile
import zlib
from typing import IO

from softmax_lab.errors import InputError
from softmax_lab.io.sizes import check_stream, check_unpacked
from softmax_lab.wording import some

GZIP, ZIP = b"\x1f\x8b", b"PK\3\4"  # the bytes that they start with
UNPACKING_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, RuntimeError)


def unpack(data: bytes) -> bytes:
    """Return what a .gz, or a .zip of one file, holds. Anything else, a workbook included, is returned as it is."""
    if data.startswith(GZIP):
        data = _read_within_limits(gzip.GzipFile(fileobj=io.BytesIO(data)))
    if data.startswith(ZIP) and not is_document(archive := zipfile.ZipFile(io.BytesIO(data))):
        member = sole_member(archive)
        check_unpacked(member.file_size)
        data = _read_within_limits(archive.open(member))
        if data.startswith(ZIP) and not is_document(zipfile.ZipFile(io.BytesIO(data))):
            raise InputError("The file is an archive inside an archive. Unpack it and choose one table.")
    return data


def is_document(archive: zipfile.ZipFile) -> bool:
    """Return whether a zip archive is really an office document, such as a workbook."""
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def sole_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """Return the one file in a zip archive, ignoring folders and hidden files. Raises InputError if there are more."""
    paths = [path for path in archive.namelist() if not path.endswith("/") and not path.startswith(("__MACOSX", "."))]
    if len(paths) != 1:
        raise InputError(f"The zip archive holds {some(paths) or 'nothing'}. Unpack it and choose one table.")
    return archive.getinfo(paths[0])


def damaged(error: Exception) -> InputError:
    """Return the refusal for one of UNPACKING_ERRORS."""
    return InputError(f"The file can't be unpacked. It may be cut short or have a password ({error}).")


def _read_within_limits(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    check_stream(stream)  # measured first and read afterwards, so that a refusal costs no memory
    stream.seek(0)
    return stream.read()
