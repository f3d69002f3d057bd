"""TRANSITIONAL: use softmax_lab.prediction.what_if and the column encoders."""

from softmax_lab.features.base import ColumnEncoder as Changeable
from softmax_lab.models.model import Model
from softmax_lab.prediction.what_if import RowPrediction as Case
from softmax_lab.prediction.what_if import editable as changeable
from softmax_lab.prediction.what_if import expectations
from softmax_lab.prediction.what_if import predict_row as case
from softmax_lab.prediction.what_if import typical_row as typical
from softmax_lab.schema import TypedRows, Value

__all__ = ["Case", "Changeable", "Value", "case", "changeable", "expectations", "typical"]


def excerpt(model: Model, rows: TypedRows) -> TypedRows:
    return rows.excerpt()


def values(source: Changeable, rows: TypedRows) -> list[Value]:
    return source.values(rows)


def nudge(source: Changeable) -> float:
    return source.step
