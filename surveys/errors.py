class InputError(ValueError):
    """A user's mistake. The message names the cause and is shown as it is, with no traceback."""
