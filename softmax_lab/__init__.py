"""Softmax Lab from Python. Each name is imported when it is first used, and none of them needs Streamlit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from softmax_lab.errors import InputError
from softmax_lab.version import __version__ as __version__

if TYPE_CHECKING:
    from softmax_lab.api.stats import stats
    from softmax_lab.api.train import train
    from softmax_lab.drawing import read_digit
    from softmax_lab.estimators.auto import AutoSoftmaxClassifier as AutoSoftmaxClassifier
    from softmax_lab.estimators.classifier import SoftmaxClassifier as SoftmaxClassifier
    from softmax_lab.models.storage import load_model
    from softmax_lab.prediction.frames import predict_proba, score

# The two estimators are left out, so that `import *` works without scikit-learn.
__all__ = ["InputError", "load_model", "predict_proba", "read_digit", "score", "stats", "train"]

_MODULES = {
    "AutoSoftmaxClassifier": "estimators.auto",
    "SoftmaxClassifier": "estimators.classifier",
    "load_model": "models.storage",
    "predict_proba": "prediction.frames",
    "read_digit": "drawing",
    "score": "prediction.frames",
    "stats": "api.stats",
    "train": "api.train",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
