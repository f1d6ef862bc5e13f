"""Errors that a person is meant to read."""

import logging
import traceback
from pathlib import Path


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


log = logging.getLogger(__name__)


def report_error(error: Exception, doing: str) -> str:
    """Log a fault met while `doing` something, and return what to tell the person."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, WellkeptError):
        log.warning("Failed while %s: %s", doing, error)
        return str(error)
    # An unforeseen exception's own message may hold somebody's words, so only its place is logged.
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    log.error("Unexpected %s while %s, at %s", type(error).__name__, doing, places)
    return "Something went wrong inside Wellkept. The host will find more in its log."


class FieldError(InputError):
    """One field of a request cannot be used."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class CapReachedError(InputError):
    """A daily spending cap forbids a call to the model for now."""

    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
