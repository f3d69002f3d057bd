"""The training animation on the Home page, which is the same whichever table the tab has open."""

from softmax_lab.examples import FIRST_EXAMPLE
from softmax_lab.progress import Progress
from softmax_lab.teaching.scene import Scene, all_columns_if_drawable, build_scene
from softmax_lab.training.history import History, measure
from softmax_lab.training.run import Run, train
from softmax_lab.ui.runtime import computed
from softmax_lab.ui.sources import example
from softmax_lab.ui.train import pictures


def show() -> None:
    """Show the first example's decision regions, moving through its run."""
    run, history, scene = computed("first run", None, _train, "Training", shared=True)
    pictures.replay(run, history, scene, losses=False, weights=False, penalised=False, playback="play")


def _train(progress: Progress) -> tuple[Run, History, Scene]:
    """Train on the first example, and return the run, its learning curves and its scene."""
    source = example(FIRST_EXAMPLE)
    run = train(source.table, source.spec, progress)
    return run, measure(run.holdout), build_scene(run, all_columns_if_drawable(run.model))
