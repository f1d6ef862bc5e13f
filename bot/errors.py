"""Errors with messages for users."""

import logging
import traceback
from pathlib import Path


class WellkeptError(Exception):
    """An error whose message gives the cause and the fix, and is safe to show and log."""


class InputError(WellkeptError):
    """Invalid input or configuration. The message may quote the user, so do not log it."""


class NotFoundError(InputError):
    """The item does not exist, or the caller may not see it."""


class NotAllowedError(InputError):
    """The caller lacks permission."""


class StorageError(WellkeptError):
    """The database cannot be opened, read or written."""


log = logging.getLogger(__name__)


def report_error(error: Exception, doing: str) -> str:
    """Log an error raised while `doing` something, and return the message to show."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, WellkeptError):
        log.warning("Failed while %s: %s", doing, error)
        return str(error)
    # An unexpected exception's message may contain user text, so log only its location.
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    log.error("Unexpected %s while %s, at %s", type(error).__name__, doing, places)
    return "Something went wrong inside Wellkept. Ask the host to check the log."


class FieldError(InputError):
    """One field of a request is invalid."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class CapReachedError(InputError):
    """A daily spending cap blocks model calls for now."""

    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
