"""Showing a stream of text no faster than a platform takes edits.

The model is never kept waiting: its pieces are gathered in the background, and whenever a turn
comes round, everything written so far is shown.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Hashable
from contextlib import suppress

HEAD_START_SECONDS = 0.4
"""A reply that ends this soon after its first word is posted whole, with no edit."""


class Pace:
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


class _Draft:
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
    pieces: AsyncIterator[str], pace: Pace, key: Hashable = None
) -> AsyncGenerator[str, None]:
    """Yield the whole text so far, once a turn, ending with all of it. Use with `aclosing`.

    Nothing blank is yielded. If `pieces` fails, the text up to there comes before the error.
    """
    draft, shown = _Draft(), ""
    gathering = asyncio.create_task(draft.gather(pieces))
    try:
        await draft.changed.wait()
        await draft.finish_within(min(HEAD_START_SECONDS, pace.seconds))
        while not draft.finished.is_set() or draft.text.rstrip() != shown:
            if draft.text.rstrip() == shown:
                draft.changed.clear()
                await draft.changed.wait()
            else:
                await pace.turn(key)
                shown = draft.text.rstrip()
                yield shown
        await gathering
    finally:
        gathering.cancel()
        await asyncio.gather(gathering, return_exceptions=True)
