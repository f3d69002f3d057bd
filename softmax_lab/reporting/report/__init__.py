"""The evaluation as HTML: the whole report in one file, and the parts of it that the Evaluate page shows too.

The templates escape everything that they are given, so users' text stays text.
"""

import datetime
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from softmax_lab import inference
from softmax_lab.errors import InputError
from softmax_lab.evaluation import Check, Evaluation, decision_text, listings, sentences
from softmax_lab.prediction.effects import importance
from softmax_lab.reporting import evaluation as charts
from softmax_lab.reporting.coefficients import forest, forest_height, plotted
from softmax_lab.reporting.effects import MOST_COLUMNS, importance_bars
from softmax_lab.reporting.style import colour, to_json
from softmax_lab.wording import some

HERE = Path(__file__).parent
STYLE = HERE / "parts.css"
MOST_CLASSES = 30  # in the confusion matrix
MISTAKES = 10

_templates = Environment(
    loader=FileSystemLoader(HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals |= {"colour": colour, "say": sentences, "decided": decision_text, "listings": listings}
_templates.filters |= {"some": some, "percent": sentences.percent, "count": "{:,}".format, "figure_json": to_json}


def confusion_matrix(result: Evaluation, buttons: bool = False) -> str:
    """Return the confusion matrix as an HTML table, shaded by share of the true class."""
    shown = result.most_confused(MOST_CLASSES).tolist()
    shares = result.counts / np.maximum(result.support, 1)[:, None]
    return _templates.get_template("confusion.html").render(
        classes=result.classes, shown=shown, counts=result.counts.tolist(), shares=shares.tolist(), buttons=buttons
    )


def coefficients_or_reason(statistics: Callable[[], inference.Statistics]) -> inference.Statistics | str:
    """Return the statistics, or the reason why they can't be estimated, which the report then gives."""
    try:
        return statistics()
    except InputError as error:
        return str(error)


def report(result: Evaluation, checks: Sequence[Check], coefficients: inference.Statistics | str) -> bytes:
    """Return the report: an HTML page that needs no other file and no network."""
    run, shown = result.run, result.classes_to_plot()
    importances = importance(run.model, run.dataset.rows.fresh())
    statistics, refusal = (None, coefficients) if isinstance(coefficients, str) else (coefficients, "")
    page = _templates.get_template("report.html").render(
        result=result,
        run=run,
        checks=checks,
        today=datetime.date.today(),
        matrix=confusion_matrix(result),
        mistakes=result.mistakes()[:MISTAKES],
        shown=shown,
        charts=charts,
        importance=importance_bars(importances) if len(importances.names) > 1 else None,
        bars=min(len(importances.names), MOST_COLUMNS),
        weighed=importances,
        stats=inference,
        inference=statistics,
        refusal=refusal,
        forest=(forest(statistics), forest_height(plotted(statistics)))
        if statistics and statistics.has_odds_ratios
        else None,
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        plot=(HERE.parent / "plot.js").read_text("utf-8"),
    )
    return page.encode(errors="replace")
