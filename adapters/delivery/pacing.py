"""Showing a stream of text no faster than a platform takes edits.

The model is never kept waiting: its pieces are gathered in the background, and whenever a turn
comes round, everything written so far is shown.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Hashable
from contextlib import suppress

HEAD_START_SECONDS = 0.4
"""A reply that ends this soon after its first word is posted whole, with no edit."""


class Throttle:
    """One turn every `seconds` for each key, shared among all the replies that use that key."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._free_at: dict[Hashable, float] = {}

    async def turn(self, key: Hashable = None) -> None:
        """Wait for the next free turn. Turns go in the order in which they were asked for."""
        now = asyncio.get_running_loop().time()
        self._free_at = {other: at for other, at in self._free_at.items() if at > now}
        start = self._free_at.get(key, now)
        self._free_at[key] = start + self.seconds
        await asyncio.sleep(start - now)


class _Written:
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

    async def finish_within(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.finished.wait()


async def snapshots(
    pieces: AsyncIterator[str], throttle: Throttle, key: Hashable = None
) -> AsyncGenerator[str, None]:
    """Yield the whole text so far, once a turn, ending with all of it. Use with `aclosing`.

    Nothing blank is yielded. If `pieces` fails, the text up to there comes before the error.
    """
    written, shown = _Written(), ""
    gathering = asyncio.create_task(written.gather(pieces))
    try:
        await written.changed.wait()
        await written.finish_within(min(HEAD_START_SECONDS, throttle.seconds))
        while not written.finished.is_set() or written.text.rstrip() != shown:
            if written.text.rstrip() == shown:
                written.changed.clear()
                await written.changed.wait()
            else:
                await throttle.turn(key)
                shown = written.text.rstrip()
                yield shown
        await gathering
    finally:
        gathering.cancel()
        await asyncio.gather(gathering, return_exceptions=True)
