"""Failures that a user can put right. Each message says how."""

from collections.abc import Iterator
from contextlib import contextmanager


class EyecampError(Exception):
    """Shown to the user as its message, never as a traceback."""


class PhotoError(EyecampError):
    """A file cannot be used as a fundus photograph."""


class ModelError(EyecampError):
    """The model bundle is damaged, or a model gave an impossible answer."""


class StoreError(EyecampError):
    """The store cannot be opened or written."""


class DamagedStore(StoreError):
    """Only a restore, or starting afresh, helps."""


class InputError(EyecampError):
    """A table, a policy or something typed cannot be accepted."""


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f"This needs an extra. In a clone: pip install '.[{name}]'") from error
