"""How much memory reading a file will take, estimated without reading it."""

import gzip
import io
import zipfile

import pyarrow as pa

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.io.archives import GZIP, UNPACKING_ERRORS, ZIP
from softmax_lab.io.parquet import PARQUET
from softmax_lab.io.spss_stata import SPSS, STATA, declared_cells

# Peak bytes while reading, measured on mixed columns. `benchmarks.reading` compares the estimate with the peak.
_PER_TEXT_BYTE = 7
_PER_LINE = 80
_PER_COLUMN = 7000
_PER_ZIPPED_BYTE = 8
_PER_PARQUET_CELL = 36
_PER_PARQUET_BYTE = 3
_PER_SURVEY_CELL = 80
_SAMPLE = 1 << 22  # bytes


def memory_needed(data: bytes, name: str = "") -> int:
    """Return about how many bytes `read(data)` takes at its peak. It takes milliseconds, and never raises.

    A damaged file, or one that `read` will refuse for its size before unpacking it, counts as its own length.
    """
    try:
        if data.startswith(GZIP):
            return _for_gzip(data)
        if data.startswith(ZIP):
            size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
            return _PER_ZIPPED_BYTE * size if size <= limits.UNPACKED_BYTES else len(data)
        if data.startswith(PARQUET):
            return _for_parquet(data)
        if SPSS.match(data) or STATA.match(data):
            return len(data) + _PER_SURVEY_CELL * declared_cells(data)
    except (*UNPACKING_ERRORS, pa.ArrowException, InputError):
        return len(data)
    return _for_text(data[:_SAMPLE], len(data))


def _for_text(sample: bytes, size: int) -> int:
    """Estimate the peak bytes for `size` bytes of text that start with `sample`."""
    lines = sample.count(b"\n") * size // max(len(sample), 1)
    columns = max(map(sample.count, b",;\t|")) // (sample.count(b"\n") + 1)
    return _PER_TEXT_BYTE * size + _PER_LINE * min(lines, limits.ROWS) + _PER_COLUMN * min(columns, limits.COLUMNS)


def _for_gzip(data: bytes) -> int:
    """Estimate the peak bytes for a gzipped file.

    The trailer gives only the last member's size, so the first megabytes' rate of packing is used as well.
    """
    packed = io.BytesIO(data)
    sample = gzip.GzipFile(fileobj=packed).read(_SAMPLE)
    if len(sample) < _SAMPLE:
        return memory_needed(sample) if sample.startswith((ZIP, PARQUET)) else _for_text(sample, len(sample))
    size = max(int.from_bytes(data[-4:], "little"), len(sample) * len(data) // packed.tell())
    return _for_text(sample, min(size, limits.UNPACKED_BYTES))


def _for_parquet(data: bytes) -> int:
    """Estimate the peak bytes for a Parquet file, from its metadata."""
    import pyarrow.parquet as pq  # slow to import, and seldom needed

    about = pq.read_metadata(pa.BufferReader(data))
    size = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
    cells = about.num_rows * about.num_columns
    if size > limits.UNPACKED_BYTES or cells > limits.CELLS:
        return len(data)
    return _PER_PARQUET_BYTE * size + _PER_PARQUET_CELL * cells
