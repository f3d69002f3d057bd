"""Reading a drawn or photographed digit."""

from softmax_lab.models.digits.reader import read_digit

__all__ = ["read_digit"]
