"""From the bytes of a text file to UTF-8 in which every line ends with a line feed."""

import re

import chardet

from softmax_lab.errors import InputError
from softmax_lab.wording import quoted

_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "cp932", "cp949"),
)
ENCODINGS = (*_DETECTED, "cp1250", "big5", "cp850", "mac-roman")  # detecting these causes too many wrong guesses
_TABLE_CONTROLS = b"\x01\x1a\x1f"  # two separators and DOS's end of file, which chardet takes for signs of binary data
_QUOTED_OR_RETURN = re.compile(rb'"(?<![^,;\t|\r\n]")(?:[^"]++|"")*+"(?![^,;\t|\r\n])|\r(?!\n)')


def detect_encoding(data: bytes) -> str:
    """Return the name of the text's encoding. Raises InputError if it is not text."""
    if any(control in data for control in _TABLE_CONTROLS):
        data = data.translate(bytes.maketrans(_TABLE_CONTROLS, b"   "))
    found = chardet.detect(data, max_bytes=len(data), include_encodings=_DETECTED, compat_names=False)["encoding"]
    if found is None:
        raise InputError("This file is not a table. Use CSV or other delimited text, Excel, Parquet, SPSS or Stata.")
    return found


def as_utf8(data: bytes, encoding: str) -> bytes:
    """Return the text in UTF-8, without a byte-order mark. Raises InputError if it is not in that encoding."""
    if encoding in ("ascii", "utf-8") and data.isascii():
        return data
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(errors="replace")
    except LookupError:
        raise InputError(f"There is no encoding called “{encoding}”. Try one of {', '.join(ENCODINGS)}.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not {encoding} text. Choose another encoding.") from None


def with_line_feeds(text: bytes) -> bytes:
    """Return the text without DOS's end-of-file mark, and with a line feed for each lone carriage return.

    One inside quotes belongs to its cell, and stays.
    """
    if b"\x1a" in text[-4:]:
        text = text.rstrip(b"\r\n").rstrip(b"\x1a")
    if b"\r" not in text or text.count(b"\r") == text.count(b"\r\n"):
        return text
    if b'"' not in text:
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return _QUOTED_OR_RETURN.sub(lambda found: b"\n" if found[0] == b"\r" else found[0], text)


def encoding_notices(text: bytes, encoding: str) -> tuple[str, ...]:
    """Return a notice that quotes a word to check, if `encoding` is a guess. `text` is UTF-8."""
    if encoding.startswith(("ascii", "utf")) or not (found := re.search(rb"[a-zA-Z]{0,12}[\x80-\xff]+[a-zA-Z]*", text)):
        return ()
    word = quoted(found[0].decode(), 24)
    return (f"The file is not UTF-8, and was read as {encoding}. If {word} looks wrong, set the encoding.",)
