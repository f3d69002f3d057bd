"""What a check reports, and the change of options that remedies it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Remedy:
    """A change that the user can make with one click, or by adding options to the command."""

    label: str
    changes: dict[str, Any]  # keywords for `TrainingSpec.updated`


@dataclass(frozen=True)
class Check:
    """A check that failed: something that may be wrong with the table or the fit."""

    kind: str
    title: str
    detail: str  # may hold column names
    remedy: Remedy | None  # None when no setting can help
