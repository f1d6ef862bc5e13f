"""The input source: an interactive terminal or a pipe."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

LOCAL_MODES = 3


class Keyboard(Protocol):
    """Reads input. Methods raise `EOFError` at the end of input, or on Ctrl+C or Ctrl+D."""

    async def line(self) -> str:
        """Return the next message. Raises `InputError` if it is unusable."""

    async def ask(self, question: str, default: str = "", *, secret: bool = False) -> str:
        """Return the answer to a question, or `default` if it is blank."""


def is_interactive() -> bool:
    """Whether stdin and stdout are both terminals."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


@contextmanager
def without_echo() -> Iterator[None]:
    """Turn off echo, so keys pressed during a reply are buffered instead of drawn over it."""
    if sys.platform == "win32" or not is_interactive():
        yield
        return
    import termios

    before, muted = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    muted[LOCAL_MODES] &= ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSANOW, muted)
    try:
        yield
    finally:
        with suppress(termios.error):  # The window has been closed.
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
