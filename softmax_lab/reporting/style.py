"""The one look that all figures share.

A figure is a plain dict in Plotly's schema, with NumPy arrays in it: building `go.Figure` objects would take longer
than most of the fits that they show. plot.js draws it, in the page and in the report.
"""

import base64
import html
import math
import re
from typing import Any

import msgspec
import numpy as np

Figure = dict[str, Any]

# Colours that follow the theme. plot.js fills them in wherever a colour is expected.
INK, MUTED, FAINT, PAPER, ACCENT = "@ink", "@muted", "@faint", "@paper", "@accent"
FOR, AGAINST = "#2f7fd1", "#e0692f"
DIVERGING = [[0, AGAINST], [0.5, "rgba(150,150,150,0.08)"], [1, FOR]]
MATT = {  # the dull finish of any 3-D surface
    "lighting": {"ambient": 0.82, "diffuse": 0.35, "specular": 0.04, "roughness": 0.9, "fresnel": 0.05},
    "contours": {side: {"highlight": False} for side in "xyz"},
}
LOG_FROM = 40  # losses that span this factor get a logarithmic axis
# Pairs of a number of decades, and the leading digits of the ticks on a log axis that spans more than that.
TICK_DIGITS = ((2.5, (1,)), (0.8, (1, 2, 5)), (-math.inf, (1, 1.5, 2, 3, 4, 5, 6, 8)))

# All read on light and on dark. The first ten are colour-blind-safe hues from Okabe and Ito and from Paul Tol. Each
# later one lies as far as it can from those before it, in normal vision and without green cones.
# There are 26 colours and 7 markers, so 182 classes pass before a pair repeats.
COLOURS = (
    "#2f7fd1", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8a6fdf", "#999933", "#aa4499", "#8d8d8d",
    "#336666", "#66cc99", "#885511", "#ccaaee", "#665599", "#cc3355", "#ee8877", "#3355cc",
    "#228811", "#66bb33", "#996677", "#ee5577", "#9999cc", "#3399aa", "#557744", "#997722",
)  # fmt: skip
MARKERS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down")


def colour(index: int, opacity: float = 1.0) -> str:
    """Return the CSS colour of the class with this index."""
    red, green, blue = bytes.fromhex(COLOURS[index % len(COLOURS)][1:])
    return f"rgba({red},{green},{blue},{opacity:g})"


def marker(index: int) -> str:
    """Return the Plotly marker symbol of the class with this index."""
    return MARKERS[index % len(MARKERS)]


def text(words: object, longest: int = 60) -> str:
    """Return users' text cut to `longest` characters, and escaped: Plotly would read tags, TeX and %{templates}."""
    plain = str(words)
    plain = plain if len(plain) <= longest else plain[: longest - 1] + "…"
    return html.escape(plain, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    """Return an axis with a title, which may be the user's text, and any further Plotly settings."""
    return {"title": {"text": text(title)}, **settings}


def named_axis(names: list[str] | tuple[str, ...], title: str = "", **settings: Any) -> dict[str, Any]:
    """Return an axis that shows names at 0, 1, 2, …, so that names like '1' or '2020-01' stay names."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [text(name, 32) for name in names]}
    return axis(title, **{"showgrid": False, "zeroline": False, **ticks, **settings})


def log_axis(title: str, low: float, high: float, **settings: Any) -> dict[str, Any]:
    """Return a logarithmic axis from `low` to `high` with every tick written out. Plotly would mark 0.02 as "2"."""
    ends = [math.log10(low), math.log10(high)]
    decades = ends[1] - ends[0]
    digits = next(digits for least, digits in TICK_DIGITS if decades > least)
    powers = range(math.floor(ends[0]), math.ceil(ends[1]) + 1, 1 + int(decades / 7))
    ticks = [digit * 10.0**power for power in powers for digit in digits]
    words = [f"{tick:g}" if 1e-3 <= tick < 1e4 else re.sub(r"\.0|\+0?|(?<=-)0", "", f"{tick:.1e}") for tick in ticks]
    return axis(title, type="log", range=ends, tickvals=ticks, ticktext=words, **settings)


def loss_axis(title: str, values: np.ndarray, **settings: Any) -> dict[str, Any]:
    """Return an axis for these losses: from zero, or logarithmic when they span too much for that."""
    low, high = max(float(values.min()), 1e-9), max(float(values.max()), 1e-8)
    if high < LOG_FROM * low:
        return axis(title, type="linear", range=[0, 1.06 * high], **settings)
    return log_axis(title, low / 1.2, high * 1.2, **settings)


def scene(x: Figure, y: Figure, z: Figure, eye: tuple[float, float, float] = (0.95, -1.35, 0.85)) -> dict[str, Any]:
    """Return a 3-D scene of three axes in a low box, seen from `eye` until the visitor turns it."""
    camera = {"eye": dict(zip("xyz", eye, strict=True)), "center": {"x": 0, "y": 0, "z": -0.18}}
    box = {"aspectratio": {"x": 1.1, "y": 1.1, "z": 0.55}, "camera": camera, "uirevision": "camera"}
    return {"xaxis": x, "yaxis": y, "zaxis": z, **box}


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    """Return a figure of these Plotly traces, with the keywords as its layout."""
    return {"data": traces, "layout": layout}


def to_json(content: object) -> str:
    """Return JSON for the browser, with arrays of numbers packed as Plotly's typed arrays."""
    return msgspec.json.encode(content, enc_hook=_packed).decode()


def _packed(value: np.ndarray | np.generic) -> object:
    """An array of numbers as base64 with its type and shape, and any other NumPy value as plain Python."""
    if isinstance(value, np.generic) or value.dtype.kind not in "fiu" or not value.size or not value.ndim:
        return value.tolist()
    code = value.dtype.str[1:] if value.dtype.str[1:] in ("f4", "i4", "i2", "i1", "u1") else "f8"
    data = base64.b64encode(np.ascontiguousarray(value, dtype=f"<{code}").data).decode()
    return {"dtype": code, "bdata": data, "shape": ",".join(map(str, value.shape))}
