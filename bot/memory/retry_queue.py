"""Keeps the edits and deletions that could not be written, and tries them again in order."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from bot.errors import StorageError, report_error


class RetryQueue:
    """In memory only, since it is the database that is failing."""

    def __init__(self) -> None:
        self._waiting: deque[Callable[[], Awaitable[None]]] = deque()
        self._retrying = asyncio.Lock()

    async def run(self, change: Callable[[], Awaitable[None]]) -> None:
        """Apply a change after those that are waiting. If the database fails, keep it for later."""
        self._waiting.append(change)
        await self.retry()

    async def retry(self) -> None:
        if not self._waiting:
            return
        async with self._retrying:
            while self._waiting:
                try:
                    await self._waiting[0]()
                except StorageError as error:
                    report_error(error, "applying an edit or a deletion, which will be retried")
                    return
                except Exception as error:
                    report_error(error, "applying an edit or a deletion")
                self._waiting.popleft()
