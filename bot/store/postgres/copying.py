"""Copies every row between a SQLite file and PostgreSQL, and verifies the copy.

Both sides have the same schema. Id sequences are copied too, because an id must never be reused.
"""

import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from hashlib import blake2b
from typing import Any

import asyncpg

from bot.errors import StorageError
from bot.store.sqlite.file import table_names

BATCH = 2000
COUNTER = "pg_get_serial_sequence($1, 'id')"


@dataclass(frozen=True, slots=True)
class Table:
    """The layout of a table to copy."""

    name: str
    columns: list[str]
    booleans: frozenset[int]
    """Positions of the columns that SQLite stores as 0 and 1."""
    counted: bool

    @property
    def select(self) -> str:
        names = ", ".join(f'"{column}"' for column in self.columns)
        return f'SELECT {names} FROM "{self.name}"'


@dataclass(slots=True)
class Fingerprint:
    """An order-independent hash of a set of rows."""

    rows: int = 0
    digest: int = 0

    def add(self, rows: Iterable[Iterable[object]]) -> None:
        for row in rows:
            self.rows += 1
            self.digest += int.from_bytes(blake2b(ascii(tuple(row)).encode()).digest())


def tables_of(file: sqlite3.Connection) -> list[Table]:
    """Describe the data tables, each after the tables that it references."""
    needs = {
        name: {key["table"] for key in file.execute(f'PRAGMA foreign_key_list("{name}")')} - {name}
        for name in table_names(file)
        if name != "migrations"
    }
    return [_describe(file, name) for name in TopologicalSorter(needs).static_order()]


async def into_postgres(file: sqlite3.Connection, server: asyncpg.Connection) -> int:
    """Fill empty tables, within a transaction on each side. Return the number of rows."""
    counters = {row[0]: row[1] for row in file.execute("SELECT name, seq FROM sqlite_sequence")}
    for table in tables_of(file):
        await server.copy_records_to_table(
            table.name, columns=table.columns, records=_rows_in_file(file, table)
        )
        if last := counters.get(table.name):
            await server.execute(f"SELECT setval({COUNTER}, $2)", table.name, last)
        await server.execute(f'ANALYZE "{table.name}"')
    return await verify(file, server)


async def out_of_postgres(server: asyncpg.Connection, file: sqlite3.Connection) -> int:
    """Fill empty tables, within a transaction on each side. Return the number of rows."""
    for table in tables_of(file):
        insert = f'INSERT INTO "{table.name}" VALUES ({", ".join("?" * len(table.columns))})'
        async for batch in _batches_on_server(server, table):
            file.executemany(insert, map(tuple, batch))
        if table.counted:
            last = await server.fetchval(f"SELECT pg_sequence_last_value({COUNTER})", table.name)
            file.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table.name])
            file.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table.name, last or 0])
    return await verify(file, server)


async def verify(file: sqlite3.Connection, server: asyncpg.Connection) -> int:
    """Compare every value on both sides. Return the number of rows."""
    total = 0
    for table in tables_of(file):
        in_file, on_server = Fingerprint(), Fingerprint()
        in_file.add(_rows_in_file(file, table))
        async for batch in _batches_on_server(server, table):
            on_server.add(batch)
        if in_file != on_server:
            raise StorageError(
                f"The copy of the table {table.name} differs from the original, so nothing was "
                "changed. Check the original with: wellkept database check"
            )
        total += in_file.rows
    return total


def _describe(file: sqlite3.Connection, name: str) -> Table:
    columns = file.execute(f'PRAGMA table_info("{name}")').fetchall()
    (sql,) = file.execute("SELECT sql FROM sqlite_master WHERE name = ?", [name]).fetchone()
    booleans = frozenset(column["cid"] for column in columns if column["type"] == "BOOLEAN")
    return Table(name, [column["name"] for column in columns], booleans, "AUTOINCREMENT" in sql)


def _rows_in_file(file: sqlite3.Connection, table: Table) -> Iterator[list[Any]]:
    for row in file.execute(table.select):
        values = list(row)
        for index in table.booleans:
            values[index] = None if values[index] is None else bool(values[index])
        yield values


async def _batches_on_server(
    server: asyncpg.Connection, table: Table
) -> AsyncIterator[Sequence[asyncpg.Record]]:
    # The driver's cursors stay open until the commit, which would block a DROP TABLE.
    cursor = f'"all of {table.name}"'
    await server.execute(f"DECLARE {cursor} CURSOR FOR {table.select}")
    # Not from the driver's cache: a restore reads the same table under two schemas.
    fetching = await server.prepare(f"FETCH {BATCH} FROM {cursor}")
    while batch := await fetching.fetch():
        yield batch
    await server.execute(f"CLOSE {cursor}")
