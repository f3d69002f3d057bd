"""Reading a drawn or photographed digit."""

from softmax_lab.drawing.reader import read_digit

__all__ = ["read_digit"]
