"""The model file: versioned JSON, checked as it is loaded. Nothing in it is ever run."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.models.migrations import migrate
from softmax_lab.models.model import Model

FORMAT = "softmax-lab model"
VERSION = 3
MODEL_BYTES = max(limits.FILE_BYTES, 200 * limits.MEGABYTE)
MOST_WEIGHTS = MODEL_BYTES // 7  # a packed weight takes 5⅓ bytes, and the rest is for names and vocabularies
MOST_LISTED = 100_000  # a larger array is packed; a smaller one is written as lists, to be read by eye


class _Envelope(msgspec.Struct):
    """The outer object of a model file. The model stays undecoded until its version is known."""

    format: str
    version: int
    model: msgspec.Raw = msgspec.Raw()


class _Packed(msgspec.Struct, forbid_unknown_fields=True):
    """A large array as the file stores it, in binary."""

    shape: tuple[int, ...]
    float32: bytes  # little-endian and row by row; base64 in the file


def most_features(classes: int) -> int:
    """Return the most features that a model of this many classes may have, if it is to be saved."""
    return MOST_WEIGHTS // (classes + 1) - 1  # the features' means are one more row


def check_size(classes: int, width: int) -> None:
    """Raise InputError if a model with so many classes and features could not be saved."""
    if width > most_features(classes):
        raise InputError(
            f"{classes:,} classes with {width:,} features each are more than the limit of {MOST_WEIGHTS:,} weights in "
            "a model. Leave out columns with many different values, or merge classes."
        )


def to_json(model: Model) -> bytes:
    """Return the model's file. Raises InputError if it would be too large to open."""
    data = msgspec.json.encode({"format": FORMAT, "version": VERSION, "model": model}, enc_hook=_encode_array)
    _check_bytes(len(data))
    return data


def from_json(data: bytes) -> Model:
    """Return the model in a file of this or any earlier format. Raises InputError, with the cause, if there is none."""
    _check_bytes(len(data))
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
        content = migrate(msgspec.json.decode(envelope.model), envelope.version)
        model = msgspec.convert(content, Model, dec_hook=_decode_array)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This model file is damaged: {error}.") from None
    if len(model.classes) > limits.CLASSES:
        raise InputError(f"This model has {len(model.classes):,} classes, and the limit is {limits.CLASSES:,}.")
    return model


def load_model(path: str | Path) -> Model:
    """Open a model file that `softmax-lab train` or the app saved."""
    _check_bytes(Path(path).stat().st_size)
    return from_json(Path(path).read_bytes())


def _check_bytes(size: int) -> None:
    if size > MODEL_BYTES:
        raise InputError(
            f"This model file takes {size / limits.MEGABYTE:,.0f} MB, and the limit is "
            f"{MODEL_BYTES / limits.MEGABYTE:,.0f} MB. SOFTMAX_LAB_MAX_MB raises it."
        )


def _encode_array(array: np.ndarray) -> Any:
    """Return an array for JSON: as nested lists or, if it is large and within float32's range, packed."""
    if array.size <= MOST_LISTED or np.abs(array).max() > np.finfo(np.float32).max:
        return array.tolist()
    return _Packed(array.shape, array.astype("<f4").tobytes())


def _decode_array(_: type, value: Any) -> np.ndarray:
    """Return nested lists or a packed array in float64. Raises ValueError unless all are numbers within ±1e250."""
    if isinstance(value, dict):
        packed = msgspec.convert(value, _Packed)
        value = np.frombuffer(packed.float32, "<f4").reshape(packed.shape)
    array = np.asarray(value)
    if array.dtype.kind not in "fi" or not np.all(np.abs(array := array.astype(np.float64)) < 1e250):
        raise ValueError("the weights are not all ordinary numbers")
    return array
