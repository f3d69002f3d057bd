"""Reading a file's bytes into a table, and writing a table as CSV or a workbook."""

from softmax_lab.io.memory import memory_needed
from softmax_lab.io.reading import read
from softmax_lab.io.separators import SEPARATORS
from softmax_lab.io.sheets import check_sheet
from softmax_lab.io.text import ENCODINGS
from softmax_lab.io.writing import write

__all__ = ["ENCODINGS", "SEPARATORS", "check_sheet", "memory_needed", "read", "write"]
