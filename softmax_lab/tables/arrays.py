"""Between Arrow and NumPy by way of buffers: Arrow's own converters import pandas, which doubles start-up time."""

import functools
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Function = TypeVar("Function", bound=Callable[..., Any])

_CACHED = 1 << 18  # bytes that a processor's cache holds with ease
_ALL_BYTES, _NUMERALS = bytes(range(256)), b"0123456789.-+eE"


# By the id of each object that has cached results: a weak reference to it, which drops the entry, and the results.
_MEMORY: dict[int, tuple[object, dict[Hashable, Any]]] = {}


def remembered(function: Function) -> Function:
    """Cache a function for as long as its first argument lives, by that argument's identity."""

    @functools.wraps(function)
    def recall(owner: object, *arguments: Hashable) -> Any:
        if (entry := _MEMORY.get(identity := id(owner))) is None:
            entry = _MEMORY[identity] = weakref.ref(owner, functools.partial(_MEMORY.pop, identity)), {}
        results, key = entry[1], (function, *arguments) if arguments else function
        if key not in results:
            results[key] = function(owner, *arguments)
        return results[key]

    return cast(Function, recall)


def strings(texts: Sequence[str]) -> pa.Array:
    """Return Python strings as an Arrow array."""
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    return pa.Array.from_buffers(pa.string(), len(encoded), [None, *map(pa.py_buffer, (offsets, b"".join(encoded)))])


def scalar(text: str) -> pa.Scalar:
    """Return a Python string as an Arrow scalar."""
    return strings([text])[0]


def spelled(*parts: str | pa.Array) -> pa.Array:
    """Concatenate arrays of strings row by row. A plain string is repeated in every row."""
    return pc.binary_join_element_wise(*(scalar(p) if isinstance(p, str) else p for p in parts), scalar(""))


def composed(texts: pa.Array, choices: Ints) -> pa.Array:
    """Return, for each row of `choices` (rows, parts), the concatenation of the `texts` that it indexes."""
    picked = texts.take(to_arrow(choices.ravel()))
    starts = np.ascontiguousarray(_offsets(picked)[:: choices[0].size])
    return pa.Array.from_buffers(pa.string(), len(choices), [None, pa.py_buffer(starts), picked.buffers()[2]])


def lengths(texts: pa.Array) -> Ints:
    """Return each string's length in bytes."""
    offsets = _offsets(texts) if len(texts) else np.zeros(1, np.int32)
    return offsets[1:] - offsets[:-1]


def _offsets(texts: pa.Array) -> Ints:
    """Return where each string starts in the array's data, and where the last ends: (strings + 1,)."""
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def joined(texts: pa.Array, separator: str) -> pa.Buffer:
    """Return the UTF-8 bytes of all the strings, with `separator` between them."""
    whole = pa.ListArray.from_arrays(to_arrow(np.array([0, len(texts)], np.int32)), texts)
    return pc.binary_join(whole, scalar(separator))[0].as_buffer()


def first_of(flags: Flags) -> int | None:
    """Return the index of the first true flag, or None."""
    return int(flags.argmax()) if flags.any() else None


def to_arrow(array: NDArray[Any]) -> pa.Array:
    """Return a one-dimensional array of numbers or truth values as an Arrow array."""
    if array.dtype == bool:
        return to_arrow(array.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(array))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, buffer])


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """Return a read-only view of numbers or truth values without nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


@remembered
def matching(values: pa.Array, pattern: str) -> Flags:
    """Return which strings match the regular expression as a whole, whatever their case."""
    return to_numpy(pc.match_substring_regex(values, f"(?is)^(?:{pattern})$"))


def holds(values: pa.Array, characters: str) -> bool:
    """Return whether any byte of these characters occurs in any string. Far cheaper than a pattern."""
    if (present := _bytes_present(values)) is None:
        return _long_holds(values, characters)
    return len(present.translate(None, characters.encode())) < len(present)


@remembered
def plain_numbers(values: pa.Array) -> Floats | None:
    """Return the strings as numbers if each is empty (NaN) or as a program writes one, like -1.5 or 2e-07; else None.

    Most columns of numbers are like this, and need no search for units, signs or other spellings.
    """
    if (present := _bytes_present(values)) is None:
        if any(block.translate(None, _NUMERALS) for block in _blocks(values)):
            return None
    elif present.translate(None, _NUMERALS):
        return None
    filled = lengths(values) > 0
    try:
        numbers = to_numpy((values if filled.all() else values.filter(to_arrow(filled))).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if not np.isfinite(numbers).all():
        return None
    if len(numbers) == len(values):
        return numbers
    spread = np.full(len(values), np.nan)
    spread[filled] = numbers
    return spread


def _text_bytes(values: pa.Array) -> memoryview:
    """Return a view of the bytes of all the strings."""
    _, offsets, data = values.buffers()
    if data is None or not len(values):
        return memoryview(b"")
    ends = memoryview(offsets)[4 * values.offset : 4 * (values.offset + len(values) + 1)].cast("i")
    return memoryview(data)[ends[0] : ends[-1]]


def _blocks(values: pa.Array) -> Iterator[bytes]:
    """Yield the bytes of all the strings, in pieces that fit the processor's cache."""
    text = _text_bytes(values)
    return (bytes(text[start : start + _CACHED]) for start in range(0, len(text), _CACHED))


@remembered
def _bytes_present(values: pa.Array) -> bytes | None:
    """Return each byte that occurs, once. Long text gives None, as a search for a few bytes is then quicker."""
    text = _text_bytes(values)
    return _ALL_BYTES.translate(None, _ALL_BYTES.translate(None, text)) if len(text) < _CACHED else None


@remembered
def _long_holds(values: pa.Array, characters: str) -> bool:
    """Return whether any byte of `characters` occurs in the strings, searching a block at a time."""
    return any(character in block for block in _blocks(values) for character in characters.encode())
