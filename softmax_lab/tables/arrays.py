"""Between Arrow and NumPy by way of buffers: Arrow's own converters import pandas, which doubles start-up time."""

import functools
import weakref
from collections.abc import Callable, Hashable, Sequence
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


def remembered(function: Function) -> Function:
    """Cache a function for as long as its first argument lives, by that argument's identity."""
    memory: dict[int, dict[tuple[Hashable, ...], Any]] = {}

    @functools.wraps(function)
    def recall(owner: object, *arguments: Hashable) -> Any:
        if id(owner) not in memory:
            memory[id(owner)] = {}
            weakref.finalize(owner, memory.pop, id(owner), None)
        results = memory[id(owner)]
        if arguments not in results:
            results[arguments] = function(owner, *arguments)
        return results[arguments]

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
    return to_numpy(pc.binary_length(texts))


def _offsets(texts: pa.Array) -> Ints:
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


@remembered
def holds(values: pa.Array, characters: str) -> bool:
    """Return whether any byte of these characters occurs in any string. Far cheaper than a pattern."""
    if not len(values) or (data := values.buffers()[2]) is None:
        return False
    start, end = _offsets(values)[[0, -1]]
    texts = (data[first : min(first + _CACHED, end)].to_pybytes() for first in range(start, end, _CACHED))
    return any(character in text for text in texts for character in characters.encode())
