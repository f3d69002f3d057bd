"""Counts, lists and cells as messages spell them."""

from collections.abc import Iterable, Sequence

import numpy as np

from softmax_lab.tables.arrays import Ints


def quoted(text: str, width: int = 40) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= width else text[: width - 1] + '…'}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """With as many decimals as it takes not to round to all or nothing."""
    margin = min(share, 1 - share)
    return f"{share:.0%}" if margin < 1e-9 else f"{share:.{int(np.clip(-np.log10(margin) - 1.3, 1, 5))}%}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.{0 if seconds >= 0.001 else 1}f} ms"


def plain_number(value: float) -> str:
    return f"{value:,g}".replace("e-0", "e-")


def listed(items: Sequence[str], most: int = 5, total: int | None = None) -> str:
    """Such as 'a, b and c', or 'a, b and 7 more'."""
    shown = list(items[: most + ((total or len(items)) == most + 1)])  # one more is as soon named as counted
    if (left := (total or len(items)) - len(shown)) > 0:
        shown.append(f"{left:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def some(texts: Iterable[str], most: int = 5) -> str:
    texts = list(texts)
    return listed([quoted(text) for text in texts[:most]], most, len(texts))


def on_lines(lines: Sequence[int] | Ints) -> str:
    return f"line{'' if len(lines) == 1 else 's'} {listed([str(line) for line in lines[:5]], total=len(lines))}"


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())
