"""The built wheel, installed outside the checkout."""

import subprocess
import sys
from pathlib import Path

from tests.support import live
from tests.support.visitor import visitor

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_the_app_with_its_theme_and_examples(tmp_path):
    def python(*words):
        subprocess.run([sys.executable, "-m", *map(str, words)], check=True, capture_output=True)

    python("build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    python("pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "lib", *tmp_path.glob("*.whl"))
    with live.server(cwd=str(tmp_path), PYTHONPATH=str(tmp_path / "lib")) as server, visitor(server.port) as guest:
        for page in ("", "course", "train", "explain", "evaluate", "coefficients", "predict", "draw", "data"):
            guest.open(page, "data=penguins")
            assert guest.errors == []
        assert any("344 rows" in block.body for block in guest.shown("html"))
        assert guest.session.main_script_path == str(tmp_path / "lib" / "softmax_lab" / "site" / "app.py")
        assert guest.session.custom_theme.light.primary_color in (ROOT / ".streamlit" / "config.toml").read_text()
        assert guest.session.custom_theme.light.primary_color.startswith("#")
