"""softmax-lab embeddings: put a sentence encoder on this machine, so that the app and saved models can use it."""

import argparse

from softmax_lab.features.embedder import DEFAULT_ENCODER, VARIABLE, chosen_encoder, download


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.add_argument(
        "encoder",
        nargs="?",
        metavar="MODEL_OR_FOLDER",
        help=f"a hub model with ONNX weights, or a folder (default: ${VARIABLE}, or else {DEFAULT_ENCODER})",
    )


def run(options: argparse.Namespace) -> None:
    """Download the encoder unless it is here, try it, and say how to use it."""
    embedder = download(options.encoder)
    print(f"{embedder.name} is ready: {embedder.dimensions} dimensions, digest {embedder.digest[:12]}.")
    if options.encoder not in (None, chosen_encoder()):
        print(f"Saved models can use it now. To train with it by default, set {VARIABLE}={options.encoder}")
