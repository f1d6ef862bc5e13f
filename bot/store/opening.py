"""Opens the configured database. The PostgreSQL driver is imported only if needed."""

from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from bot.config.database import DatabaseSettings
from bot.errors import InputError, StorageError
from bot.store.database import Database
from bot.store.folder import DATABASE_NAME
from bot.store.migrating import Migrations
from bot.store.sqlite.file import SqliteFile
from bot.store.sqlite.storage import SqliteStorage
from bot.store.storage import Storage

if TYPE_CHECKING:
    from bot.store.postgres.storage import PostgresStorage

SHIPPED = Migrations()


def open_database(settings: DatabaseSettings, home: Path) -> AbstractAsyncContextManager[Database]:
    """Open and migrate the database, creating it if needed."""
    return storage_for(settings, home).open()


def storage_for(
    settings: DatabaseSettings, home: Path, migrations: Migrations = SHIPPED
) -> Storage:
    return (postgres_storage if settings.url else sqlite_storage)(settings, home, migrations)


def sqlite_storage(
    settings: DatabaseSettings, home: Path, migrations: Migrations = SHIPPED
) -> SqliteStorage:
    return SqliteStorage(SqliteFile(home / DATABASE_NAME, key_in(settings)), migrations)


def postgres_storage(
    settings: DatabaseSettings, home: Path, migrations: Migrations = SHIPPED
) -> "PostgresStorage":
    if not settings.url:
        raise InputError("Set database.url first, for instance as WELLKEPT_DATABASE__URL.")
    if not find_spec("asyncpg"):
        raise StorageError('database.url needs the postgres extra. Run: pip install ".[postgres]"')
    from bot.store.postgres.storage import PostgresStorage

    url = settings.url.get_secret_value()
    return PostgresStorage(url, settings.connections, home, key_in(settings), migrations)


def key_in(settings: DatabaseSettings) -> str | None:
    return settings.key.get_secret_value() if settings.key else None
