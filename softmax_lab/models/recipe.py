"""Every choice that training depends on."""

from dataclasses import dataclass
from typing import Literal

from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Shape
from softmax_lab.features.images import find_pixels
from softmax_lab.tables import Kind, Table, column_named, profile, suggest_target

Optimiser = Literal["automatic", "batch", "mini-batch", "stochastic", "lbfgs", "newton"]


@dataclass(frozen=True)
class Recipe:
    target: str
    kinds: tuple[tuple[str, Kind], ...] = ()  # only those that the user changed
    ignore: tuple[str, ...] = ()
    drop_duplicates: bool = False
    drop_below: int = 0  # classes with fewer rows than this are left out
    pool_below: int = 0  # classes with fewer rows than this become one class
    balanced: bool = False
    shape: Shape | Literal["auto"] = "auto"
    l2: float = 1e-3
    optimiser: Optimiser = "automatic"
    seed: int = 0

    # Which rows test the model.
    test_share: float = 0.25
    group: str | None = None  # rows that agree in this column stay on one side
    latest: str | None = None  # the rows with the latest dates in this column
    test_first: bool = False  # the first rows of the table, as in the classic four-blob recipe

    # For the automatic optimiser only.
    choose_l2: bool = True

    # For the other optimisers only. With them, shape "auto" means "plain".
    rate: float = 0.5
    steps: int = 200
    batch_size: int = 32
    momentum: float = 0.0
    degree: int = 1
    standardise: bool = True
    start: Literal["zero", "random"] = "zero"

    @property
    def automatic(self) -> bool:
        return self.optimiser == "automatic"

    @property
    def descends(self) -> bool:
        """Whether the optimiser is a gradient descent, and so has a learning rate."""
        return self.optimiser in ("batch", "mini-batch", "stochastic")


def propose(table: Table, target: str | None = None) -> Recipe:
    """The automatic recipe, for the given target or the suggested one."""
    name = target or suggest_target(table)
    if name is None:
        raise InputError("No column looks like a set of classes to predict. Choose the target yourself.")
    return Recipe(column_named(table, name).name)


def column_kinds(table: Table, recipe: Recipe) -> dict[str, Kind]:
    """Each column's kind, with the user's changes."""
    return {name: found.kind for name, found in profile(table).items()} | dict(recipe.kinds)


def inputs(table: Table, recipe: Recipe) -> tuple[dict[str, Kind], tuple[str, ...]]:
    """What the model reads: the ordinary columns with their kinds, and the columns that make up a picture."""
    left_out = {recipe.target, recipe.group, *recipe.ignore}
    pixels = find_pixels(table, recipe.target)
    if left_out.union(dict(recipe.kinds)).intersection(pixels):
        pixels = ()
    left_out.update(pixels)
    kinds: dict[str, Kind] = {
        name: kind
        for name, kind in column_kinds(table, recipe).items()
        if name not in left_out and kind not in (Kind.IDENTIFIER, Kind.CONSTANT)
    }
    if not kinds and not pixels:
        raise InputError(
            f"No column is left to predict “{recipe.target}” from: the others are identifiers, constants or left out."
        )
    return kinds, pixels
