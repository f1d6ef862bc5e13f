"""Operations on a whole database, for either engine."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

from bot.store.database import Database
from bot.store.sqlite.file import SqliteFile


class Storage(Protocol):
    """A whole database. Every backup is a SQLite file, which either engine can restore."""

    def open(self) -> AbstractAsyncContextManager[Database]:
        """Open the database. Create it if missing, or back it up and migrate it if outdated."""

    async def check(self) -> None:
        """Check the database as fully as the engine allows, and raise if anything is wrong."""

    async def back_up(self, target: Path) -> None:
        """Write a consistent, verified copy while other processes keep running."""

    async def restore(self, backup: SqliteFile, version: int) -> Path | None:
        """Replace everything with a verified backup. Return the path of the replaced data."""
