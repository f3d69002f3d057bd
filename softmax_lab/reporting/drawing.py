"""The Draw page's pictures. Those that change with every stroke are plain HTML, which shows sooner than a chart."""

import base64
import html
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from softmax_lab.drawing.evidence import DigitReading
from softmax_lab.drawing.painting import AXES, Painting, PaintingFit
from softmax_lab.drawing.paths import Stroke, path_length, resample
from softmax_lab.features.strokes import Pictures
from softmax_lab.reporting.regions import field
from softmax_lab.reporting.style import AGAINST, COLOURS, FOR, Figure, axis, colour, figure, marker
from softmax_lab.wording import percent

_GREY = "#8a909c"


def reading_card(title: str, about: str, reading: DigitReading | None, doubtful: bool = False) -> str:
    """Return an HTML card with a digit model's ten probabilities, its input image and each pixel's evidence.

    The card is empty if `reading` is None. `doubtful` adds a question mark to the predicted digit.
    """
    verdict, seen, evidence, legend = "", "<span></span>", "<span></span>", "For and against"
    probabilities = np.zeros(10) if reading is None else reading.probabilities
    if reading is not None:
        winner, runner_up = reading.ranking[:2]
        verdict = f"{winner}?" if doubtful else str(winner)
        seen = f'<img class="lab-seen" alt="The picture that the model got" src="{pixel_image(reading.seen)}">'
        evidence = f'<img alt="The parts that spoke for {winner} and for {runner_up}" src="{_evidence_image(reading)}">'
        legend = f'<b style="color:{FOR}">For {winner}</b>, <b style="color:{AGAINST}">against (for {runner_up})</b>'
    columns = "".join(
        f'<li class="{"lab-top" if 0 < p == probabilities.max() else ""}">'
        f'<small>{f"{min(p, 0.99):.0%}" if p >= 0.005 else ""}</small><i style="--p:{p:.4f}"></i>{digit}</li>'
        for digit, p in enumerate(probabilities.tolist())
    )
    return (
        f'<section class="lab-card"><header><div><b>{html.escape(title)}</b><small>{html.escape(about)}</small></div>'
        f'<output>{verdict}</output></header><ol class="lab-columns">{columns}</ol><div class="lab-views">'
        f"<figure>{seen}<figcaption>What it saw</figcaption></figure>"
        f"<figure>{evidence}<figcaption>{legend}</figcaption></figure></div></section>"
    )


def ink_layer(picture: Pictures) -> str:
    """Return a PNG data URL of a picture's ink on a transparent background, enlarged and smoothed."""
    return _png(_rgb(_GREY), 6 * _enlarged(picture, 336) - 2)


def signed_images(values: NDArray[np.floating]) -> list[str]:
    """Return a data URL for each of (images, side, side), on one scale: blue above zero, orange below, clear at it."""
    reach = float(np.quantile(np.abs(values[values != 0]), 0.92)) if values.any() else 1.0
    return [_png(np.where(each[..., None] > 0, _rgb(FOR), _rgb(AGAINST)), np.abs(each) / reach) for each in values]


def pixel_image(picture: Pictures) -> str:
    """Return a PNG data URL of a picture as white ink on a transparent background, at its own resolution."""
    return _png(_rgb("#ffffff"), picture / max(picture.max(), 1))


def _evidence_image(reading: DigitReading) -> str:
    """Return a PNG data URL of the ink, tinted by its evidence for the predicted digit against the runner-up.

    Edge features lie beside the ink, so the evidence is blurred to overlap it.
    """
    at = np.arange(len(reading.seen))
    blur = np.exp(-0.5 * ((at[:, None] - at) / (len(at) / 20)) ** 2)
    ink = (2 * _enlarged(reading.seen / max(reading.seen.max(), 1)) - 0.2).clip(0, 1)
    evidence = _enlarged(blur @ reading.evidence @ blur)
    strength = np.minimum(np.abs(evidence) / (0.5 * np.abs(evidence * ink).max() + 1e-12), 1)
    tint = np.where(evidence[..., None] > 0, _rgb(FOR), _rgb(AGAINST))
    return _png(strength[..., None] * tint + (1 - strength[..., None]) * _rgb(_GREY), ink * (0.45 + 0.55 * strength))


def _enlarged(values: NDArray[np.floating], side: int = 84) -> NDArray[np.float32]:
    """Return a square array resampled smoothly to (side, side)."""
    return np.asarray(Image.fromarray(values.astype(np.float32)).resize((side, side), Image.Resampling.BICUBIC))


def _rgb(code: str) -> NDArray[np.uint8]:
    """Return the red, green and blue bytes of a colour written as #rrggbb."""
    return np.frombuffer(bytes.fromhex(code[1:]), np.uint8)


def _png(rgb: NDArray[Any], opacity: NDArray[np.floating]) -> str:
    """Return a PNG data URL from a colour, or one for each pixel, and opacities (height, width) in 0..1."""
    pixels = np.dstack([np.broadcast_to(rgb, (*opacity.shape, 3)), 255 * opacity.clip(0, 1)]).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def painting_scene(painting: Painting, boundary: PaintingFit | None) -> dict[str, Any]:
    """Return what the pad needs to draw the axes, the regions and the points."""
    places = painting.places.astype(np.float32)
    scene: dict[str, Any] = {
        "axes": {"names": AXES, "corner": painting.corner, "height": painting.height},
        "groups": [{**class_style(label), "places": places[painting.labels == label]} for label in painting.classes],
    }
    if boundary is not None:
        colours = [group["colour"] for group in scene["groups"]]
        scene["field"] = field(boundary.plane(painting), boundary.model.theta) | {"colours": colours}
    return scene


def class_style(label: int) -> dict[str, str]:
    """Return the colour and the marker of a painted class."""
    return {"colour": COLOURS[label % len(COLOURS)], "marker": marker(label)}


def class_bars(classes: Sequence[int], probabilities: NDArray[np.float64]) -> str:
    """Return HTML for a bar of each painted class's probability."""
    rows = "".join(
        f'<li>Class {label}<i style="--p:{p:.4f};color:{colour(label)}"></i><span>{percent(p)}</span></li>'
        for label, p in zip(classes, probabilities.tolist(), strict=True)
    )
    return f'<ol class="lab-bars">{rows}</ol>'


def probabilities_along(boundary: PaintingFit, classes: Sequence[int], path: Stroke) -> Figure:
    """Return a chart of each class's probability along a path of points."""
    probabilities = boundary.probabilities(resample(path, 200))
    distances = np.linspace(0, path_length(path), len(probabilities))
    traces = [
        {"x": distances, "y": column, "name": f"Class {label}", "mode": "lines", "line": {"color": colour(label)}}
        for label, column in zip(classes, probabilities.T, strict=True)
    ]
    share = axis("Probability", range=[-0.03, 1.03], tickformat=".0%")
    return figure(traces, xaxis=axis("Distance along the path"), yaxis=share, hovermode="x unified", showlegend=False)
