"""How cross-validation chose the features and the penalty."""

from typing import Any

from softmax_lab.reporting import style
from softmax_lab.reporting.style import Figure
from softmax_lab.training.choice import Choice, feature_words
from softmax_lab.training.run import Run
from softmax_lab.wording import counted, plain_number


def validation_chart(choice: Choice) -> Figure:
    """Return each candidate's validation loss along λ, with a ring on the chosen point. The choice must have curves."""
    chosen = choice.chosen_curve
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": curve.name.capitalize(),
            "x": curve.l2s,
            "y": curve.losses,
            "line": {"color": style.colour(index), "width": 3 if curve is chosen else 1.5},
            "marker": {"symbol": style.marker(index), "size": 7},
            "hovertemplate": "λ = %{x:.0e}: %{y:.4g}",
        }
        for index, curve in enumerate(choice.curves)
    ]
    if chosen:
        ring = {"symbol": "circle-open", "size": 20, "color": style.INK, "line": {"width": 2}}
        point = {
            "x": [choice.l2],
            "y": [chosen.losses[chosen.l2s.index(choice.l2)]],
            "marker": ring,
            "hoverinfo": "skip",
        }
        traces.append({"type": "scatter", "mode": "markers", "name": "Chosen", **point})
    l2s = [l2 for curve in choice.curves for l2 in curve.l2s]
    title = "← weaker  ·  weight decay λ  ·  stronger →"
    xaxis = style.log_axis(title, min(l2s) / 1.5, max(l2s) * 1.5) if min(l2s) else style.axis("λ", tickvals=[0])
    return style.figure(traces, xaxis=xaxis, yaxis=style.axis("Validation loss L (lower is better)"))


def about_validation(choice: Choice) -> str:
    """Return a caption for `validation_chart`."""
    repeats = f", averaged over {choice.repeats} shufflings of the folds" if choice.repeats > 1 else ""
    sentences = [
        f"Each point is the loss on {choice.validated:,} rows that its model was not fitted to{repeats}. A stronger "
        "penalty underfits and a weaker one overfits, so each curve is followed until it stops falling."
    ]
    if len(choice.curves) > 1:
        sentences.append("Each candidate has to beat those before it clearly.")
    if choice.l1_strength:
        sentences.append("The lasso's own fit, which has no λ and so no curve here, did better than all of them.")
    return " ".join([*sentences, "The score at the top comes from rows that had no say in their model."])


def about_model(run: Run) -> str:
    """Return a sentence on what automatic training chose."""
    choice, model = run.choice, run.model
    features = "raw pixels" if run.dataset.pixels and choice.shape == "plain" else feature_words(choice.features)
    penalty = "a lasso penalty" if choice.l1_strength else f"λ = {plain_number(choice.l2)}"
    if choice.selects_columns:
        offered = counted(len(run.dataset.kinds), "column")
        return f"It uses {len(model.encoder.columns):,} of the {offered}, with {penalty}."
    return f"It uses {features} with {penalty}, and the saved model is refitted on all {model.rows:,} labelled rows."
