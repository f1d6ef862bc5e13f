"""The SQLite engine: one writer, a few readers, one file."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager

import aiosqlite

from bot.errors import StorageError
from bot.store.database import Session
from bot.store.sqlite.file import DamagedError, SqliteFile
from bot.store.sqlite.locks import FileLocks
from bot.store.sqlite.scrubbing import Scrubber
from bot.store.sqlite.session import SqliteSession

READERS = 4
PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 67108864;
"""


class Sqlite:
    """Connects on first use. Refuses writes after detecting corruption, so it cannot spread."""

    def __init__(self, file: SqliteFile) -> None:
        self._file = file
        self._connections: list[aiosqlite.Connection] = []
        self._idle_readers: list[SqliteSession] = []
        self._reading = asyncio.Semaphore(READERS)
        self._brief_reader: Session | None = None
        self._opening_brief_reader = asyncio.Lock()
        self._writer: SqliteSession | None = None
        self._writing = asyncio.Lock()
        self._locks = FileLocks(file.beside("-locks"))
        self._scrubber = Scrubber(self._sole_writer)
        self._damage = ""

    def read(self, *, brief: bool = False) -> AbstractAsyncContextManager[Session]:
        return self._read_in_place() if brief else self._read_on_a_thread()

    @asynccontextmanager
    async def write(
        self, *, brief: bool = False, space_id: int | None = None
    ) -> AsyncIterator[Session]:
        async with self._sole_writer() as session:
            try:
                # A deferred transaction that turns into a write fails without waiting.
                await session.rows("BEGIN IMMEDIATE")
                yield session.in_place() if brief else session
                await session.threaded.commit()
            except BaseException:
                await session.threaded.rollback()
                raise

    async def wait_for_writes(self) -> None:
        """There is one writer, so ids always commit in order."""

    def exclusive(self, name: str) -> AbstractAsyncContextManager[None]:
        return self._locks.hold(name)

    async def scrub(self, *, thorough: bool = False) -> None:
        try:
            if thorough:
                await self._scrubber.rewrite()
        except StorageError as error:
            raise StorageError(
                f"It is deleted, but traces may remain in the file until this is repeated. {error}"
            ) from error
        finally:
            await self._scrubber.empty_log()

    async def close(self) -> None:
        await self._scrubber.stop()
        while self._connections:
            await self._connections.pop().close()
        self._locks.close()

    @asynccontextmanager
    async def _read_in_place(self) -> AsyncIterator[Session]:
        """These statements cannot overlap, so all share one connection."""
        with self._handling_errors():
            if self._brief_reader is None:
                async with self._opening_brief_reader:
                    self._brief_reader = self._brief_reader or (await self._connect()).in_place()
            yield self._brief_reader

    @asynccontextmanager
    async def _read_on_a_thread(self) -> AsyncIterator[Session]:
        async with self._reading:
            with self._handling_errors():
                session = self._idle_readers.pop() if self._idle_readers else await self._connect()
                try:
                    yield session
                finally:
                    self._idle_readers.append(session)

    @asynccontextmanager
    async def _sole_writer(self) -> AsyncIterator[SqliteSession]:
        async with self._writing:
            with self._handling_errors():
                if self._damage:
                    raise DamagedError(self._damage)
                self._writer = self._writer or await self._connect()
                yield self._writer

    @contextmanager
    def _handling_errors(self) -> Iterator[None]:
        try:
            with self._file.explained():
                yield
        except DamagedError as error:
            self._damage = str(error)
            raise

    async def _connect(self) -> SqliteSession:
        connection = await asyncio.to_thread(self._open_connection)
        threaded = await aiosqlite.Connection(lambda: connection, iter_chunk_size=1000)
        self._connections.append(threaded)
        return SqliteSession(threaded, connection)

    def _open_connection(self) -> sqlite3.Connection:
        connection = self._file.connect()
        try:
            connection.executescript(PRAGMAS)
        except BaseException:
            connection.close()
            raise
        return connection
