"""TRANSITIONAL: use softmax_lab.features.text.TextEncoder, whose encode gives a sparse (rows, features) matrix."""

from dataclasses import dataclass

import numpy as np

from softmax_core import to_dense
from softmax_lab.features.text import TextEncoder
from softmax_lab.schema import TypedRows


@dataclass
class Words:
    encoder: TextEncoder

    @classmethod
    def learn(cls, rows: TypedRows, name: str, most: int) -> "Words":
        return cls(TextEncoder.learn(rows, name, most))

    def encode(self, rows: TypedRows) -> np.ndarray:
        return to_dense(self.encoder.encode(rows)).T
