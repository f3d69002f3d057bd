"""softmax-lab with no command: start the app."""

import argparse
import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of the server to a parser."""
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; 0.0.0.0 opens it to the network")
    parser.add_argument("--port", type=int, default=8501)
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="also answer to this name, such as a proxy's"
    )
    parser.add_argument(
        "--model", type=Path, metavar="MODEL.json", help="a model for everyone to score with, also at /api/predict"
    )


def run(options: argparse.Namespace) -> None:
    """Serve the app until it is interrupted."""
    from streamlit.web import cli

    from softmax_lab.models.storage import load_model

    if options.model:
        load_model(options.model)  # so that a bad file is refused here, not in each visitor's browser
        os.environ["SOFTMAX_LAB_MODEL"] = str(options.model.resolve())
    os.environ["SOFTMAX_LAB_HOSTS"] = ",".join([os.environ.get("SOFTMAX_LAB_HOSTS", ""), *options.allow_host])
    site = PACKAGE / "site" if (PACKAGE / "site").is_dir() else PACKAGE.parent  # an installed wheel, or a checkout
    flags = {
        "server.address": options.host,
        "server.port": options.port,
        "logger.hideWelcomeMessage": True,  # Streamlit's would ask an outside service for this machine's address
    }
    print(f"Softmax Lab is starting at http://{options.host}:{options.port}", flush=True)
    cli.main(["run", str(site / "app.py"), *(f"--{flag}={value}" for flag, value in flags.items())])
