"""Where lines come from: a person at a terminal, or a pipe."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

LOCAL_MODES = 3


class Keyboard(Protocol):
    """Its methods raise `EOFError` when the input ends, or the person presses Ctrl+C or Ctrl+D."""

    async def line(self) -> str:
        """Return the next message. An `InputError` refuses one that cannot be used."""

    async def ask(self, question: str, default: str = "", *, secret: bool = False) -> str:
        """Return the answer to a question."""


def someone_is_typing() -> bool:
    """Whether both ends are a terminal."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


@contextmanager
def without_echo() -> Iterator[None]:
    """Keep keys that are pressed during a reply from being drawn over it. They are not lost."""
    if sys.platform == "win32" or not someone_is_typing():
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
