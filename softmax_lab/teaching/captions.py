"""What a run did, and what its pictures show, in sentences. They are plain text, and may hold the user's names."""

from softmax_core import MAX_HESSIAN_SIDE, Stop
from softmax_lab.teaching.loss_surface import LossSurface
from softmax_lab.teaching.race import EPOCHS, MOST_STEPS, Race
from softmax_lab.training.history import History
from softmax_lab.training.optimisers import NAMES
from softmax_lab.training.run import Run
from softmax_lab.wording import counted, duration, plain_number

ENDINGS = {
    Stop.CONVERGED: "converged after",
    Stop.DIVERGED: "diverged after",
    Stop.SEPARABLE: "separated the training set after",
}


def manual_outcome(run: Run, diagnose: bool = True) -> str:
    """Return which optimiser ran and for how many steps and, with `diagnose`, why it stopped."""
    fit, name = run.holdout.fit, NAMES[run.spec.fit.optimiser]
    if run.spec.descends and run.spec.options["momentum"]:
        name += f" with momentum {run.spec.options['momentum']:g}"
    ending = ENDINGS.get(fit.stop, "took") if diagnose else "took"
    return f"{name} {ending} {counted(fit.steps, 'step')}."


def times(run: Run, read_seconds: float) -> str:
    """Return the times for reading, training and predicting, with the test accuracy, as the classic recipes do."""
    return (
        f"Reading took {duration(read_seconds)}, training {duration(run.holdout.fit.seconds)} and predicting "
        f"{duration(run.predict_seconds)}, for a test accuracy of {run.estimate.accuracy:.4f}."
    )


def about_refit(run: Run) -> str:
    """Return a sentence if the model in the pictures is not the one that is saved, and otherwise ""."""
    if not run.refitted:
        return ""
    train, test = len(run.holdout.train), len(run.holdout.test)
    return f"This is a fit on {train:,} rows with {test:,} kept for testing, before the refit on all."


def about_replay(run: Run, history: History) -> str:
    """Return the replay's caption, which defines L and J and mentions any sampling or standardising."""
    sentences = ["The loss L is the cross-entropy. J adds the penalty, and is what training lowers."]
    if history.sampled:
        sentences.append(f"The losses are measured on a random {history.rows:,} rows.")
    if run.spec.options["standardise"]:
        sentences.append("The weights apply to standardised columns.")
    return " ".join(sentences)


def about_loss_surface(surface: LossSurface, by_weights: bool) -> str:
    """Return which slice the surface is, and how faithfully it shows the path."""
    along = "two weights, the rest staying at their last values" if by_weights else "the path's two main directions"
    sentences = [
        f"The surface is the penalised loss J on a flat slice along {along}.",
        f"The slice holds {surface.share_in_slice:.1%} of the path's movement, and only the path's end is sure to lie "
        "on it. So the contours show the path projected, and in 3-D it runs at its real J, with stems to the slice.",
    ]
    if surface.sampled:
        sentences.append(f"J is measured on a random {surface.rows:,} training rows.")
    return " ".join(sentences)


def about_race(race: Race, rate: float, batch_size: int) -> str:
    """Return the race's caption: the rows, the epoch limit and the settings that the optimisers were given."""
    rows = f"a random {race.rows:,} training rows" if race.sampled else f"the {race.rows:,} training rows"
    sentences = [
        f"All start from the same weights on {rows}, and get about {EPOCHS} epochs (passes over the rows) or "
        f"{MOST_STEPS:,} steps. The descents use α = {plain_number(rate)}, with batches of {batch_size:,} and momentum "
        f"{race.momentum:g} where so named."
    ]
    if any(curve.name == NAMES["newton"] for curve in race.curves):
        sentences.append("An epoch of Newton's method also builds the Hessian, so it takes longer than the others'.")
    else:
        sentences.append(f"Newton's method sits out: with over {MAX_HESSIAN_SIDE:,} weights, its Hessian is too large.")
    if not race.attained:
        sentences.append("No minimum was reached, so the lowest J found stands in for it.")
    return " ".join(sentences)


def standings(race: Race) -> dict[str, list[str]]:
    """Return where each optimiser ended, as the columns of a table."""
    gaps = [curve.losses[-1] - race.minimum for curve in race.curves]
    return {
        "Optimiser": [curve.name for curve in race.curves],
        "Ended": [curve.stop.value.capitalize() for curve in race.curves],
        "Steps": [f"{curve.steps:,}" for curve in race.curves],
        "Epochs": [f"{curve.epochs[-1]:.3g}" for curve in race.curves],
        "Time": [duration(curve.seconds[-1]) for curve in race.curves],
        "J": [f"{curve.losses[-1]:.5g}" for curve in race.curves],
        "Above the minimum": [f"{gap:.2g}" if gap > 1e-9 else "At the minimum" for gap in gaps],
    }
