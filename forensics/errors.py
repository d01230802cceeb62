"""Failures whose message is written for the user."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class SecondLookError(Exception):
    pass


class ImageError(SecondLookError):
    """This file cannot be read as an image; the next one may."""


class ModelError(SecondLookError):
    """The model is missing, damaged or at odds with its contract."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For commands: end with the message and exit code 1, not a traceback."""
    try:
        yield
    except SecondLookError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
