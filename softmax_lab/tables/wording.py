"""Counts, lists and cells as messages spell them."""

from collections.abc import Iterable, Sequence

from softmax_lab.tables.arrays import Ints


def quoted(text: str, width: int = 40) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= width else text[: width - 1] + '…'}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
