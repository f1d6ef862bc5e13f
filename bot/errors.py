"""Errors that a person is meant to read."""


class WellkeptError(Exception):
    """A fault whose message names the cause and the cure, and is safe to show and to log."""


class InputError(WellkeptError):
    """What somebody typed, sent or configured cannot be used. It may quote them: do not log it."""


class NotFoundError(InputError):
    """The thing asked for does not exist, or is not the asker's to see."""


class NotAllowedError(InputError):
    """The asker lacks the permission."""


class StorageError(WellkeptError):
    """The database cannot be opened, read or written."""
