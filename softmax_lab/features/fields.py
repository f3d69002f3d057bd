"""The numbers that a model file may hold. These bounds are checked as it is loaded."""

from typing import Annotated

from msgspec import Meta

LARGEST = 1e100
Ordinary = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Meta(ge=1 / LARGEST, le=LARGEST)]
Share = Annotated[float, Meta(ge=0, le=1)]
