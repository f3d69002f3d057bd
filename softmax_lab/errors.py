"""The one error that people are meant to see."""


class InputError(ValueError):
    """Input that can't be used. The message is plain text that names the cause and, if there is one, the way out."""
