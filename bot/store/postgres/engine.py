"""The PostgreSQL engine.

Every write transaction takes the same advisory lock, so that they run one at a time across all
processes, as they do on SQLite. Reads run concurrently and never wait for a writer.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

import asyncpg

from bot.store.database import Session
from bot.store.locks import lock_number
from bot.store.postgres.locks import AdvisoryLocks
from bot.store.postgres.server import CONNECT_SECONDS, connect, explained
from bot.store.postgres.session import STATEMENT_SECONDS, PostgresSession

BEGIN = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({lock_number("writing")})
"""


class Postgres:
    """Connects on first use, and reconnects after an outage."""

    def __init__(self, url: str, connections: int) -> None:
        self._url = url
        self._idle: list[asyncpg.Connection] = []
        """Used instead of the driver's pool, where each checkout costs as much as a query."""
        self._closed = False
        self._reading = asyncio.Semaphore(connections - 1)
        self._writing = asyncio.Lock()
        self._locks = AdvisoryLocks(url)

    @asynccontextmanager
    async def read(self, *, brief: bool = False) -> AsyncIterator[Session]:
        async with self._connection(self._reading) as connection:
            yield PostgresSession(connection)

    @asynccontextmanager
    async def write(self, *, brief: bool = False) -> AsyncIterator[Session]:
        async with self._connection(self._writing) as connection:
            try:
                await connection.execute(BEGIN, timeout=STATEMENT_SECONDS)
                yield PostgresSession(connection)
            except (TimeoutError, asyncio.CancelledError):
                raise  # Disconnecting ends the transaction, and a rollback might hang.
            except BaseException:
                with suppress(Exception):  # If this fails, the connection is closed instead.
                    await connection.execute("ROLLBACK", timeout=CONNECT_SECONDS)
                raise
            await connection.execute("COMMIT", timeout=STATEMENT_SECONDS)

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
        self, slot: asyncio.Lock | asyncio.Semaphore
    ) -> AsyncIterator[asyncpg.Connection]:
        """Acquire `slot` first, so that neither readers nor writers can use every connection."""
        requested_at = time.monotonic()
        with explained():
            async with asyncio.timeout(STATEMENT_SECONDS if slot.locked() else None):
                await slot.acquire()
            try:
                connection = self._pop_idle() or await connect(self._url, since=requested_at)
                try:
                    yield connection
                except (TimeoutError, asyncio.CancelledError):
                    connection.terminate()  # Its state is unknown.
                    raise
                finally:
                    self._release(connection)
            finally:
                slot.release()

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
