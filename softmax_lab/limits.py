"""Every stated limit on input. Raising SOFTMAX_LAB_MAX_MB raises the limits on size together."""

import os

MEGABYTE = 1 << 20
FILE_MB = int(os.environ.get("SOFTMAX_LAB_MAX_MB", "200"))
_ROOM = max(FILE_MB, 200)

FILE_BYTES = FILE_MB * MEGABYTE
UNPACKED_BYTES = 3 * FILE_BYTES  # what a .gz, a .zip, a workbook or a Parquet file may grow to
LINE_BYTES = 8 * MEGABYTE
COLUMNS = 60_000
ROWS = 50_000 * _ROOM
CELLS = 750_000 * _ROOM
CLASSES = 500
MATRIX_CELLS = 2_500_000 * _ROOM  # rows × features, after encoding
