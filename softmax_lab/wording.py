"""Counts, lists and cells as messages spell them."""

from collections.abc import Iterable, Sequence

import numpy as np

from softmax_lab.tables.arrays import Ints


def quoted(text: str, width: int = 40) -> str:
    """Return the text on one line in quotation marks, cut to `width` characters."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= width else text[: width - 1] + '…'}”"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as '1 row' or '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Return a share as a percentage, with as many decimals as it takes not to round to all or nothing."""
    margin = min(share, 1 - share)
    return f"{share:.0%}" if margin < 1e-9 else f"{share:.{int(np.clip(-np.log10(margin) - 1.3, 1, 5))}%}"


def duration(seconds: float) -> str:
    """Return a time such as '2.5 s' or '40 ms'."""
    return f"{seconds:.1f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.{0 if seconds >= 0.001 else 1}f} ms"


def plain_number(value: float) -> str:
    """Return a number in its shortest form, such as '0.003' or '1e-6'."""
    return f"{value:,g}".replace("e-0", "e-")


def listed(items: Sequence[str], most: int = 5, total: int | None = None) -> str:
    """Return a list such as 'a, b and c' or 'a, b and 7 more'. `total` counts items that were not passed too."""
    total = total or len(items)
    shown = list(items if total == most + 1 else items[:most])  # naming one more is as short as counting it
    if (left := total - len(shown)) > 0:
        shown.append(f"{left:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def some(texts: Iterable[str], most: int = 5) -> str:
    """Return `listed` of the texts, each in quotation marks."""
    texts = list(texts)
    return listed([quoted(text) for text in texts[:most]], most, len(texts))


def on_lines(lines: Sequence[int] | Ints) -> str:
    """Return line numbers such as 'line 4' or 'lines 4, 9 and 12'."""
    return f"line{'' if len(lines) == 1 else 's'} {listed([str(line) for line in lines[:5]], total=len(lines))}"


def vocabulary(words: str) -> frozenset[str]:
    """Return the set of words in a string, which are parted by spaces."""
    return frozenset(words.split())
