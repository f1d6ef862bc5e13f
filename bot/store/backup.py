"""Backup, restore and the move to PostgreSQL. None of them destroys data."""

import asyncio
from dataclasses import replace
from pathlib import Path

from bot.config.database import DatabaseSettings
from bot.errors import InputError, StorageError
from bot.store.folder import DATABASE_NAME, dated, make_home
from bot.store.opening import SHIPPED, key_in, postgres_storage, sqlite_storage, storage_for
from bot.store.sqlite.file import SqliteFile
from bot.store.sqlite.locks import lock_folder


async def back_up(settings: DatabaseSettings, home: Path, target: Path | None = None) -> Path:
    """Back up to a file, or to a dated file in a folder (by default the data folder)."""
    if target is None:
        make_home(target := home)
    target = dated(target, "backup") if target.is_dir() else target.resolve()
    if target == (home / DATABASE_NAME).resolve() or not _replaceable(target, settings):
        raise InputError(f"{target} is in use, or is not an earlier backup. Choose another name.")
    await storage_for(settings, home).back_up(target)
    return target


async def restore(settings: DatabaseSettings, home: Path, source: Path) -> Path | None:
    """Check a backup and restore it. Return the path of the replaced database."""
    if not source.is_file():
        raise InputError(f"There is no file at {source}. Name a backup to restore.")
    backup = _file_at(source, settings)
    try:
        version = await asyncio.to_thread(backup.examine, fully=True)
    except StorageError as error:
        raise StorageError(f"Nothing was restored. {error}") from error
    if not version:
        raise InputError(f"{source} is empty, so nothing was restored. Name another backup.")
    SHIPPED.refuse_newer(version, str(source))
    return await storage_for(settings, home).restore(backup, version)


async def copy_to_postgres(settings: DatabaseSettings, home: Path) -> int:
    """Copy the SQLite file to `database.url`. Return the number of verified rows."""
    server, local = postgres_storage(settings, home), sqlite_storage(settings, home)
    local = replace(local, file=_file_at(local.file.path, settings))
    version = await asyncio.to_thread(local.existing_version, fully=True)
    SHIPPED.refuse_newer(version)
    with lock_folder(home, alone=True):
        return await server.adopt(local.file, version)


def _file_at(path: Path, settings: DatabaseSettings) -> SqliteFile:
    """Use the key only if the file is encrypted. One that predates the key is not."""
    plain = SqliteFile(path)
    return plain if not plain.size or plain.is_plain() else SqliteFile(path, key_in(settings))


def _replaceable(target: Path, settings: DatabaseSettings) -> bool:
    if SqliteFile(target).beside("-wal").exists():
        return False
    try:
        _file_at(target, settings).examine()
    except StorageError:
        return False
    return target.is_file() or not target.exists()
