"""A pretrained sentence encoder, run on this machine by onnxruntime. It needs the extra `softmax-lab[embeddings]`.

Only `download` uses the network. A model file names its encoder by a digest and never by a path, since a visitor may
have written the file.
"""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.progress import Progress, unwatched
from softmax_lab.wording import quoted

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
VARIABLE = "SOFTMAX_LAB_EMBEDDINGS"  # names another hub model, or a folder
NETWORK_FILES, TOKENIZER_FILE = ("onnx/model.onnx", "model.onnx"), "tokenizer.json"
MOST_TOKENS = 128  # of each text are read; time grows faster than length, and the default was trained on no more
MOST_CHARACTERS = 20 * MOST_TOKENS  # enough for that many tokens
BATCH_TOKENS = 1024  # larger batches leave the processor's cache, and are no faster

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True, eq=False)
class Embedder:
    """Turns texts into vectors: the mean of a transformer's token vectors, scaled to unit length."""

    name: str  # the hub model's, or the folder's without its path
    digest: str  # SHA-256 of the network and then the tokenizer
    session: Any  # onnxruntime's
    tokenizer: Any

    @cached_property
    def dimensions(self) -> int:
        """The length of each vector."""
        return self._embed_batch([self._token_ids("text")]).shape[1]

    def embed(self, texts: Sequence[str], progress: Progress = unwatched) -> NDArray[np.float32]:
        """Return each text's vector, which is zero for a blank text: (texts, dimensions).

        Only texts with equally many tokens share a batch, so nothing is padded and no text affects another.
        """
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        ids = [self._token_ids(text) if text.strip() else [] for text in texts]
        sizes, done = np.array([len(tokens) for tokens in ids], int), 0
        for size in np.unique(sizes[sizes > 0]).tolist():
            alike, count = np.flatnonzero(sizes == size), max(1, BATCH_TOKENS // size)
            for batch in np.split(alike, range(count, len(alike), count)):
                progress(done / sizes.sum(), f"Embedding {len(texts):,} texts")
                vectors[batch] = self._embed_batch([ids[text] for text in batch])
                done += size * len(batch)
        return vectors

    def _token_ids(self, text: str) -> list[int]:
        """Return a text's token ids, truncated to MOST_TOKENS."""
        from tokenizers import Truncation

        return list(self.tokenizer.encode(text[:MOST_CHARACTERS], padding=None, truncation=Truncation(MOST_TOKENS)).ids)

    def _embed_batch(self, ids: list[list[int]]) -> NDArray[np.float32]:
        """Return unit vectors (texts, dimensions) for lists of token ids that all have the same length."""
        tokens = np.array(ids, np.int64)
        given = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        output = self.session.run(None, {wanted.name: given[wanted.name] for wanted in self.session.get_inputs()})[0]
        pooled = output.mean(axis=1) if output.ndim == 3 else output
        return pooled / np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-12)


def chosen_encoder() -> str:
    """Return the hub model or the folder that the owner of this installation has chosen."""
    return os.environ.get(VARIABLE) or DEFAULT_ENCODER


def why_unavailable(name: str | None = None) -> str | None:
    """Return what the owner must do before an encoder, by default the chosen one, can be used; or None if it can."""
    if not _has_extra():
        return 'Embeddings need the extra softmax-lab[embeddings]. In the checkout, run: pip install ".[embeddings]"'
    name = name or chosen_encoder()
    if _folder_of(name) is not None:
        return None
    if Path(name).is_dir() or not _HUB_NAME.fullmatch(name):
        return f"{quoted(name, 200)} is neither a hub model's name nor a folder with {TOKENIZER_FILE} and model.onnx."
    return f"The sentence encoder {name} has not been downloaded. Get it with: softmax-lab embeddings {name}"


def open_embedder(name: str | None = None) -> Embedder:
    """Open a downloaded hub model or a folder, by default the chosen one. Raises InputError if it is unavailable.

    A folder's path is recorded under the encoder's digest, so that `saved_embedder` can find it later.
    """
    name = name or chosen_encoder()
    if (obstacle := why_unavailable(name)) or (folder := _folder_of(name)) is None:
        raise InputError(obstacle)
    if not Path(name).is_dir():
        return _load(folder, name)
    embedder = _load(folder, folder.name)
    _location_file(embedder.digest).write_text(str(folder), "utf-8")
    return embedder


def download(name: str | None = None) -> Embedder:
    """Open an encoder, after fetching it from the model hub, with progress on standard error, if it is not here yet.

    This is for the owner's commands and code. Nothing that a visitor does may call it.
    """
    name = name or chosen_encoder()
    if _has_extra() and _HUB_NAME.fullmatch(name) and not Path(name).is_dir() and _cached_folder(name) is None:
        from httpx2 import HTTPError
        from huggingface_hub import hf_hub_download

        try:
            for file in (TOKENIZER_FILE, NETWORK_FILES[0]):
                hf_hub_download(name, file)
        except (OSError, ValueError, HTTPError) as error:
            raise InputError(
                f"The sentence encoder {name} could not be downloaded: {str(error).splitlines()[0]} It must be a hub "
                f"model with {TOKENIZER_FILE} and {NETWORK_FILES[0]}, or a folder that holds them."
            ) from None
    return open_embedder(name)


def saved_embedder(name: str, digest: str) -> Embedder:
    """Open the encoder that a model file records. Raises InputError if this machine lacks it or has a different one."""
    if not _has_extra():
        raise InputError(f"This model reads text with a sentence encoder. {why_unavailable()}")
    note = _location_file(digest)
    noted = _folder_of(note.read_text("utf-8")) if note.is_file() else None
    recorded = _cached_folder(name)
    for folder in filter(None, (noted, recorded, _folder_of(chosen_encoder()))):
        if _digest(folder) == digest:
            return _load(folder, name)
    if noted or recorded:
        raise InputError(
            f"The sentence encoder {quoted(name, 100)} on this machine is not the one that the model was trained with, "
            f"whose digest begins {digest[:12]}. Set {VARIABLE} to a folder that holds that one, or train again."
        )
    source = name if _HUB_NAME.fullmatch(name) else "FOLDER"
    raise InputError(
        f"This model reads text with the sentence encoder {quoted(name, 100)}, which is not on this machine. "
        f"Its owner can add it with: softmax-lab embeddings {source}"
    )


def _has_extra() -> bool:
    """Whether the packages of the `embeddings` extra are installed."""
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def _folder_of(name: str) -> Path | None:
    """Return the folder that holds a named folder's or hub model's files, if they are all on this machine."""
    return _if_complete(Path(name).resolve()) if Path(name).is_dir() else _cached_folder(name)


def _cached_folder(name: str) -> Path | None:
    """Return a hub model's folder in the local cache, or None if the name is invalid or a file is missing."""
    from huggingface_hub import try_to_load_from_cache

    if not _HUB_NAME.fullmatch(name) or ".." in name or "--" in name or len(name) > 96:
        return None
    tokenizer = try_to_load_from_cache(name, TOKENIZER_FILE)
    return _if_complete(Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _if_complete(folder: Path) -> Path | None:
    """Return the folder if it holds both a tokenizer and a network, or else None."""
    complete = (folder / TOKENIZER_FILE).is_file() and any((folder / file).is_file() for file in NETWORK_FILES)
    return folder if complete else None


def _model_files(folder: Path) -> tuple[Path, Path]:
    """Return the paths of the network and of the tokenizer."""
    return next(folder / file for file in NETWORK_FILES if (folder / file).is_file()), folder / TOKENIZER_FILE


def _location_file(digest: str) -> Path:
    """Return the file that remembers which of the owner's folders holds the encoder with this digest."""
    from huggingface_hub import cached_assets_path

    return cached_assets_path("softmax-lab", "encoders") / digest


def _digest(folder: Path) -> str:
    """Return the SHA-256 of a folder's network and tokenizer, which is cached until either file changes."""
    return _hash_files(tuple((file, file.stat().st_mtime_ns, file.stat().st_size) for file in _model_files(folder)))


@lru_cache(maxsize=8)
def _hash_files(files: tuple[tuple[Path, int, int], ...]) -> str:
    """Return the digest of files, which are given with their times and sizes so that a change is noticed."""
    state = hashlib.sha256()
    for path, _, _ in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: state)
    return state.hexdigest()


def _load(folder: Path, name: str) -> Embedder:
    digest = _digest(folder)
    return Embedder(name, digest, *_load_runtime(folder, digest))


@lru_cache(maxsize=2)
def _load_runtime(folder: Path, digest: str) -> tuple[Any, Any]:
    """Return the ONNX session and the tokenizer. `digest` is only a cache key, so that changed files are reloaded."""
    import onnxruntime
    from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph, InvalidProtobuf
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would slow other work
    network, tokenizer = _model_files(folder)
    try:
        session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        compiled = Tokenizer.from_file(tokenizer).compile()
    except (ValueError, Fail, InvalidArgument, InvalidGraph, InvalidProtobuf) as error:
        raise InputError(f"The sentence encoder in {quoted(folder.name, 100)} is damaged: {error}") from None
    if not {wanted.name for wanted in session.get_inputs()} <= {"input_ids", "attention_mask", "token_type_ids"}:
        raise InputError(f"The network in {quoted(folder.name)} is no sentence encoder: it needs other inputs.")
    return session, compiled
