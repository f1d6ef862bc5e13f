"""Turns any exception into a sentence that is safe to show, and a log entry that quotes nobody."""

import logging
import traceback
from pathlib import Path

from bot.errors import InputError, WellkeptError

log = logging.getLogger(__name__)


def explained(error: Exception, doing: str) -> str:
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
