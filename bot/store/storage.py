"""What a host can do with a database as a whole, on either engine."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

from bot.store.database import Database
from bot.store.sqlite.file import SqliteFile


class Storage(Protocol):
    """A backup is a SQLite file whatever the engine, so it can be restored into either."""

    def open(self) -> AbstractAsyncContextManager[Database]:
        """Open the database: create it if need be, or back it up and migrate it."""

    async def check(self) -> None:
        """Examine the database as fully as the engine allows, and raise if anything is wrong."""

    async def back_up(self, target: Path) -> None:
        """Write a consistent, checked copy, while any number of processes go on working."""

    async def restore(self, backup: SqliteFile, version: int) -> Path | None:
        """Replace everything with a sound backup. Return where what it replaced has been put."""
