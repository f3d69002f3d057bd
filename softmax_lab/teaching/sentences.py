"""What a run did, and what its pictures show, in words. They may hold the user's names, as plain text."""

import numpy as np

from softmax_core import MAX_HESSIAN_SIDE, Stop
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.features.picture import Picture
from softmax_lab.teaching.landscape import Landscape
from softmax_lab.teaching.race import MOST_STEPS, PASSES, Race
from softmax_lab.training.history import History
from softmax_lab.training.optimisers import NAMES
from softmax_lab.training.run import Run
from softmax_lab.training.search import WORDS
from softmax_lab.wording import counted, duration, plain_number

ENDINGS = {
    Stop.CONVERGED: "converged after",
    Stop.DIVERGED: "diverged after",
    Stop.SEPARABLE: "separated the training rows after",
}


def loss_text(loss: float) -> str:
    """Short enough to keep its place while a replay runs."""
    return f"{loss:#.4g}" if 0.01 <= loss < 999 else np.format_float_scientific(loss, 2, unique=False, exp_digits=1)


def shape_name(shape: FeatureSet, pictures: bool) -> str:
    return "raw pixels" if pictures and shape == "plain" else WORDS[shape]


def shape_names(run: Run, shapes: list[FeatureSet]) -> list[str]:
    pictures = any(isinstance(source, Picture) for source in run.model.encoder.sources)
    return [shape_name(shape, pictures) for shape in shapes]


def outcome(run: Run) -> str:
    """How the model came about."""
    if run.refitted:
        return (
            f"It uses {shape_names(run, [run.choice.shape])[0]} with λ = {plain_number(run.choice.l2)}, "
            f"and the saved model is refitted on all {run.model.rows:,} labelled rows."
        )
    fit = run.holdout.fit
    ending = ENDINGS.get(fit.stop, "took")
    return f"{NAMES[run.spec.fit.optimiser]} {ending} {counted(fit.steps, 'step')} in {duration(fit.seconds)}."


def times(run: Run, read_seconds: float) -> str:
    return (
        f"Reading took {duration(read_seconds)}, training {duration(run.holdout.fit.seconds)} and predicting "
        f"{duration(run.predict_seconds)}, for a test accuracy of {run.estimate.accuracy:.4f}."
    )


def about_fit(run: Run) -> str:
    """Says so when the model in the pictures is not the one that is saved."""
    train, test = len(run.holdout.train), len(run.holdout.test)
    return f"This is a fit on {train:,} rows with {test:,} held out, before the refit on all." * run.refitted


def about_replay(run: Run, history: History) -> str:
    scaled = " The weights apply to rescaled columns." * run.spec.options["standardise"]
    sampled = f" The losses are measured on a random {history.rows:,} rows." * history.sampled
    return f"L is the cross-entropy; J adds the penalty, and is what training lowers.{sampled}{scaled}"


def about_landscape(landscape: Landscape, by_weights: bool) -> str:
    over = "two weights, the rest staying at their last values" if by_weights else "the path's two main directions"
    return (
        f"The surface is J on a flat slice along {over}. The slice holds {landscape.held:.1%} of the path's movement, "
        "and only the path's end is sure to lie on it. So the contours show the path projected, and in 3-D it runs at "
        "its real J, with stems to the slice."
    ) + f" J is measured on a random {landscape.rows:,} training rows." * landscape.sampled


def about_race(race: Race, rate: float, batch_size: int) -> str:
    rows = f"a random {race.rows:,} training rows" if race.sampled else f"the {race.rows:,} training rows"
    newton = (
        "A pass of Newton's method also builds the Hessian, so it takes longer than the others'."
        if any(lane.name == NAMES["newton"] for lane in race.lanes)
        else f"Newton's method sits out: with over {MAX_HESSIAN_SIDE:,} weights, its Hessian would be too large."
    )
    return (
        f"All start from the same weights on {rows}, and get about {PASSES} passes or {MOST_STEPS:,} steps. The "
        f"descents use α = {plain_number(rate)}, with batches of {batch_size:,} and momentum {race.momentum:g} "
        f"where so named. {newton}"
    ) + " No minimum was reached, so the lowest J found stands in for it." * (not race.attained)


def about_choice(run: Run) -> str:
    shapes = len(run.choice.curves) > 1
    return (
        f"Each point is the loss on {run.choice.validated:,} rows that its model was not fitted to. A stronger penalty "
        "underfits and a weaker one overfits, so each curve is followed until it stops falling. "
        + "A richer shape is chosen only if it is clearly better than a simpler one. " * shapes
        + f"The score at the top comes from rows that had no say in their model. All this took {duration(run.seconds)}."
    )


def standings(race: Race) -> dict[str, list[str]]:
    """Where each runner ended, as columns of a table."""
    return {
        "Optimiser": [lane.name for lane in race.lanes],
        "Ended": [lane.stop.value.capitalize() for lane in race.lanes],
        "Steps": [f"{lane.steps:,}" for lane in race.lanes],
        "Passes": [f"{lane.passes[-1]:.3g}" for lane in race.lanes],
        "Time": [duration(lane.seconds[-1]) for lane in race.lanes],
        "J": [f"{lane.losses[-1]:.5g}" for lane in race.lanes],
        "Above the optimum": [f"{lane.losses[-1] - race.optimum:.2g}" for lane in race.lanes],
    }
