"""How much memory the things that a visitor keeps take up."""

import os
import sys
from collections import deque
from dataclasses import fields, is_dataclass

import numpy as np
from msgspec import Struct, structs

from softmax_lab import limits
from softmax_lab.tables import Table

BUDGET = int(os.environ.get("SOFTMAX_LAB_MEMORY_MB", "2000")) * limits.MEGABYTE


def footprint(value: object, seen: set[int] | None = None) -> int:
    """Bytes, roughly, counting anything that is reached twice only once."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray | Table):
        return value.nbytes
    if isinstance(value, dict):
        parts = list(value.values())
    elif isinstance(value, list | tuple | deque):
        parts = list(value)
    elif isinstance(value, Struct):
        parts = list(structs.astuple(value))
    elif is_dataclass(value):
        parts = [getattr(value, field.name) for field in fields(value)]
    else:
        parts = []
    sample = parts[:: 1 + len(parts) // 200]  # long lists hold things of one kind
    return sys.getsizeof(value) + sum(footprint(part, seen) for part in sample) * len(parts) // max(len(sample), 1)
