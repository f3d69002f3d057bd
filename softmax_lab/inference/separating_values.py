"""The ways in which one column separates classes by itself, in words. Each is a proof that needs no fit."""

from collections.abc import Iterator

from softmax_lab.inference.design import Design
from softmax_lab.inference.terms import Variable
from softmax_lab.wording import listed, quoted


def separating_values(variable: Variable, design: Design) -> Iterator[str]:
    """Yield a sentence for each level, or each end of a number's range, that rules a class out."""
    return _empty_cells(variable, design) if variable.levels else _range_gaps(variable, design)


def _empty_cells(variable: Variable, design: Design) -> Iterator[str]:
    """A sentence for each level that lacks some class."""
    for level, present in zip(variable.levels, variable.by_class(design.y) > 0, strict=True):
        absent = [quoted(name) for name, there in zip(design.classes, present, strict=True) if not there]
        where = f"row with {quoted(f'{variable.name}={level}')} is of class"
        if present.sum() == 1:
            yield f"Every {where} {quoted(design.classes[present.argmax()])}."
        elif absent:
            yield f"No {where} {' or '.join(absent) if len(absent) < 4 else listed(absent, 3)}."


def _range_gaps(variable: Variable, design: Design) -> Iterator[str]:
    """Yield a sentence for each class whose values of a number don't overlap the others', or only at one value."""
    column = quoted(variable.name)
    for index, name in enumerate(design.classes[:1] if len(design.classes) == 2 else design.classes):
        inside, outside, label = variable.values[design.y == index], variable.values[design.y != index], quoted(name)
        for edge, other, (near, far), (within, beyond), apart in (
            (inside.max(), outside.min(), ("most", "least"), ("below", "above"), inside.max() < outside.min()),
            (inside.min(), outside.max(), ("least", "most"), ("above", "below"), inside.min() > outside.max()),
        ):
            if apart:
                yield f"{column} is at {near} {edge:.10g} in class {label} and at {far} {other:.10g} elsewhere."
            if edge == other and (inside != edge).any():
                yield f"Every row with {column} {within} {edge:.10g} is of class {label}."
            if edge == other and (outside != edge).any():
                yield f"No row with {column} {beyond} {edge:.10g} is of class {label}."
