"""The hands-on panels. Each gets its data once, and then runs in the browser."""

from typing import Any

from softmax_lab import glossary
from softmax_lab.reporting.style import COLOURS
from softmax_lab.teaching import hands_on, penalties
from softmax_lab.training.run import Run
from softmax_lab.ui.components import WEB, component
from softmax_lab.ui.runtime import derived
from softmax_lab.wording import percent

CLASSES = {"classes": hands_on.SPECIES, "colours": COLOURS[: len(hands_on.SPECIES)]}
DECIMALS = 3  # of a drawing's coordinates


def logits(show_loss: bool) -> None:
    """Show three logits to drag, their probabilities and, with `show_loss`, the loss."""
    _show_panel("logits", "logits", CLASSES | {"start": hands_on.FIRST_LOGITS, "showLoss": show_loss})


def arrows(show_descent: bool) -> None:
    """Show weight arrows to drag over twelve points and, with `show_descent`, the controls of gradient descent."""
    penguins = hands_on.twelve_penguins()
    data = {
        "axes": ["longer bill", "deeper bill"],
        "X": penguins.X.tolist(),
        "y": penguins.y.tolist(),
        "start": hands_on.FIRST_ARROWS,
        "rate": hands_on.ARROWS_RATE,
        "goal": hands_on.ARROWS_GOAL,
        "showDescent": show_descent,
    }
    _show_panel("arrows", "arrows", CLASSES | data)


def diamond_and_circle() -> None:
    """Show two weights' best fit inside a circle and inside a diamond, with a slider for their size."""
    geometry = penalties.penalty_geometry()

    def as_json(fit: penalties.ConstrainedFit) -> dict[str, Any]:
        first, second = fit.weights
        return {
            "caption": f"θ₁ = {first:.2f}, θ₂ {f'= {second:.2f}' if second else 'is exactly 0'}",
            **{name: array.round(DECIMALS).tolist() for name, array in vars(fit).items()},
        }

    stops = [
        {"label": f"{budget:.2f}", **{name: as_json(fits[index]) for name, fits in geometry.fits.items()}}
        for index, budget in enumerate(penalties.BUDGETS)
    ]
    plane = {
        "box": [-1.9, 3.1, -1.9, 2.6],
        "optimum": geometry.optimum.tolist(),
        "contours": [contour.round(DECIMALS).tolist() for contour in geometry.contours],
    }
    _show_panel("penalties", "diamond", {"control": "Budget", "first": len(stops) - 1, "stops": stops, "plane": plane})


def column_weights(run: Run) -> None:
    """Show the size of each column's weights under each penalty, with a slider for the penalty's strength."""
    paths = derived("penalties", None, lambda _: penalties.penalised_fits(run.holdout), "Fitting both penalties")

    def as_json(fit: penalties.PenalisedFit) -> dict[str, Any]:
        used = f"{(fit.sizes > 0).sum()} of {len(fit.sizes)} columns"
        return {"caption": f"{used}, test accuracy {percent(fit.test_accuracy)}", "weights": fit.sizes.tolist()}

    stops = [
        {"label": f"{strength:.2g}", **{name: as_json(fits[index]) for name, fits in paths.items()}}
        for index, strength in enumerate(penalties.STRENGTHS)
    ]
    data = {
        "control": f"Penalty {glossary.WEIGHT_DECAY.symbol}",
        "first": 0,
        "stops": stops,
        "columns": list(run.holdout.model.encoder.feature_names),
        "largest": max(float(fit.sizes.max()) for fits in paths.values() for fit in fits),
    }
    _show_panel("penalties", "lasso", data)


def _show_panel(name: str, key: str, data: dict[str, Any]) -> None:
    """Mount the browser component web/learn/NAME with this data."""
    html = (WEB / "learn" / f"{name}.html").read_text("utf-8")
    component(f"learn/{name}", html, shared=("learn/softmax", "learn/panel"))(key=f"panel_{key}", data=data)
