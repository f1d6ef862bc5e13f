"""The PostgreSQL engine.

A write transaction takes one advisory lock, so that it runs alone across all processes, as on
SQLite. A write to one space shares that lock, and takes its space's. Reads never wait for a writer.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, suppress
from weakref import WeakValueDictionary

import asyncpg

from bot.store.database import Session
from bot.store.locks import lock_number
from bot.store.postgres.locks import AdvisoryLocks
from bot.store.postgres.server import CONNECT_SECONDS, connect, explained
from bot.store.postgres.session import STATEMENT_SECONDS, PostgresSession

_WRITING = lock_number("writing")
BEGIN = f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({_WRITING})"
BEGIN_IN_SPACE = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock_shared({_WRITING});
    SELECT pg_advisory_xact_lock({{}})
"""


class Postgres:
    """Connects on first use, and reconnects after an outage."""

    def __init__(self, url: str, connections: int) -> None:
        self._url = url
        self._idle: list[asyncpg.Connection] = []
        """Used instead of the driver's pool, where each checkout costs as much as a query."""
        self._closed = False
        self._reading = asyncio.Semaphore(connections - 1)
        self._writing = asyncio.Semaphore(connections // 2)
        self._connected = asyncio.Semaphore(connections)
        self._queues: WeakValueDictionary[int | None, asyncio.Lock] = WeakValueDictionary()
        """Writes that would wait for each other on the server wait here, without a connection."""
        self._locks = AdvisoryLocks(url)

    @asynccontextmanager
    async def read(self, *, brief: bool = False) -> AsyncIterator[Session]:
        async with self._connection(self._reading) as connection:
            yield PostgresSession(connection)

    @asynccontextmanager
    async def write(
        self, *, brief: bool = False, space_id: int | None = None
    ) -> AsyncIterator[Session]:
        begin = BEGIN_IN_SPACE.format(lock_number(f"writing:{space_id}")) if space_id else BEGIN
        queue = self._queues.setdefault(space_id, asyncio.Lock())
        async with self._connection(queue, self._writing) as connection:
            try:
                await connection.execute(begin, timeout=STATEMENT_SECONDS)
                yield PostgresSession(connection)
            except (TimeoutError, asyncio.CancelledError):
                raise  # Disconnecting ends the transaction, and a rollback might hang.
            except BaseException:
                with suppress(Exception):  # If this fails, the connection is closed instead.
                    await connection.execute("ROLLBACK", timeout=CONNECT_SECONDS)
                raise
            await connection.execute("COMMIT", timeout=STATEMENT_SECONDS)

    async def wait_for_writes(self) -> None:
        async with self._connection(self._writing) as connection:
            await connection.execute(f"{BEGIN}; COMMIT", timeout=STATEMENT_SECONDS)

    def exclusive(self, name: str) -> AbstractAsyncContextManager[None]:
        return self._locks.hold(name)

    async def scrub(self, *, thorough: bool = False) -> None:
        """Free deleted rows' space for reuse. PostgreSQL cannot be asked to overwrite them."""
        if thorough:
            async with self.read() as session:
                await session.script("VACUUM messages, memories, keywords, people, conversations")

    async def close(self) -> None:
        await self._locks.close()
        self._closed = True
        while self._idle:
            with suppress(Exception):  # It is closed even if this fails.
                await self._idle.pop().close(timeout=CONNECT_SECONDS)

    @asynccontextmanager
    async def _connection(
        self, *slots: asyncio.Lock | asyncio.Semaphore
    ) -> AsyncIterator[asyncpg.Connection]:
        """Acquire `slots` first, so that neither readers nor writers can use every connection."""
        requested_at = time.monotonic()
        with explained(), ExitStack() as held:
            for slot in (*slots, self._connected):
                async with asyncio.timeout(STATEMENT_SECONDS if slot.locked() else None):
                    await slot.acquire()
                held.callback(slot.release)
            connection = self._pop_idle() or await connect(self._url, since=requested_at)
            try:
                yield connection
            except (TimeoutError, asyncio.CancelledError):
                connection.terminate()  # Its state is unknown.
                raise
            finally:
                self._release(connection)

    def _pop_idle(self) -> asyncpg.Connection | None:
        while self._idle:
            if not (connection := self._idle.pop()).is_closed():
                return connection
        return None

    def _release(self, connection: asyncpg.Connection) -> None:
        if self._closed or connection.is_closed() or connection.is_in_transaction():
            connection.terminate()
        else:
            self._idle.append(connection)
