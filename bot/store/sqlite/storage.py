"""Opens, backs up, restores and encrypts the SQLite file."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass, replace
from pathlib import Path

from bot.errors import InputError, StorageError
from bot.store import upgrade_backups
from bot.store.database import Database
from bot.store.folder import (
    CHANGE_HOME,
    atomic_file,
    dated,
    make_home,
    make_private,
    with_companions,
    writing_in,
)
from bot.store.migrating import Migrations
from bot.store.sqlite.engine import Sqlite
from bot.store.sqlite.file import DamagedError, SqliteFile
from bot.store.sqlite.locks import lock_folder


@dataclass(frozen=True, slots=True)
class SqliteStorage:
    """The `Storage` for SQLite."""

    file: SqliteFile
    migrations: Migrations

    @property
    def _home(self) -> Path:
        return self.file.path.parent

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Database]:
        make_home(self._home)
        with ExitStack() as folder_lock:
            database = Sqlite(self.file)
            try:
                with writing_in(self._home, CHANGE_HOME):
                    # In this order, a process that waits to open does not count as running.
                    async with database.exclusive("opening"):
                        require_alone = folder_lock.enter_context(lock_folder(self._home))
                        await self._prepare(database, require_alone)
                yield database
            finally:
                await database.close()

    async def check(self) -> None:
        self.migrations.refuse_newer(await asyncio.to_thread(self.existing_version, fully=True))

    async def back_up(self, target: Path) -> None:
        await asyncio.to_thread(self.existing_version)
        with atomic_file(target) as draft:
            await asyncio.to_thread(_copy, self.file, replace(self.file, path=draft))

    async def restore(self, backup: SqliteFile, version: int) -> Path | None:
        make_home(self._home)
        with lock_folder(self._home, alone=True), atomic_file(self.file.path) as draft:
            await asyncio.to_thread(_copy, backup, replace(self.file, path=draft))
            return self._set_aside()

    async def encrypt(self, old_key: str | None = None) -> None:
        """Re-encrypt the file with its key. Pass `old_key` if it is already encrypted."""
        source = replace(self.file, key=old_key)
        if not self.file.key:
            raise InputError("Set database.key first, for instance as WELLKEPT_DATABASE__KEY.")
        if not old_key and source.size and not source.is_plain():
            self.file.examine()
            raise InputError("The database is already encrypted with this key.")
        replace(self, file=source).existing_version()
        with lock_folder(self._home, alone=True), atomic_file(self.file.path) as draft:
            await asyncio.to_thread(_checkpoint, source)
            await asyncio.to_thread(_copy, source, replace(self.file, path=draft))

    def existing_version(self, *, fully: bool = False) -> int:
        """Check the file and return its schema version. Raise if it is empty."""
        if not (version := self.file.examine(fully=fully)):
            raise InputError(f"There is no database at {self.file.path}. Check WELLKEPT_HOME.")
        return version

    async def _prepare(self, database: Sqlite, require_alone: Callable[[], None]) -> None:
        version = await asyncio.to_thread(self.file.examine)
        self.migrations.refuse_newer(version)
        make_private(self.file.path)
        if version < self.migrations.latest:
            if version:
                require_alone()
                await upgrade_backups.take(self._home, version, self.back_up)
            async with database.write() as session:
                await self.migrations.apply(session)
        # A crash may have come between forgetting something and clearing it from the log.
        await database.scrub()

    def _set_aside(self) -> Path | None:
        """Move the file away with its log, which would otherwise be replayed into the new one."""
        aside = dated(self._home, "replaced")
        with writing_in(self._home):
            for file, moved in zip(*map(with_companions, (self.file.path, aside)), strict=True):
                if file.exists():
                    file.replace(moved)
        return aside if aside.exists() else None


def _checkpoint(file: SqliteFile) -> None:
    """Merge the log into the main file and remove it."""
    with file.explained(), closing(file.connect()) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")


def _copy(source: SqliteFile, target: SqliteFile) -> None:
    """Copy a snapshot of the live rows into an empty file, with that file's key, and check it."""
    try:
        if source.key == target.key:
            with source.reading() as connection:
                connection.execute("VACUUM INTO ?", [str(target.path)])
        else:
            _export(source, target)
    except DamagedError:
        raise
    except StorageError as error:
        raise StorageError(
            f"No copy could be written in {target.path.parent} ({error.__cause__}). "
            "Check its free space. The database was not changed."
        ) from error
    try:
        target.examine(fully=True)
    except DamagedError:
        source.examine(fully=True)  # The damage has most likely been copied.
        raise


def _export(source: SqliteFile, target: SqliteFile) -> None:
    with target.explained(), closing(target.connect()) as connection:
        connection.execute("ATTACH ? AS source KEY ?", [source.uri("mode=ro"), source.key or ""])
        connection.execute("SELECT sqlcipher_export('main', 'source')")
