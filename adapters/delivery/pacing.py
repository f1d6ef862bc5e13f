"""Throttles streamed text to a platform's edit rate.

The model never waits: its output is buffered in the background, and each edit shows all of it.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Hashable
from contextlib import suppress

HEAD_START_SECONDS = 0.4
"""A reply that ends this soon after its first word is posted whole, with no edit."""


class Throttle:
    """Allows one turn every `seconds` per key, shared by all replies with that key."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._free_at: dict[Hashable, float] = {}

    async def turn(self, key: Hashable = None) -> None:
        """Wait for the next free turn, first come, first served."""
        now = asyncio.get_running_loop().time()
        self._free_at = {other: at for other, at in self._free_at.items() if at > now}
        start = self._free_at.get(key, now)
        self._free_at[key] = start + self.seconds
        await asyncio.sleep(start - now)


class _Buffer:
    def __init__(self) -> None:
        self.text = ""
        self.changed = asyncio.Event()
        self.finished = asyncio.Event()

    async def gather(self, pieces: AsyncIterator[str]) -> None:
        try:
            async for piece in pieces:
                self.text += piece
                if piece.strip():
                    self.changed.set()
        finally:
            self.finished.set()
            self.changed.set()


async def snapshots(
    pieces: AsyncIterator[str], throttle: Throttle, key: Hashable = None
) -> AsyncGenerator[str, None]:
    """Yield the text so far once per turn, ending with the full text. Use with `aclosing`.

    Blank text is never yielded. If `pieces` fails, the partial text is yielded before the error.
    """
    buffer, shown = _Buffer(), ""
    gathering = asyncio.create_task(buffer.gather(pieces))
    try:
        await buffer.changed.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(min(HEAD_START_SECONDS, throttle.seconds)):
                await buffer.finished.wait()
        while not buffer.finished.is_set() or buffer.text.rstrip() != shown:
            if buffer.text.rstrip() == shown:
                buffer.changed.clear()
                await buffer.changed.wait()
            else:
                await throttle.turn(key)
                shown = buffer.text.rstrip()
                yield shown
        await gathering
    finally:
        gathering.cancel()
        await asyncio.gather(gathering, return_exceptions=True)
