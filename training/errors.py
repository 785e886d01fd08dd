"""The one error that the command line reports without a traceback."""


class InputError(Exception):
    """Bad input. The message names the file, the cause and the way out."""
