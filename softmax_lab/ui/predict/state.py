"""What the Predict page remembers."""

from dataclasses import dataclass, field

from softmax_lab.models.model import Model
from softmax_lab.schema import Value
from softmax_lab.tables import AUTOMATIC, Dialect
from softmax_lab.ui.runtime import BrowserState, TabState, linked
from softmax_lab.ui.sources import File


@dataclass(frozen=True)
class OpenedModel:
    """A model from a file of the visitor's."""

    name: str
    model: Model


@dataclass
class OpenedModels(BrowserState):
    """The model that was last opened in any tab, which the others are offered too."""

    latest: OpenedModel | None = None


@dataclass(frozen=True)
class RowsFile:
    """A file to score, and how each of its sheets is to be read."""

    file: File
    sheet: str | None = None
    dialects: dict[str | None, Dialect] = field(default_factory=dict)

    @property
    def dialect(self) -> Dialect:
        """The reading options for the chosen sheet."""
        return self.dialects.get(self.sheet) or (Dialect(sheet=self.sheet) if self.sheet else AUTOMATIC)


@dataclass
class PredictState(TabState):
    """The model, rows and view that this tab has chosen."""

    predict_view: str = linked(("file", "row", "columns"))
    model_origin: str | None = None  # "shared", "trained" or "file"; None is the first that there is
    model_file: File | None = None  # waits to be read
    opened: OpenedModel | None = None
    rows: RowsFile | None = None
    last_scored: RowsFile | None = None  # to go back to when a new file can't be scored
    use_rows_file: bool = True  # or else the loaded table
    chosen_beside: str = ""  # the key of the table that was loaded when the file was chosen
    group: str = "All"  # which of the scored rows are shown
    review_below: tuple[Model, float] | None = None  # a saved model, and the threshold that replaces its own
    unlabelled_only: bool = False  # in the download
    fill_labels: bool = False
    sql_dialect: str = "duckdb"
    sql_table: str = "my_table"
    column: str | None = None  # whose effect is drawn
    row: tuple[str, int] = ("", 0)  # the digest of a table, and the row of it in the form
    fields: list[str] | None = None  # of a model with very many columns, those in the form
    edits: dict[tuple[str, str], Value] = field(default_factory=dict)  # by column and its kind
    edited_row: tuple[str, int] | None = None  # the scored row that they were made to; None is the typical row
