"""Where lines come from: a person at a terminal, or a pipe."""

import sys
from typing import Protocol


class Keyboard(Protocol):
    """Its methods raise `EOFError` when the input ends, or the person presses Ctrl+C or Ctrl+D."""

    async def line(self) -> str:
        """Return the next message. An `InputError` refuses one that cannot be used."""

    async def ask(self, question: str, default: str = "", *, secret: bool = False) -> str:
        """Return the answer to a question."""


def someone_is_typing() -> bool:
    """Whether both ends are a terminal."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
