"""The SQLite engine: one writer, a few readers, one file."""

import asyncio
import json
import logging
import re
import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path

import aiosqlite

from bot.errors import StorageError
from bot.store.database import Row, Session
from bot.store.locks import NamedLocks

log = logging.getLogger(__name__)

READERS = 4
PRAGMAS = """
    PRAGMA busy_timeout = 15000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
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
    """Connects on first use."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sessions: list[SqliteSession] = []
        self._idle_readers: list[SqliteSession] = []
        self._reading = asyncio.Semaphore(READERS)
        self._writer: SqliteSession | None = None
        self._writing = asyncio.Lock()
        self._locks = NamedLocks()

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Session]:
        async with self._reading:
            with self._explained():
                session = self._idle_readers.pop() if self._idle_readers else await self._connect()
                try:
                    yield session
                finally:
                    self._idle_readers.append(session)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Session]:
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
        async with self._sole_writer() as session:
            if thorough:
                # secure_delete misses the copies that rebalancing a page leaves in its free space.
                await session.rows("VACUUM")
            (result,) = await session.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if result[0]:
            log.warning("Another program is reading the database, so its log was not cleared.")

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.pop().connection.close()

    @asynccontextmanager
    async def _sole_writer(self) -> AsyncIterator[SqliteSession]:
        async with self._writing:
            with self._explained():
                self._writer = self._writer or await self._connect()
                yield self._writer

    async def _connect(self) -> SqliteSession:
        connection = await aiosqlite.connect(self._path, isolation_level=None)
        session = SqliteSession(connection)
        self._sessions.append(session)
        connection.row_factory = sqlite3.Row
        await connection.executescript(PRAGMAS)
        return session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"The database {self._path} cannot be used ({error}). "
                "Check its disk and permissions, or restore a backup."
            ) from error


@cache
def _translated(sql: str) -> str:
    sql = sql.replace("FOR UPDATE SKIP LOCKED", "")
    return re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", sql)


def _bound(values: Mapping[str, object]) -> dict[str, object]:
    return {name: _plain(value) for name, value in values.items()}


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.timestamp()
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps(list(value))
    return value
