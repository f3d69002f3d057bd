"""The order in which a reader expects a category's levels: low, middle, high, and not high, low, middle."""

import math
import re
from collections.abc import Sequence

# Each scale runs from lowest to highest. Commas separate ranks, and | separates synonyms.
_SCALES = (
    "none|no|zero, lowest|very low|minimal, low|lo|lower|mild|slight|minor|light, lower middle|low middle|below average"
    "|below normal, mid|middle|medium|med|moderate|average|normal|intermediate, upper middle|high middle|above average"
    "|above normal|elevated, high|hi|upper|higher|severe|major|heavy, very high|vhigh|very severe|highest|extreme"
    "|critical|urgent",
    "xxs, xs|tiny|very small|extra small, s|small|short, m|medium|med|mid|average, l|large|big|long|tall,"
    "xl|huge|very large|extra large, xxl",
    "very poor|very bad|terrible, poor|bad, fair|ok|okay|average|neutral, good, very good, excellent|great",
    "strongly disagree, disagree, somewhat disagree|slightly disagree, neutral|neither|neither agree nor disagree"
    "|undecided, somewhat agree|slightly agree, agree, strongly agree",
    "very dissatisfied|very unsatisfied, dissatisfied|unsatisfied, somewhat dissatisfied, neutral, somewhat satisfied,"
    "satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, usually|very often, always",
    "never, yearly|annually, quarterly, monthly, weekly, daily",
    "never|non|no, former|ex|past|formerly, current|currently",
    "under|underweight, normal|normal weight|healthy, over|overweight, obese",
    "infant|baby, child|children, teen|teenager|adolescent, youngest, young|younger|youth|young adult,"
    "adult|middle|mid|middle aged|middle age, old|older|senior|elderly, oldest",
    "poorest, poorer|poor, middle, richer|rich, richest",
    "none|no education, primary|elementary, less than high school|some high school, secondary|high school,"
    "some college, associate, tertiary|college|university|higher|bachelor|bachelors, master|masters|graduate"
    "|postgraduate, doctorate|phd",
    "first, second, third, fourth, fifth, sixth",
    "i, ii, iii, iv, v, vi, vii, viii, ix, x",
    "mon|monday, tue|tues|tuesday, wed|wednesday, thu|thur|thurs|thursday, fri|friday, sat|saturday, sun|sunday",
    "jan|january, feb|february, mar|march, apr|april, may, jun|june, jul|july, aug|august, sep|sept|september,"
    "oct|october, nov|november, dec|december",
    "spring, summer, autumn|fall, winter",
    "morning, noon|midday, afternoon, evening, night",
)
_RANKS = [
    {word.strip(): place for place, words in enumerate(scale.split(",")) for word in words.split("|")}
    for scale in _SCALES
]
_LAST = frozenset(["other", "others", "unknown", "dont know", "refused", "not applicable", "prefer not to say"])
_AMOUNT = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)\s*(k\b)?")
_BELOW = re.compile(r"^\W*[<≤]|\b(?:under|below|less|fewer|up to|younger)\b")


def natural_order(levels: Sequence[str]) -> list[int]:
    """Return the indices of `levels` along a scale that holds them all, or by their bands' amounts, or as given.

    Answers such as "other" and "don't know" go last.
    """
    phrases = [" ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", level.casefold()))) for level in levels]
    last = [index for index, phrase in enumerate(phrases) if phrase in _LAST]
    rest = [index for index, phrase in enumerate(phrases) if phrase not in _LAST]
    sort_keys = _scale_ranks([phrases[index] for index in rest]) or _band_sort_keys([levels[index] for index in rest])
    if sort_keys:
        rest = [index for _, index in sorted(zip(sort_keys, rest, strict=True))]
    return rest + last


def _scale_ranks(phrases: list[str]) -> list[float] | None:
    """Return each phrase's rank on the first known scale that has them all, or None if no scale does.

    Words that all the phrases share, such as 'risk' in 'low risk' and 'high risk', may be ignored.
    """
    words = [phrase.split() for phrase in phrases]
    shared = {word for word in words[0] if all(word in other for other in words)} if words else set()
    shortened = [" ".join(word for word in phrase if word not in shared) for phrase in words]
    for candidates in (phrases, shortened):
        for ranks in _RANKS:
            if all(phrase in ranks for phrase in candidates):
                return [ranks[phrase] for phrase in candidates]
    return None


def _band_sort_keys(levels: list[str]) -> list[float] | None:
    """Return a sort key for each numeric band, such as '18–24' or '65+', or None if the levels are not bands.

    The key is the band's first number. 'under 18' sorts just below 18.
    """
    texts = [level.casefold() for level in levels]
    amounts = [_AMOUNT.search(text) for text in texts]
    is_band = [bool(re.search(r"\d\s*k?\s*(?:[-–+]|to\b)|[<>≤≥]", text) or _BELOW.search(text)) for text in texts]
    if not (all(amounts) and any(is_band)) or any(re.search(r"(?:^|[\s(\[])[-−]\d", text) for text in texts):
        return None
    if len({word for text in texts for word in re.findall(r"day|week|month|year", text)}) > 1:
        return None  # amounts in different units can't be compared
    sort_keys = []
    for text, amount in zip(texts, filter(None, amounts), strict=True):
        value = float(amount[1].replace(",", "")) * (1000 if re.search(r"\d\s*k\b", text) else 1)
        sort_keys.append(math.nextafter(value, -math.inf) if _BELOW.search(text) else value)
    return sort_keys
