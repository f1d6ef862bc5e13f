"""Turns uncaught errors into a message and an exit status."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from adapters.cli.logs import describe, log_for_a_person, tell_error
from adapters.cli.streams import make_streams_safe
from bot.errors import WellkeptError

INTERRUPTED = 130


@contextmanager
def guarded() -> Iterator[None]:
    """Set up streams and logging, and exit cleanly on any error."""
    make_streams_safe()
    log_for_a_person()
    # SIGTERM acts like Ctrl+C until a command installs its own handlers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        tell_error(error_message(error))
        sys.exit(1)


def error_message(error: BaseException) -> str:
    """Return a message that says what went wrong and what to do."""
    if isinstance(error, BaseExceptionGroup):
        return error_message(error.exceptions[0])
    if isinstance(error, WellkeptError):
        return str(error)
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename} cannot be used ({error.strerror}). Check the path and its owner."
    return f"Something unexpected went wrong: {describe(error)}. Please report this."
