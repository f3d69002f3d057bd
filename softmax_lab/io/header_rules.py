"""The rules that tell a title, a header and a row of data apart. In each list, the first match wins."""

import re
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from softmax_lab.io.sample import ComparedLine
from softmax_lab.wording import vocabulary

USUAL_NAMES = vocabulary("text message label class target name id review category sentence")
# What Orange and SurveyMonkey write under the names.
_TYPE_MARKS = vocabulary("c d s t continuous discrete string time class meta ignore response") | {"open-ended response"}
_UNIT = re.compile(
    r"[(\[].*[)\]]|in \S+|\S*[/%°µ²³^$€£]\S*|[kmcdnµuhMG]?(?:m|g|l|s|Hz|Pa|W|Wh|V|A|N|J|B|mol|bar|cal)[23]?|deg ?\w*"
    r"|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year|unit|piece|pc|point|count|lb|met(?:er|re)|gram|dollar|euro)s?"
    r"|[hKCF]|ft|in|oz|mph|rpm|bpm|ppm|ppb|psi|mmHg|percent|pct|eur|usd|gbp|chf|jahre|numeric|number|float|int|integer",
    re.IGNORECASE,
)
_LONG_TEXT = 25  # characters


class LineRule(NamedTuple):
    """A test of one line against the columns under it."""

    name: str
    example: str  # a small file whose first line the rule matches
    matches: Callable[[ComparedLine], bool]


def first_match(rules: Sequence[LineRule], line: ComparedLine) -> LineRule | None:
    """Return the first of `rules` that matches `line`, or None."""
    return next((rule for rule in rules if rule.matches(line)), None)


def _is_comment(line: ComparedLine) -> bool:
    return line.record.commented and len(line.record.cells) != line.width


def _is_short(line: ComparedLine) -> bool:
    """Whether the line has at most half of the table's fields, or only a word in its first cell."""
    fields = len(line.record.cells)
    if fields < line.width and fields <= line.width / 2:
        return not (line.width == 2 and line.has_values)
    return line.width > 2 and line.record.filled == 1 and bool(line.record.cells[0].strip()) and not line.has_values


def _has_words_over_numbers(line: ComparedLine) -> bool:
    """Whether words above numeric columns outweigh the cells that fit their columns."""
    words, numbers = line.words_over_numbers, len(line.numbers_over_numbers)
    return words >= max(line.recurring, 1) and (2 * words >= numbers or line.numbers_are_a_series)


def _has_usual_name(line: ComparedLine) -> bool:
    """Whether a cell is a common column name, such as "label", that is not a value below."""
    return any(cell.below and cell.text.strip().casefold() in USUAL_NAMES and not cell.recurs for cell in line.cells)


def _is_series(line: ComparedLine) -> bool:
    """Whether the line's numbers rise as names do.

    Without a word to go by, only 0, 1, 2… above fractions is sure not to be data.
    """
    if not line.numbers_are_a_series or line.recurring:
        return False
    over_fractions = sum(all("." in other for other in cell.below) for cell in line.cells)
    counts_from_zero = line.numbers_over_numbers[:3] == [0, 1, 2] and not any("." in cell.text for cell in line.cells)
    return any(cell.over_categories for cell in line.cells) or (counts_from_zero and over_fractions > 0)


def _has_new_words(line: ComparedLine) -> bool:
    """Whether the line is all words, none found below, and some column holds categories."""
    return not line.has_values and not line.recurring and any(cell.over_categories for cell in line.cells)


def _has_recurring_cells(line: ComparedLine) -> bool:
    """Whether the cells of at least half of the category columns are found again below."""
    return line.recurring > 0 and 2 * line.recurring >= sum(cell.over_categories for cell in line.cells)


def _is_like_its_columns(line: ComparedLine) -> bool:
    """Whether a cell has the pattern of the codes below it, or is long text above long text."""
    for cell in line.cells:
        if re.search(r"\d", cell.text) and _without_digits(cell.text) in map(_without_digits, cell.below):
            return True
        is_long = len(cell.text) > _LONG_TEXT or len(cell.text.split()) > 3
        if is_long and cell.below and median(map(len, cell.below)) > _LONG_TEXT:
            return True
    return False


def _without_digits(cell: str) -> str:
    """Return the stripped cell with each run of digits replaced by "9", so that codes of one pattern are equal."""
    return re.sub(r"\d+", "9", cell.strip())


def _holds_type_marks(line: ComparedLine) -> bool:
    """Whether the cells are column types, such as "continuous", as other programs write them."""
    marks = [cell for cell in line.cells if cell.text.casefold() in _TYPE_MARKS]
    is_partly_empty = line.record.filled < len(line.record.cells)
    # One “C” in a full row is a mere grade.
    return (len(marks) > max(1, len(line.cells) / 2) or (bool(marks) and is_partly_empty)) and not any(
        cell.recurs for cell in marks
    )


def _holds_units(line: ComparedLine) -> bool:
    """Whether at least half of the words above numeric columns are units."""
    units = sum(bool(_UNIT.fullmatch(cell.text.strip())) for cell in line.cells if cell.over_numbers)
    return units > 0 and 2 * units >= line.words_over_numbers and not line.recurring


def _holds_descriptions(line: ComparedLine) -> bool:
    """Whether at least half of the words above numeric columns, and two or more, are phrases."""
    phrases = sum(len(cell.text.split()) > 1 or cell.text.startswith('{"') for cell in line.cells if cell.over_numbers)
    return phrases > 1 and 2 * phrases >= line.words_over_numbers and not line.recurring


# A line that is neither names nor data.
TITLE_RULES = (
    LineRule("comment", "# saved in May\nx,y,k\n1,2,a", _is_comment),
    LineRule("short line", "Trees of the north field\nx,y,k\n1,2,a", _is_short),
)
# A line of names. These are tried before DATA_RULES.
WORDS_OVER_NUMBERS = LineRule("words over numbers", "age,town\n34,Rome\n51,Oslo", _has_words_over_numbers)
HEADER_RULES = (
    WORDS_OVER_NUMBERS,
    LineRule("usual name", "label,body\nham,see you at ten\nspam,win a prize", _has_usual_name),
    LineRule("series", "0,1,2\n1.5,2.5,0.5\n3.5,0.1,1.5", _is_series),
    LineRule("new words over categories", "tree,soil\noak,clay\noak,clay\noak,clay", _has_new_words),
)
# A row of data.
DATA_RULES = (
    LineRule("numbers over numbers", "34,Rome\n51,Oslo", lambda line: bool(line.numbers_over_numbers)),
    LineRule("recurring cells", "oak,clay\nelm,sand\noak,sand", _has_recurring_cells),
    LineRule("like its columns", "L1,M40\nL2,M41", _is_like_its_columns),
)
# A line under the header that says more about the columns. It holds no number or date.
DESCRIPTIONS = LineRule("descriptions", "Age in years,Your height\n34,170\n51,182", _holds_descriptions)
SUBHEADING_RULES = (
    LineRule("type marks", "continuous,discrete\n34,a\n51,b", _holds_type_marks),
    LineRule("units", "years,cm\n34,170\n51,182", _holds_units),
    DESCRIPTIONS,
)
