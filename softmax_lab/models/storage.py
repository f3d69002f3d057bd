"""The model file: versioned JSON, checked as it is loaded. Nothing in it is ever run."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.models.model import Model

FORMAT = "softmax-lab model"
VERSION = 2  # format 1 is the same without the number columns' units
MODEL_BYTES = 100_000_000


class _Envelope(msgspec.Struct):
    format: str
    version: int
    model: msgspec.Raw = msgspec.Raw()


def to_json(model: Model) -> bytes:
    return msgspec.json.encode({"format": FORMAT, "version": VERSION, "model": model}, enc_hook=np.ndarray.tolist)


def from_json(data: bytes) -> Model:
    _check_size(len(data))
    try:
        envelope = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_Envelope)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not a Softmax Lab model file, or it is damaged: {error}.") from None
    if envelope.format != FORMAT or envelope.version < 1:
        raise InputError("This is not a Softmax Lab model file.")
    if envelope.version > VERSION:
        raise InputError(
            f"This model was saved in format {envelope.version} by a newer Softmax Lab, and this one reads up to "
            f"format {VERSION}. Upgrade Softmax Lab to open it."
        )
    try:
        model = msgspec.json.decode(envelope.model, type=Model, dec_hook=_array)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This model file is damaged: {error}.") from None
    if len(model.classes) > limits.CLASSES:
        raise InputError(f"This model has {len(model.classes):,} classes, and the limit is {limits.CLASSES:,}.")
    return model


def load_model(path: str | Path) -> Model:
    """Open a model file that `softmax-lab train` or the app saved."""
    _check_size(Path(path).stat().st_size)
    return from_json(Path(path).read_bytes())


def _check_size(size: int) -> None:
    if size > MODEL_BYTES:
        raise InputError(f"This model file has {size / 1e6:,.0f} MB, and the limit is {MODEL_BYTES / 1e6:,.0f} MB.")


def _array(_: type, value: Any) -> np.ndarray:
    array = np.array(value)
    if array.dtype.kind not in "fi" or not np.all(np.abs(array) < 1e250):
        raise ValueError("the weights are not all ordinary numbers")
    return array.astype(np.float64)
