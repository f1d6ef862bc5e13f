"""How the process ends."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from adapters.cli.logs import complain, describe, log_for_a_person
from adapters.cli.streams import steady_streams
from bot.errors import WellkeptError

INTERRUPTED = 130


@contextmanager
def guarded() -> Iterator[None]:
    """Turn whatever goes wrong into a sentence and an exit status."""
    steady_streams()
    log_for_a_person()
    # Until a command takes the signals over, SIGTERM closes things as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        complain(sentence_for(error))
        sys.exit(1)


def sentence_for(error: BaseException) -> str:
    """Say what went wrong, and what to do."""
    if isinstance(error, BaseExceptionGroup):
        return sentence_for(error.exceptions[0])
    if isinstance(error, WellkeptError):
        return str(error)
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename} cannot be used ({error.strerror}). Check the path and its owner."
    return f"Something unexpected went wrong: {describe(error)}. Please report this."
