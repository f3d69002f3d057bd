"""A training result's figures, for a notebook."""

from collections.abc import Callable, Iterator, Mapping

import plotly.graph_objects as go

from softmax_lab.evaluation import Evaluation
from softmax_lab.prediction.effects import importance
from softmax_lab.reporting import evaluation as charts
from softmax_lab.reporting import selection
from softmax_lab.reporting.effects import importance_bars
from softmax_lab.reporting.plotly_figure import plotly_figure
from softmax_lab.reporting.style import Figure, figure, named_axis
from softmax_lab.reporting.validation import validation_chart
from softmax_lab.training.stability import coefficient_paths, selection_frequencies

MOST_CLASSES = 30  # in the confusion matrix


class TrainFigures(Mapping[str, go.Figure]):
    """A run's Plotly figures by name. Each is built on first access and cached, since some need a refit."""

    def __init__(self, result: Evaluation) -> None:
        run, shown = result.run, result.classes_to_plot()
        self._made: dict[str, go.Figure] = {}
        self._makers: dict[str, Callable[[], Figure]] = {
            "confusion": lambda: _confusion_chart(result),
            "roc": lambda: charts.roc_curves(result, shown),
            "precision_recall": lambda: charts.precision_recall_curves(result, shown),
            "calibration": lambda: charts.calibration_chart(result),
            "importance": lambda: importance_bars(importance(run.model, run.dataset.rows.fresh())),
        }
        if run.choice.curves:
            self._makers["validation"] = lambda: validation_chart(run.choice)
        if curve := run.choice.column_curve:
            self._makers["columns"] = lambda: selection.counts_chart(curve, len(run.model.encoder.columns))
            self._makers["paths"] = lambda: selection.paths_chart(coefficient_paths(run))
        if run.choice.selects_columns:
            self._makers["stability"] = lambda: selection.frequencies_chart(selection_frequencies(run))

    def __getitem__(self, name: str) -> go.Figure:
        if name not in self._made:
            self._made[name] = plotly_figure(self._makers[name]())
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"Figures: {', '.join(self)}"


def _confusion_chart(result: Evaluation) -> Figure:
    """The confusion matrix as a heat map of counts, shaded by their share of the actual class."""
    shown = result.most_confused(MOST_CLASSES)
    names, counts = [result.classes[number] for number in shown], result.counts[shown][:, shown]
    row_fractions = counts / result.support[shown, None].clip(1)
    cells = {
        "type": "heatmap",
        "z": row_fractions,
        "text": counts.tolist(),
        "texttemplate": "%{text}",
        "showscale": False,
    }
    cells |= {"colorscale": "Blues", "zmin": 0, "zmax": 1, "hovertemplate": "%{text} rows, %{z:.0%}<extra></extra>"}
    return figure(
        [cells], xaxis=named_axis(names, "Predicted"), yaxis=named_axis(names, "Actual", autorange="reversed")
    )
