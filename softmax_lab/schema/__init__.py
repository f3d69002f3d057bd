"""What a table's cells mean: each column's kind and format, and its cells as numbers, dates, categories or labels."""

from softmax_lab.schema.categories import BLANK, UNSEEN, Categories, as_categories, match
from softmax_lab.schema.choices import Choices
from softmax_lab.schema.dates import Dates, as_dates
from softmax_lab.schema.formats import ColumnFormat, Kind
from softmax_lab.schema.kinds import Profile, profile
from softmax_lab.schema.numbers import Numbers, as_numbers
from softmax_lab.schema.targets import Labels, all_notices, column_named, labels, suggest_target
from softmax_lab.schema.typed import TypedRows, Value

__all__ = [
    "BLANK",
    "UNSEEN",
    "Categories",
    "Choices",
    "ColumnFormat",
    "Dates",
    "Kind",
    "Labels",
    "Numbers",
    "Profile",
    "TypedRows",
    "Value",
    "all_notices",
    "as_categories",
    "as_dates",
    "as_numbers",
    "column_named",
    "labels",
    "match",
    "profile",
    "suggest_target",
]
