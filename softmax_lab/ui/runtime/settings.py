"""What the server's owner can set, through environment variables."""

import os
from functools import cache

from softmax_lab import limits
from softmax_lab.models.model import Model
from softmax_lab.models.storage import load_model

MEMORY_BYTES = int(os.environ.get("SOFTMAX_LAB_MEMORY_MB", "2000")) * limits.MEGABYTE
KEEP_MINUTES = float(os.environ.get("SOFTMAX_LAB_KEEP_MINUTES", "120"))
JOB_SECONDS = float(os.environ.get("SOFTMAX_LAB_JOB_SECONDS", "600"))
HOST_NAMES = os.environ.get("SOFTMAX_LAB_HOSTS", "").split(",")


@cache
def shared_model() -> Model | None:
    """Return the model that the server was started with, for everyone to score rows with, if there is one."""
    path = os.environ.get("SOFTMAX_LAB_MODEL")
    return load_model(path) if path else None
