"""Named locks between processes, as advisory locks that all live on one connection.

The server frees them when that connection ends, so a dead process holds nothing. Nobody blocks on
the connection: a waiter tries again. It first takes the lock's door, which every newcomer must
pass, so that a busy process cannot keep a lock from the others by taking it again at once.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import asyncpg

from bot.errors import StorageError
from bot.store.locks import NamedLocks, keep_trying, lock_number
from bot.store.postgres.server import CONNECT_SECONDS, connect, explained

WALK_IN = (
    "SELECT CASE WHEN pg_try_advisory_xact_lock(-$1::bigint) THEN pg_try_advisory_lock($1) END"
)
TAKE = "SELECT pg_try_advisory_lock($1)"
FREE = "SELECT pg_advisory_unlock($1)"


class AdvisoryLocks:
    def __init__(self, url: str) -> None:
        self._url = url
        self._here = NamedLocks()
        self._connection: asyncpg.Connection | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._asking = asyncio.Lock()
        self._held: set[int] = set()

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        lock = lock_number(name)
        door = -lock
        async with self._here.hold(name):
            try:
                if not await self._take(WALK_IN, lock):
                    await keep_trying(lambda: self._take(TAKE, door))
                    await keep_trying(lambda: self._take(TAKE, lock))
                    await self._free(door)
                yield
            finally:
                await asyncio.shield(self._free(lock, door))

    async def close(self) -> None:
        if self._connecting:
            self._connecting.cancel()
            await asyncio.gather(self._connecting, return_exceptions=True)
        self._hang_up()

    async def _take(self, sql: str, number: int) -> bool:
        with explained():
            await self._connect()
            async with self._asking:
                # If the question is cancelled its answer is unknown, so it counts as taken.
                self._held.add(number)
                if not (taken := await self._ask(sql, number)):
                    self._held.discard(number)
                return taken

    async def _free(self, *numbers: int) -> None:
        async with self._asking:
            for number in self._held.intersection(numbers):
                self._held.discard(number)
                with suppress(StorageError), explained():
                    await self._ask(FREE, number)

    async def _ask(self, sql: str, number: int) -> bool:
        if self._connection is None:
            raise ConnectionResetError
        try:
            return bool(await self._connection.fetchval(sql, number, timeout=CONNECT_SECONDS))
        except Exception:
            # Ending the connection is the one sure way to leave no lock behind.
            self._hang_up()
            raise

    async def _connect(self) -> None:
        """All who find the connection gone wait for the same attempt."""
        if self._connection is None or self._connection.is_closed():
            if self._connecting is None or self._connecting.done():
                self._hang_up()
                self._connecting = asyncio.create_task(self._reconnect())
            await asyncio.shield(self._connecting)

    async def _reconnect(self) -> None:
        self._connection = await connect(self._url)

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.terminate()
        self._connection = None
        self._held.clear()
