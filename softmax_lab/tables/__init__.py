"""From a person's file to a table, and from its cells to numbers, dates, categories and labels.

Reading:  reading → text | workbooks | parquet → context
    text:     quoting → separators → headers (evidence) → parsing (records) or digits → grid (asides)
Meaning:  numbers, dates, categories → kinds (identifiers) → targets
Writing:  writing → sheets
"""

from softmax_lab.tables.categories import BLANK, UNSEEN, Categories, as_categories, match
from softmax_lab.tables.dates import Dates, as_dates
from softmax_lab.tables.kinds import Kind, Profile, profile
from softmax_lab.tables.numbers import Numbers, as_numbers
from softmax_lab.tables.reading import read
from softmax_lab.tables.separators import SEPARATORS
from softmax_lab.tables.sheets import check_sheet
from softmax_lab.tables.table import AUTOMATIC, NO_HEADER, SPACES, Column, Dialect, Table
from softmax_lab.tables.targets import Labels, all_notices, column_named, labels, suggest_target
from softmax_lab.tables.text import ENCODINGS
from softmax_lab.tables.writing import write

__all__ = [
    "AUTOMATIC",
    "BLANK",
    "ENCODINGS",
    "NO_HEADER",
    "SEPARATORS",
    "SPACES",
    "UNSEEN",
    "Categories",
    "Column",
    "Dates",
    "Dialect",
    "Kind",
    "Labels",
    "Numbers",
    "Profile",
    "Table",
    "all_notices",
    "as_categories",
    "as_dates",
    "as_numbers",
    "check_sheet",
    "column_named",
    "labels",
    "match",
    "profile",
    "read",
    "suggest_target",
    "write",
]
