"""Opens a PostgreSQL database, and copies it to and from SQLite files."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from pathlib import Path

import asyncpg

from bot.errors import InputError, StorageError
from bot.store import upgrade_backups
from bot.store.database import Database, Session, column
from bot.store.folder import atomic_file, dated, make_home
from bot.store.migrating import Migrations, version_of
from bot.store.postgres import copying
from bot.store.postgres.engine import Postgres
from bot.store.postgres.server import IN_USE, connect, explained
from bot.store.postgres.session import PostgresSession
from bot.store.sqlite.engine import Sqlite
from bot.store.sqlite.file import SqliteFile, table_names

USER_TEXT_COLUMNS = (
    "text",
    "title",
    "word",
    "head",
    "keyword",
    "name",
    "author",
    "examples",
    "data",
)
"""Columns that the planner must not sample, because samples would outlive deleted rows."""


@dataclass(frozen=True, slots=True)
class PostgresStorage:
    """The `Storage` for PostgreSQL."""

    url: str = field(repr=False)
    connections: int
    home: Path
    backup_key: str | None = field(repr=False)
    migrations: Migrations

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Database]:
        make_home(self.home)
        database = Postgres(self.url, self.connections)
        try:
            if await self._version_in(database) < self.migrations.latest:
                async with database.exclusive("migrating"):
                    await self._migrate(database)
            yield database
        finally:
            await database.close()

    async def check(self) -> None:
        async with self._transaction() as session:
            await self._existing_version(session)

    async def back_up(self, target: Path) -> None:
        async with self._transaction() as session:
            await self._write_backup(session, target)

    async def restore(self, backup: SqliteFile, version: int) -> Path | None:
        make_home(self.home)
        async with self._transaction(alone=True) as session:
            aside = await self._set_aside(session) if await self._version(session) else None
            await self._fill(session, backup, version)
        return aside

    async def adopt(self, file: SqliteFile, version: int) -> int:
        """Copy a SQLite database into this one, which must be empty. Return the row count."""
        async with self._transaction(alone=True) as session:
            if await self._version(session):
                if await session.rows("SELECT 1 FROM people UNION ALL SELECT 1 FROM chips LIMIT 1"):
                    raise InputError(
                        "The PostgreSQL database is already in use. To replace what it holds, "
                        "make a backup of the SQLite one and run: wellkept restore FILE"
                    )
                await self._set_aside(session)
            return await self._fill(session, file, version)

    @asynccontextmanager
    async def _transaction(self, *, alone: bool = False) -> AsyncIterator[PostgresSession]:
        """Open a snapshot transaction with no time limit."""
        with explained():
            connection = await connect(self.url)
            try:
                await connection.execute("SET idle_in_transaction_session_timeout = 0")
                if alone:
                    await _lock_database(connection)
                async with connection.transaction(isolation="repeatable_read"):
                    yield PostgresSession(connection)
            finally:
                connection.terminate()

    async def _migrate(self, database: Database) -> None:
        version = await self._version_in(database)
        if 0 < version < self.migrations.latest:
            await upgrade_backups.take(self.home, version, self.back_up)
        async with database.write() as session:
            await self._apply(session)

    async def _apply(self, session: Session, until: int | None = None) -> None:
        before = await _sampled_columns(session)
        await self.migrations.apply(session, until)
        for alteration in await _sampled_columns(session) - before:
            await session.script(alteration)

    async def _version_in(self, database: Database) -> int:
        async with database.read() as session:
            return await self._version(session)

    async def _version(self, session: Session) -> int:
        (table,) = column(await session.rows("SELECT to_regclass('migrations')"))
        version = await version_of(session) if table else 0
        self.migrations.refuse_newer(version)
        return version

    async def _existing_version(self, session: Session) -> int:
        if not (version := await self._version(session)):
            raise InputError("The PostgreSQL database holds nothing yet. Check database.url.")
        return version

    async def _write_backup(self, session: PostgresSession, target: Path) -> None:
        version = await self._existing_version(session)
        with atomic_file(target) as draft:
            file = SqliteFile(draft, self.backup_key)
            await self._create_schema(file, version)
            with file.explained(), closing(file.connect()) as connection:
                connection.executescript("PRAGMA journal_mode = DELETE; BEGIN")
                await copying.out_of_postgres(session.connection, connection)
                connection.commit()

    async def _create_schema(self, file: SqliteFile, version: int) -> None:
        database = Sqlite(file)
        try:
            async with database.write() as session:
                await self.migrations.apply(session, version)
        finally:
            await database.close()

    async def _set_aside(self, session: PostgresSession) -> Path:
        """Back up Wellkept's tables and drop them. Any others are left alone."""
        await self._write_backup(session, aside := dated(self.home, "replaced"))
        with SqliteFile(aside, self.backup_key).reading() as connection:
            names = ", ".join(f'"{name}"' for name in table_names(connection))
        await session.script(f"DROP TABLE {names}")
        return aside

    async def _fill(self, session: PostgresSession, file: SqliteFile, version: int) -> int:
        await self._apply(session, version)
        with file.reading() as connection:
            connection.execute("BEGIN")
            return await copying.into_postgres(connection, session.connection)


async def _lock_database(connection: asyncpg.Connection) -> None:
    try:
        # The server takes a moment to notice that a process has just stopped.
        await connection.execute(f"SELECT pg_advisory_lock({IN_USE})", timeout=1)
    except TimeoutError:
        raise StorageError(
            "Wellkept is running on this PostgreSQL database. Stop every process first."
        ) from None


async def _sampled_columns(session: Session) -> set[str]:
    """Return the statements that turn off sampling for each column of user text."""
    sql = """
        SELECT format('ALTER TABLE %I ALTER %I SET STATISTICS 0', table_name, column_name)
        FROM information_schema.columns
        WHERE table_schema = current_schema() AND column_name::text IN :names
    """
    return set(column(await session.rows(sql, names=USER_TEXT_COLUMNS)))
