"""Whether a scored table's columns are spread as in training."""

from softmax_lab.features.drift import Drift, Reference
from softmax_lab.models.model import Model
from softmax_lab.schema import TypedRows

FEWEST_ROWS = 4  # in fewer, no difference is beyond chance


def drift(model: Model, rows: TypedRows) -> list[Drift]:
    """Return the columns that have drifted in these rows, the worst first."""
    if len(rows) < FEWEST_ROWS:
        return []
    encoder = model.encoder
    found = (
        encoder[name].drift(rows, Reference(model.rows, model.means[span], len(encoder.slices)))
        for name, span in encoder.slices.items()
    )
    return sorted(filter(None, found), key=lambda drifted: -drifted.gap)
