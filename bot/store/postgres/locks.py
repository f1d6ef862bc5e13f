"""Named locks between processes, as advisory locks on a single connection.

The server releases them when that connection ends, so a dead process holds none. Waiters poll
instead of blocking the connection. A waiter first takes the lock's gate, a second lock that every
new request must pass, so that a busy process cannot starve the others by relocking at once.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import asyncpg

from bot.errors import StorageError
from bot.store.locks import NamedLocks, keep_trying, lock_number
from bot.store.postgres.server import CONNECT_SECONDS, connect, explained

TAKE_IF_NO_WAITER = (
    "SELECT CASE WHEN pg_try_advisory_xact_lock(-$1::bigint) THEN pg_try_advisory_lock($1) END"
)
TAKE = "SELECT pg_try_advisory_lock($1)"
FREE = "SELECT pg_advisory_unlock($1)"


class AdvisoryLocks:
    """Holds named locks across all processes that use the database."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._local = NamedLocks()
        self._connection: asyncpg.Connection | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._querying = asyncio.Lock()
        self._held: set[int] = set()

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        lock = lock_number(name)
        gate = -lock
        async with self._local.hold(name):
            try:
                if not await self._take(TAKE_IF_NO_WAITER, lock):
                    await keep_trying(lambda: self._take(TAKE, gate))
                    await keep_trying(lambda: self._take(TAKE, lock))
                    await self._release(gate)
                yield
            finally:
                await asyncio.shield(self._release(lock, gate))

    async def close(self) -> None:
        if self._connecting:
            self._connecting.cancel()
            await asyncio.gather(self._connecting, return_exceptions=True)
        self._disconnect()

    async def _take(self, sql: str, number: int) -> bool:
        with explained():
            await self._connect()
            async with self._querying:
                # A cancelled query has an unknown result, so assume that the lock was taken.
                self._held.add(number)
                if not (taken := await self._query(sql, number)):
                    self._held.discard(number)
                return taken

    async def _release(self, *numbers: int) -> None:
        async with self._querying:
            for number in self._held.intersection(numbers):
                self._held.discard(number)
                with suppress(StorageError), explained():
                    await self._query(FREE, number)

    async def _query(self, sql: str, number: int) -> bool:
        if self._connection is None:
            raise ConnectionResetError
        try:
            return bool(await self._connection.fetchval(sql, number, timeout=CONNECT_SECONDS))
        except Exception:
            # Only disconnecting guarantees that no lock is left behind.
            self._disconnect()
            raise

    async def _connect(self) -> None:
        """Reconnect if needed. Concurrent callers share one attempt."""
        if self._connection is None or self._connection.is_closed():
            if self._connecting is None or self._connecting.done():
                self._disconnect()
                self._connecting = asyncio.create_task(self._reconnect())
            await asyncio.shield(self._connecting)

    async def _reconnect(self) -> None:
        self._connection = await connect(self._url)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.terminate()
        self._connection = None
        self._held.clear()
