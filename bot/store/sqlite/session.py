"""Translates the store's SQL to SQLite's dialect, and runs it on a thread or the event loop."""

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache

import aiosqlite

from bot.store.database import COLLECTIONS, Row

_PLAIN = frozenset({str, int, float, bool, type(None)})


class SqliteSession:
    """A `Session` that runs statements on its connection's own thread."""

    def __init__(self, threaded: aiosqlite.Connection, connection: sqlite3.Connection) -> None:
        self.threaded = threaded
        self.connection = connection

    async def rows(self, sql: str, /, **values: object) -> Sequence[Row]:
        return list(await self.threaded.execute_fetchall(_translated(sql), _bound(values)))

    async def each(self, sql: str, values: Iterable[Mapping[str, object]]) -> None:
        if batch := [_bound(row) for row in values]:
            await self.threaded.executemany(_translated(sql), batch)

    async def script(self, sql: str) -> None:
        # executescript would commit, and a migration must commit together with its version.
        sql = sql.replace("BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
        for statement in re.split(r";\s*$", sql, flags=re.MULTILINE):
            await self.threaded.execute_fetchall(statement)

    def in_place(self) -> "BriefSession":
        """Return a session for the event loop. Use it only while the thread is idle."""
        return BriefSession(self.threaded, self.connection)


class BriefSession(SqliteSession):
    """Runs statements on the event loop, so they must be short and wait for no lock."""

    async def rows(self, sql: str, /, **values: object) -> Sequence[Row]:
        return self.connection.execute(_translated(sql), _bound(values)).fetchall()

    async def each(self, sql: str, values: Iterable[Mapping[str, object]]) -> None:
        if batch := [_bound(row) for row in values]:
            self.connection.executemany(_translated(sql), batch)


@lru_cache(maxsize=1024)
def _translated(sql: str) -> str:
    sql = sql.replace("FOR UPDATE SKIP LOCKED", "")
    return re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", sql)


def _bound(values: Mapping[str, object]) -> dict[str, object]:
    return {
        name: value if type(value) in _PLAIN else _to_sql(value) for name, value in values.items()
    }


def _to_sql(value: object) -> object:
    if isinstance(value, datetime):
        return value.timestamp()
    if isinstance(value, COLLECTIONS):
        return json.dumps(list(value)) if value else "[]"
    return value
