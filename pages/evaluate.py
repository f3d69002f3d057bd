"""The evaluate page."""

from softmax_lab.ui.results import current_run
from softmax_lab.ui.text import answer

run = current_run()
answer(f"{run.estimate.accuracy:.1%} right", f"on {run.estimate.method}.")
