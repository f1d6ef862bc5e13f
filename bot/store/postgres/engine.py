"""The PostgreSQL engine.

Every write transaction takes the same advisory lock, so that they run one at a time across all
processes, as they do on SQLite. Reads run side by side, and wait for no writer.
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
    """Connects on first use, and again whenever the server has been away."""

    def __init__(self, url: str, connections: int) -> None:
        self._url = url
        self._idle: list[asyncpg.Connection] = []
        """The driver's own pool costs as much as a query for each loan."""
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
                raise  # Hanging up ends the transaction, and a rollback might never be answered.
            except BaseException:
                with suppress(Exception):  # Then the connection is ended, and its transaction too.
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
            with suppress(Exception):  # It is ended all the same.
                await self._idle.pop().close(timeout=CONNECT_SECONDS)

    @asynccontextmanager
    async def _connection(
        self, place: asyncio.Lock | asyncio.Semaphore
    ) -> AsyncIterator[asyncpg.Connection]:
        """Wait for a `place` first, so that neither readers nor writers can take every one."""
        wanted_at = time.monotonic()
        with explained():
            async with asyncio.timeout(STATEMENT_SECONDS if place.locked() else None):
                await place.acquire()
            try:
                connection = self._living() or await connect(self._url, since=wanted_at)
                try:
                    yield connection
                except (TimeoutError, asyncio.CancelledError):
                    connection.terminate()  # Its state is unknown.
                    raise
                finally:
                    self._take_back(connection)
            finally:
                place.release()

    def _living(self) -> asyncpg.Connection | None:
        while self._idle:
            if not (connection := self._idle.pop()).is_closed():
                return connection
        return None

    def _take_back(self, connection: asyncpg.Connection) -> None:
        if self._closed or connection.is_closed() or connection.is_in_transaction():
            connection.terminate()
        else:
            self._idle.append(connection)
