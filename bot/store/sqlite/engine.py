"""The SQLite engine: one writer, a few readers, one file."""

import asyncio
import json
import re
import sqlite3
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import datetime
from functools import lru_cache

import aiosqlite

from bot.errors import StorageError
from bot.store.database import COLLECTIONS, Row, Session
from bot.store.sqlite.file import DamagedError, SqliteFile
from bot.store.sqlite.locks import FileLocks
from bot.store.sqlite.scrubbing import Scrubber

READERS = 4
PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 67108864;
"""


class SqliteSession:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self.connection = connection

    async def rows(self, sql: str, /, **values: object) -> Sequence[Row]:
        return list(await self.connection.execute_fetchall(_translated(sql), _bound(values)))

    async def each(self, sql: str, values: Iterable[Mapping[str, object]]) -> None:
        if batch := [_bound(one) for one in values]:
            await self.connection.executemany(_translated(sql), batch)

    async def script(self, sql: str) -> None:
        # executescript would commit, and a migration must commit together with its version.
        sql = sql.replace("BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
        for statement in re.split(r";\s*$", sql, flags=re.MULTILINE):
            await self.connection.execute_fetchall(statement)


class Sqlite:
    """Connects on first use. Once it has met damage it writes no more, lest that spread."""

    def __init__(self, file: SqliteFile) -> None:
        self._file = file
        self._connections: list[aiosqlite.Connection] = []
        self._idle_readers: list[SqliteSession] = []
        self._reading = asyncio.Semaphore(READERS)
        self._writer: SqliteSession | None = None
        self._writing = asyncio.Lock()
        self._locks = FileLocks(file.beside("-locks"))
        self._scrubber = Scrubber(self._sole_writer)
        self._damage = ""

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Session]:
        async with self._reading, self._watched():
            session = self._idle_readers.pop() if self._idle_readers else await self._connect()
            try:
                yield session
            finally:
                self._idle_readers.append(session)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[SqliteSession]:
        async with self._sole_writer() as session:
            try:
                # A deferred transaction that turns into a write fails without waiting.
                await session.rows("BEGIN IMMEDIATE")
                yield session
                await session.connection.commit()
            except BaseException:
                await session.connection.rollback()
                raise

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
    async def _sole_writer(self) -> AsyncIterator[SqliteSession]:
        async with self._writing, self._watched():
            if self._damage:
                raise DamagedError(self._damage)
            self._writer = self._writer or await self._connect()
            yield self._writer

    @asynccontextmanager
    async def _watched(self) -> AsyncIterator[None]:
        try:
            with self._file.explained():
                yield
        except DamagedError as error:
            self._damage = str(error)
            raise

    async def _connect(self) -> SqliteSession:
        connection = await aiosqlite.Connection(self._configured, iter_chunk_size=1000)
        self._connections.append(connection)
        return SqliteSession(connection)

    def _configured(self) -> sqlite3.Connection:
        connection = self._file.connect()
        try:
            connection.executescript(PRAGMAS)
        except BaseException:
            connection.close()
            raise
        return connection


@lru_cache(maxsize=1024)
def _translated(sql: str) -> str:
    sql = sql.replace("FOR UPDATE SKIP LOCKED", "")
    return re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", sql)


def _bound(values: Mapping[str, object]) -> dict[str, object]:
    return {name: _plain(value) for name, value in values.items()}


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.timestamp()
    if isinstance(value, COLLECTIONS):
        return json.dumps(list(value))
    return value
