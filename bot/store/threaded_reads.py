"""Runs a long read, with all the work on its rows, off the event loop."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from bot.store.database import Database, Row, Session

Result = TypeVar("Result")

_THREADS = ThreadPoolExecutor(4, "reads")
"""Not the event loop's own threads, which replies need."""


async def read_on_thread(
    database: Database, work: Callable[[Session], Coroutine[None, None, Result]]
) -> Result:
    """Run `work` on another thread. It may await only its session, and must not write."""
    session = _RemoteSession(database, loop := asyncio.get_running_loop())
    try:
        return await loop.run_in_executor(_THREADS, lambda: asyncio.run(work(session)))
    finally:
        session.closed = True


class _RemoteSession:
    """Sends each statement back to the loop that owns the database's connections."""

    def __init__(self, database: Database, loop: asyncio.AbstractEventLoop) -> None:
        self.closed = False
        self._database = database
        self._loop = loop

    async def rows(self, sql: str, /, **values: object) -> Sequence[Row]:
        if self.closed:  # The caller was cancelled.
            raise asyncio.CancelledError
        return asyncio.run_coroutine_threadsafe(self._rows(sql, values), self._loop).result()

    async def each(self, sql: str, values: Iterable[Mapping[str, object]]) -> None:
        raise TypeError("This session only reads.")

    async def script(self, sql: str) -> None:
        raise TypeError("This session only reads.")

    async def _rows(self, sql: str, values: Mapping[str, object]) -> Sequence[Row]:
        async with self._database.read() as session:
            return await session.rows(sql, **values)
