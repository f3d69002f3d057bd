"""TRANSITIONAL: use softmax_lab.schema.TypedRows."""

from softmax_lab.schema import TypedRows

Rows = TypedRows
