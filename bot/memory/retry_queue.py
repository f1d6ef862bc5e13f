"""Keeps the edits and deletions that could not be written, and tries them again in order."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from bot.errors import StorageError, report_error

BLOCKING_SECONDS = 1.0
"""How long a change holds up the messages in other channels. Most take a few milliseconds."""

Change = Callable[[], Awaitable[None]]


class RetryQueue:
    """In memory only, since it is the database that is failing."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Change, str | None]] = deque()
        self._others_may_pass = asyncio.Event()
        self._retrying = asyncio.Lock()

    async def run(self, change: Change, channel: str | None) -> None:
        """Apply a change after those that are waiting. If the database fails, keep it for later.

        Messages in `channel` wait for it however long it takes. With None, all messages do.
        """
        self._waiting.append((change, channel))
        await self.retry()

    async def before_message(self, channel: str) -> None:
        """Wait for the changes that came before a message, but not for a slow one elsewhere."""
        if self._retrying.locked() and all(c not in (channel, None) for _, c in self._waiting):
            await self._others_may_pass.wait()
        else:
            await self.retry()

    async def retry(self) -> None:
        if not self._waiting:
            return
        async with self._retrying:
            self._others_may_pass.clear()
            loop = asyncio.get_running_loop()
            timer = loop.call_later(BLOCKING_SECONDS, self._others_may_pass.set)
            try:
                await self._apply_waiting()
            finally:
                timer.cancel()
                self._others_may_pass.set()

    async def _apply_waiting(self) -> None:
        while self._waiting:
            change, _ = self._waiting[0]
            try:
                await change()
            except StorageError as error:
                report_error(error, "applying an edit or a deletion, which will be retried")
                return
            except Exception as error:
                report_error(error, "applying an edit or a deletion")
            self._waiting.popleft()
