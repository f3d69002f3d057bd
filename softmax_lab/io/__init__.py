"""Reading a file's bytes into a table, and writing a table as CSV or a workbook."""

from softmax_lab.io.decoding import ENCODINGS
from softmax_lab.io.memory import memory_needed
from softmax_lab.io.reading import read
from softmax_lab.io.separators import SEPARATORS
from softmax_lab.io.workbook_writing import check_sheet
from softmax_lab.io.writing import count_guarded, write

__all__ = ["ENCODINGS", "SEPARATORS", "check_sheet", "count_guarded", "memory_needed", "read", "write"]
