"""The product's schema and SQL on one SQLite connection in memory, which makes a history cheap."""

import asyncio
import sqlite3
from collections import defaultdict
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config.database import DatabaseSettings
from bot.store.folder import DATABASE_NAME
from bot.store.opening import open_database
from bot.store.sqlite.session import BriefSession


class MemoryDatabase:
    """A `Database` with no files or threads."""

    def __init__(self, connection):
        self._connection = connection
        self._session = BriefSession(None, connection)
        self._writing = asyncio.Lock()
        self._locks = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def read(self, *, brief=False):
        yield self._session

    @asynccontextmanager
    async def write(self, *, brief=False, space_id=None):
        async with self._writing:
            self._connection.execute("SAVEPOINT writing")
            try:
                yield self._session
            except BaseException:
                self._connection.execute("ROLLBACK TO writing")
                raise
            finally:
                self._connection.execute("RELEASE writing")

    async def wait_for_writes(self):
        pass

    def exclusive(self, name):
        return self._locks[name]

    async def scrub(self, *, thorough=False):
        pass

    @contextmanager
    def rolled_back(self):
        self._connection.execute("BEGIN")
        try:
            yield
        finally:
            self._connection.execute("ROLLBACK")


@asynccontextmanager
async def memory_database():
    with closing(sqlite3.connect(":memory:", isolation_level=None, cached_statements=999)) as copy:
        with TemporaryDirectory() as home:
            async with open_database(DatabaseSettings(), Path(home)):
                with closing(sqlite3.connect(Path(home, DATABASE_NAME))) as migrated:
                    migrated.backup(copy)
        copy.row_factory = sqlite3.Row
        copy.execute("PRAGMA foreign_keys = ON")
        yield MemoryDatabase(copy)
