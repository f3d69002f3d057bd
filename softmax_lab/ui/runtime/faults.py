"""Unexpected exceptions: what is logged, and what the visitor is told."""

import logging
import traceback

APOLOGY = "Something went wrong in Softmax Lab itself. Your work is still here: change a setting or try another page."


def log_fault(error: BaseException) -> str:
    """Log an error's type and traceback, and return an apology. Its message is not logged, as it may quote cells."""
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("softmax_lab").error("%s in\n%s", type(error).__name__, place)
    return APOLOGY
