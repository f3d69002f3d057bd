"""Softmax Lab from Python. Each name is imported when it is first used, and none of them needs Streamlit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from softmax_lab.errors import InputError

if TYPE_CHECKING:
    from softmax_lab.api.train import train
    from softmax_lab.drawing import read_digit
    from softmax_lab.models.storage import load_model
    from softmax_lab.prediction.frames import score

__version__ = "0.2.0"
__all__ = ["InputError", "load_model", "read_digit", "score", "train"]

_HOMES = {"load_model": "models.storage", "read_digit": "drawing", "score": "prediction.frames", "train": "api.train"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
