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
from bot.store.postgres.server import CONNECT_SECONDS, dial, explained, patiently, prepare
from bot.store.postgres.session import STATEMENT_SECONDS, PostgresSession

BEGIN = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({lock_number("writing")})
"""


class Postgres:
    """Connects on first use, and again whenever the server has been away."""

    def __init__(self, url: str, connections: int) -> None:
        self._pool = asyncpg.create_pool(
            url, min_size=0, max_size=connections, connect=dial, init=prepare, reset=_leave_as_it_is
        )
        self._reading = asyncio.Semaphore(connections - 1)
        self._writing = asyncio.Lock()
        self._locks = AdvisoryLocks(url)

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Session]:
        async with self._connection(self._reading) as connection:
            yield PostgresSession(connection)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Session]:
        async with self._connection(self._writing) as connection:
            try:
                await connection.execute(BEGIN, timeout=STATEMENT_SECONDS)
                yield PostgresSession(connection)
            except (TimeoutError, asyncio.CancelledError):
                _hang_up(connection)
                raise
            except BaseException:
                await _roll_back(connection)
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
        await self._pool
        with suppress(TimeoutError):
            await asyncio.wait_for(self._pool.close(), CONNECT_SECONDS)

    @asynccontextmanager
    async def _connection(
        self, place: asyncio.Lock | asyncio.Semaphore
    ) -> AsyncIterator[asyncpg.Connection]:
        """Wait for a `place` first, so that neither readers nor writers can take the whole pool."""
        wanted_at = time.monotonic()
        with explained():
            async with asyncio.timeout(STATEMENT_SECONDS):
                await place.acquire()
            try:
                pool = await self._pool
                connection = await patiently(pool.acquire, since=wanted_at)
                try:
                    yield connection
                except TimeoutError:
                    _hang_up(connection)
                    raise
                finally:
                    await pool.release(connection, timeout=CONNECT_SECONDS)
            finally:
                place.release()


async def _leave_as_it_is(_: asyncpg.Connection) -> None:
    """A session leaves no state behind, so the pool's own reset would only cost a round trip."""


async def _roll_back(connection: asyncpg.Connection) -> None:
    try:
        await connection.execute("ROLLBACK", timeout=CONNECT_SECONDS)
    except Exception:
        _hang_up(connection)


def _hang_up(connection: asyncpg.Connection) -> None:
    """End a connection in an unknown state, and with it any transaction."""
    with suppress(asyncpg.InterfaceError):  # The pool has already taken a broken one back.
        connection.terminate()
