"""What the Data page remembers."""

from dataclasses import dataclass

from softmax_lab.ui.runtime import TableState


@dataclass
class DataState(TableState):
    """How one table is being looked at."""

    preview: str | None = None  # None is the view that suits the table best
    list_pixels: bool = False
    search: str = ""  # the text in "Find a column"
    first_card: int = 0
