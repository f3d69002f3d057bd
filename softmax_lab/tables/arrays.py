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
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    return pa.Array.from_buffers(pa.string(), len(encoded), [None, *map(pa.py_buffer, (offsets, b"".join(encoded)))])


def scalar(text: str) -> pa.Scalar:
    return strings([text])[0]


def spelled(*parts: str | pa.Array) -> pa.Array:
    """Row by row, the parts one after another."""
    return pc.binary_join_element_wise(*(scalar(p) if isinstance(p, str) else p for p in parts), scalar(""))


def joined(texts: pa.Array, separator: str) -> pa.Buffer:
    whole = pa.ListArray.from_arrays(to_arrow(np.array([0, len(texts)], np.int32)), texts)
    return pc.binary_join(whole, scalar(separator))[0].as_buffer()


def to_arrow(array: NDArray[Any]) -> pa.Array:
    if array.dtype == bool:
        return to_arrow(array.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(array))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, buffer])


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """A read-only view of numbers or truth values without nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


@remembered
def matching(values: pa.Array, pattern: str) -> Flags:
    """Which strings match as a whole, whatever their case."""
    return to_numpy(pc.match_substring_regex(values, f"(?is)^(?:{pattern})$"))


@remembered
def holds(values: pa.Array, characters: str) -> bool:
    """Whether any byte of these characters occurs in any string. Far cheaper than a pattern."""
    _, offsets, data = values.buffers()
    if not len(values) or data is None:
        return False
    start, end = np.frombuffer(offsets, np.int32)[[values.offset, values.offset + len(values)]]
    text = data[start:end].to_pybytes()
    return any(character in text for character in characters.encode())
