"""Erases deleted text from SQLite's files.

`secure_delete` zeroes a deleted row, but its old pages stay in the write-ahead log until that is
truncated. Rebalancing a page can also leave a stray copy of a row, which only a VACUUM removes.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress

from bot.errors import StorageError
from bot.store.database import Session
from bot.store.sqlite.file import BUSY_SECONDS

log = logging.getLogger(__name__)

READER_PATIENCE_MILLISECONDS = 1000
RETRY_SECONDS = 5
UNNOTICED_SECONDS = 0.5
REST_FACTOR = 4
"""A rewrite blocks writers, so the next one waits this many times as long as the last took."""


class Scrubber:
    """Rewrites the file and truncates its log."""

    def __init__(self, writer: Callable[[], AbstractAsyncContextManager[Session]]) -> None:
        self._writer = writer
        self._rewriting = asyncio.Lock()
        self._requests = 0
        self._served = 0
        self._next_rewrite_at = 0.0
        self._retrying: asyncio.Task[None] | None = None

    async def rewrite(self) -> None:
        """Rewrite the file. Requests made before a rewrite starts share it."""
        self._requests = request = self._requests + 1
        async with self._rewriting:
            if request <= self._served:
                return
            await asyncio.sleep(self._next_rewrite_at - time.monotonic())
            async with self._writer() as session:
                covered, started = self._requests, time.monotonic()
                await session.rows("VACUUM")
                await _truncate_log(session)
            self._served = covered
            if (took := time.monotonic() - started) > UNNOTICED_SECONDS:
                self._next_rewrite_at = time.monotonic() + REST_FACTOR * took

    async def empty_log(self) -> None:
        """Empty the log now or, if a long reader such as a backup needs it, as soon as it ends."""
        if not await self._try_truncate() and not (self._retrying and not self._retrying.done()):
            log.info("The database's log will be cleared when its other readers have finished.")
            self._retrying = asyncio.create_task(self._retry())

    async def stop(self) -> None:
        if self._retrying:
            self._retrying.cancel()
            await asyncio.wait([self._retrying])

    async def _retry(self) -> None:
        await asyncio.sleep(RETRY_SECONDS)
        while not await self._try_truncate():  # noqa: ASYNC110
            await asyncio.sleep(RETRY_SECONDS)

    async def _try_truncate(self) -> bool:
        with suppress(StorageError):
            async with self._writer() as session:
                return await _truncate_log(session)
        return False


async def _truncate_log(session: Session) -> bool:
    try:
        await session.rows(f"PRAGMA busy_timeout = {READER_PATIENCE_MILLISECONDS}")
        (result,) = await session.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        await session.rows(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
    return not result[0]
