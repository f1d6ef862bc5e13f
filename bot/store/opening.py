"""Opens the database that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bot.config.database import DatabaseSettings
from bot.errors import StorageError
from bot.store.database import Database
from bot.store.migrating import migrate
from bot.store.sqlite import Sqlite


@asynccontextmanager
async def open_database(settings: DatabaseSettings, home: Path) -> AsyncIterator[Database]:
    """Open and migrate the database, creating it if need be."""
    database = Sqlite(_private_file(home))
    try:
        await migrate(database)
        yield database
    finally:
        await database.close()


def _private_file(home: Path) -> Path:
    path = home / "wellkept.db"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StorageError(
            f"The data folder {home} cannot be written ({error.strerror}). "
            "Set WELLKEPT_HOME to a folder that can."
        ) from error
    return path
