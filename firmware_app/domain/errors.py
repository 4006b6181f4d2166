"""Failures that a user can put right. Each message says how."""


class EyecampError(Exception):
    """Shown to the user as its message, never as a traceback."""


class PhotoError(EyecampError):
    """A file cannot be used as a fundus photograph."""


class ModelError(EyecampError):
    """The model bundle is damaged, or a model gave an impossible answer."""


class StoreError(EyecampError):
    """The store cannot be opened or written."""


class InputError(EyecampError):
    """A table, a policy or something typed cannot be accepted."""
