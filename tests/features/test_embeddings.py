"""Sentence embeddings, with a tiny network of our own in place of a pretrained one."""

import json
import shutil

import huggingface_hub.constants
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from softmax_core import fit
from softmax_lab.cli import main
from softmax_lab.errors import InputError
from softmax_lab.features import embedder as embedders
from softmax_lab.features.embedder import Embedder, open_embedder, why_unavailable
from softmax_lab.features.encoder import Encoder
from softmax_lab.models.model import Model
from softmax_lab.models.storage import from_json, to_json
from softmax_lab.prediction.effects import partial_dependence
from softmax_lab.prediction.scored import score
from softmax_lab.schema import Kind, TypedRows
from softmax_lab.tables import Table

WORDS = ["[UNK]", "my", "the", "is", "late", "delayed", "broken", "cracked"]
VECTORS = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 1], [0, 0, 1], [4, 0, 0], [4, 1, 0], [0, 4, 0], [1, 4, 0]], np.float32)
TRAINING = {
    "m": ["my box is late", "the lamp is broken", "the box is late", "my lamp is broken"] * 5,
    "y": ["a", "b"] * 10,
}


def write_encoder(folder, vectors=VECTORS):
    """A network that looks up each token's vector, and a tokenizer of whole words."""
    folder.mkdir(parents=True, exist_ok=True)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "length"])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["texts", "length", 3])],
        [numpy_helper.from_array(vectors, "table")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / "model.onnx"
    )
    model = {"type": "WordLevel", "vocab": {word: number for number, word in enumerate(WORDS)}, "unk_token": "[UNK]"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    """Empty caches, and a stand-in for the hub that records what is asked of it."""
    asked = []

    def fetch(name, file):
        asked.append((name, file))
        raise OSError("No connection.")

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda *_: tmp_path)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    monkeypatch.delenv(embedders.VARIABLE, raising=False)
    return asked


@pytest.fixture
def folder(tmp_path):
    return write_encoder(tmp_path / "tiny")


def trained(folder, features="embeddings"):
    rows = TypedRows.of(Table.of("", TRAINING))
    encoder = Encoder.learn(rows, {"m": Kind.TEXT}, (), "plain", text=features, embedder=open_embedder(folder))
    X = encoder.encode_dense(rows)
    theta = fit(X, np.arange(20) % 2, 0.01).theta
    return Model("y", ("a", "b"), encoder, theta, X.mean(0, float), "plain", 0.01, False, 20, ("m", "y"))


def test_a_text_is_the_mean_of_its_token_vectors_at_unit_length(folder):
    vectors = open_embedder(folder).embed(["my late", " ", "broken", "late " * 128 + "broken " * 50])
    np.testing.assert_allclose(vectors, [np.array([4, 0, 1]) / 17**0.5, [0, 0, 0], [0, 1, 0], [1, 0, 0]], atol=1e-6)


def test_each_distinct_text_is_embedded_once(folder, monkeypatch):
    seen, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, texts, progress: seen.extend(texts) or embed(self, texts))
    rows = TypedRows.of(Table.of("", TRAINING))
    for fold in (rows.take(slice(3)), rows.fresh(), rows.take(slice(5, 9)).excerpt()):
        Encoder.learn(fold, {"m": Kind.TEXT}, (), "plain", text="embeddings", embedder=open_embedder(folder)).encode(
            fold
        )
    assert sorted(seen) == sorted(set(TRAINING["m"]))


@pytest.mark.parametrize("features", ["embeddings", "ngrams+embeddings"])
def test_a_saved_model_knows_words_that_training_never_saw(folder, features):
    saved = to_json(trained(folder, features))
    assert folder.encode() not in saved
    model, table = from_json(saved), Table.of("", {"m": ["my parcel delayed", "the cracked one", "my box is late"]})
    scored = score(model, table)
    assert scored.probabilities.argmax(axis=1).tolist() == [0, 1, 0]
    assert scored.reasons.cells()[2].startswith("m has “")
    assert "“late”" in scored.reasons.cells()[2]
    assert "only “broken”" in partial_dependence(model, model.parse(table), "m").labels


def test_a_different_or_missing_encoder_is_named_and_nothing_is_downloaded(folder, tmp_path, downloads, monkeypatch):
    saved, table = to_json(trained(folder)), Table.of("", {"m": ["late"]})
    shutil.copytree(folder, tmp_path / "copy")
    write_encoder(tmp_path / "tiny", VECTORS + 1)
    with pytest.raises(InputError, match="“tiny” on this machine is not the one"):
        score(from_json(saved), table)
    shutil.rmtree(folder)
    with pytest.raises(InputError, match=r"not on this machine.*softmax-lab embeddings FOLDER"):
        score(from_json(saved), table)
    with pytest.raises(InputError, match="softmax-lab embeddings some/model"):
        score(from_json(saved.replace(b'"tiny"', b'"some/model"')), table)
    with pytest.raises(InputError, match="not on this machine"):  # a path in a model file is never followed
        score(from_json(saved.replace(b'"tiny"', json.dumps(str(tmp_path / "copy")).encode())), table)
    monkeypatch.setenv(embedders.VARIABLE, str(tmp_path / "copy"))
    assert score(from_json(saved), table).probabilities[0, 0] > 0.5
    assert not downloads


def test_only_the_owners_command_downloads(folder, downloads, capsys):
    assert "softmax-lab embeddings" in why_unavailable()
    with pytest.raises(InputError, match="has not been downloaded"):
        open_embedder()
    assert main(["embeddings", folder]) == 0
    assert "tiny is ready: 3 dimensions" in capsys.readouterr().out
    assert not downloads
    assert main(["embeddings"]) == 2
    assert downloads == [(embedders.DEFAULT_ENCODER, "tokenizer.json")]
    assert "could not be downloaded: No connection." in capsys.readouterr().err


def test_a_damaged_or_empty_folder_is_refused(folder, tmp_path):
    (tmp_path / "tiny" / "model.onnx").write_bytes(b"not a network")
    with pytest.raises(InputError, match="damaged"):
        open_embedder(folder)
    with pytest.raises(InputError, match=r"nor a folder with tokenizer\.json"):
        open_embedder(str(tmp_path))


def test_without_the_extra_the_way_to_get_it_is_given(folder, monkeypatch):
    saved = to_json(trained(folder))
    monkeypatch.setattr(embedders, "find_spec", lambda name: None)
    assert "softmax-lab[embeddings]" in why_unavailable()
    with pytest.raises(InputError, match=r"softmax-lab\[embeddings\]"):
        score(from_json(saved), Table.of("", {"m": ["late"]}))
