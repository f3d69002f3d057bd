"""How a row's cells became its features, as arithmetic that a reader can check."""

import math
from dataclasses import dataclass

import numpy as np

from softmax_lab.schema import Kind
from softmax_lab.teaching.formulas.worked_example import WorkedExample


@dataclass(frozen=True)
class EncodedCell:
    """One feature of the chosen row, and where it came from. The names and the cell are the user's text."""

    feature: str
    cell: str  # as typed, or "" for a feature that is made from several
    working: str  # such as "(39.1 − 43.92) ÷ 5.452"
    value: float


def encoded_cells(example: WorkedExample) -> list[EncodedCell]:
    """Return, for each feature that the example shows, its source cell and the arithmetic that gives its value."""
    return [
        EncodedCell(example.data.term(column), *_cell_and_working(example, column - 1), float(example.row.x[column]))
        for column in example.columns[1:].tolist()
    ]


def row_picture(example: WorkedExample) -> np.ndarray | None:
    """Return the chosen row's picture, (side, side) with ink in 0..1, if the model reads one."""
    encoder = example.data.model.encoder.picture
    if encoder is None:
        return None
    picture = encoder.images(example.row.dataset.rows.fresh())[0]
    return (picture / max(picture.max(), 1)).clip(0)  # raw pixels go up to 255


def _cell_and_working(example: WorkedExample, feature: int) -> tuple[str, str]:
    """Return the raw cell that a feature came from ("" if from several), and text that says how it was computed."""
    encoder, row = example.data.model.encoder, example.row
    name = next((name for name, span in encoder.slices.items() if span.start <= feature < span.stop), None)
    if name is None:
        return "", "the product of those features, rescaled"
    column, offset = encoder[name], feature - encoder.slices[name].start
    if column is (picture := encoder.picture):
        if picture.strokes:
            return "", "how much edge runs one way in one place"
        cell = row.cell(picture.pixels[offset])
        grey = picture.paper + row.x[feature + 1] * (picture.ink - picture.paper)
        return cell, _standardising(grey, picture.paper, picture.ink - picture.paper)
    cell = row.cell(name).strip() or "blank"
    if column.kind is Kind.TEXT:
        is_term = offset < column.width - column.dense_width
        return cell, "its tf-idf: a rarer term weighs more" if is_term else "from a pretrained sentence encoder"
    if column.scale is None:
        return cell, "1 if so, and otherwise 0" if row.x[feature + 1] in (0, 1) else "its share of the training rows"
    if offset:
        return cell, "the part of the value that its name describes"
    scale, rows = column.scale, row.dataset.rows.fresh()
    if column.values(rows)[0] is None:
        return cell, f"the median: {_standardising(scale.median, scale.centre, scale.spread)}"
    used = scale.centre + row.x[feature + 1] * scale.spread
    if column.kind is Kind.DATE:
        return cell, f"in days since 1970: {_standardising(used, scale.centre, scale.spread)}"
    value = float(rows.numbers(name)[0])
    if math.isclose(row.x[feature + 1], (value - scale.centre) / scale.spread, rel_tol=1e-4, abs_tol=1e-4):
        return cell, _standardising(value, scale.centre, scale.spread)
    return cell, f"an outlier, clipped: {_standardising(used, scale.centre, scale.spread)}"


def _standardising(value: float, mean: float, spread: float) -> str:
    """Return "(value − mean) ÷ spread", with enough digits for the difference to come out right."""
    if (mean, spread) == (0, 1):
        return f"{_with_digits(value, 6)}, as it is"
    digits = 5 + max(0, math.floor(math.log10(max(abs(value), abs(mean), abs(spread)) / abs(spread))))
    sign = "+" if mean < 0 else "−"
    return f"({_with_digits(value, digits)} {sign} {_with_digits(abs(mean), digits - 1)}) ÷ {_with_digits(spread, 4)}"


def _with_digits(value: float, digits: int) -> str:
    """Return a number rounded to that many significant digits, with no exponent."""
    return f"{float(f'{value:.{digits}g}'):,.15g}".replace("-", "−")
