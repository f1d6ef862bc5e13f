"""Connects to a plain or encrypted SQLite file, checks it, and reports its errors.

Checks are read-only, so a rejected file is never changed.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from bot.errors import StorageError

BUSY_SECONDS = 60
CHECKED_AT_EVERY_START = 32 * 2**20
"""Up to this many bytes, checking every page adds less than 0.2 seconds to startup."""


class DamagedError(StorageError):
    """The database file is corrupt."""


@dataclass(frozen=True, slots=True)
class SqliteFile:
    """A database file's path, and its key if it is encrypted."""

    path: Path
    key: str | None = field(default=None, repr=False)

    @property
    def driver(self) -> Any:
        """The DB-API module that can open it."""
        if not self.key:
            return sqlite3
        try:
            from sqlcipher3 import dbapi2
        except ImportError:
            raise StorageError(
                'database.key needs the encryption extra. Run: pip install ".[encryption]"'
            ) from None
        return dbapi2

    @property
    def size(self) -> int:
        return _size(self.path)

    def beside(self, suffix: str) -> Path:
        """Return the path of a side file, such as `-wal`."""
        return self.path.with_name(self.path.name + suffix)

    def uri(self, options: str) -> str:
        return f"{self.path.absolute().as_uri()}?{options}"

    def is_plain(self) -> bool:
        # Closing a descriptor drops this process's locks on the file, so SQLite reads it for us.
        try:
            with closing(sqlite3.connect(self.uri("mode=ro&immutable=1"), uri=True)) as connection:
                connection.execute("PRAGMA schema_version")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
        return True

    def connect(self, mode: Literal["ro", "rw"] = "rw") -> sqlite3.Connection:
        connection: sqlite3.Connection = self.driver.connect(
            self.uri(f"mode={mode}"),
            uri=True,
            isolation_level=None,
            timeout=BUSY_SECONDS,
            cached_statements=512,
            check_same_thread=False,
        )
        connection.row_factory = self.driver.Row
        if self.key:
            connection.execute("PRAGMA cipher_log_level = NONE")
            connection.execute(f"PRAGMA key = {quoted(self.key)}")
        return connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        # Only a writer can roll back the journal of a crash during the very first write.
        mode: Literal["ro", "rw"] = "rw" if self.beside("-journal").exists() else "ro"
        with self.explained(), closing(self.connect(mode)) as connection:
            yield connection

    def examine(self, *, fully: bool = False) -> int:
        """Return the schema version (0 if new). Raise if the file is corrupt or not Wellkept's."""
        if not self.size:
            if _size(self.beside("-wal")):
                raise self._damaged("it is empty or missing, but its log is not")
            return 0
        with self.reading() as connection:
            if not (tables := table_names(connection)):
                return 0
            if "migrations" not in tables:
                raise StorageError(f"{self.path} is a database, but not one of Wellkept's.")
            if fully or self.size <= CHECKED_AT_EVERY_START:
                check = "integrity_check" if fully else "quick_check"
                if connection.execute(f"PRAGMA {check}(1)").fetchone()[0] != "ok":
                    raise self._damaged("it fails SQLite's integrity check")
            else:
                _check_table_ends(connection, tables)
            return int(connection.execute("SELECT MAX(version) FROM migrations").fetchone()[0] or 0)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn driver errors into readable ones. Errors from a faulty query pass through."""
        driver = self.driver
        try:
            yield
        except (driver.IntegrityError, driver.ProgrammingError):
            raise
        except driver.DatabaseError as error:
            raise self._storage_error(str(error)) from error

    def _storage_error(self, reason: str) -> StorageError:
        if "not a database" in reason:
            return self._unreadable()
        if "malformed" in reason or "decode" in reason:
            return self._damaged("part of it cannot be read")
        if "locked" in reason:
            return StorageError("Another program keeps the database locked. Try again shortly.")
        if "full" in reason or "I/O" in reason:
            return StorageError(
                "The database cannot be written: its disk is full or failing. "
                "Nothing stored is lost, and it will work again once the host frees some space."
            )
        return StorageError(
            f"The database {self.path} cannot be used ({reason}). Check its disk and permissions."
        )

    def _unreadable(self) -> StorageError:
        if not self.key:
            return StorageError(
                f"{self.path} is damaged, encrypted or not a database, and was left untouched. "
                "If it is encrypted, set database.key. If not, restore a backup."
            )
        if self.is_plain():
            return StorageError(
                f"database.key is set, but {self.path} is not encrypted. "
                "Run: wellkept database encrypt"
            )
        return StorageError(
            f"database.key does not open {self.path}: the key is wrong, or the file is damaged. "
            "It was left untouched."
        )

    def _damaged(self, how: str) -> DamagedError:
        return DamagedError(
            f"The database {self.path} is damaged ({how}), and was left untouched. "
            "Restore a good backup with: wellkept restore FILE"
        )


def quoted(text: str) -> str:
    """Quote a string for a statement that takes no parameters."""
    return "'" + text.replace("'", "''") + "'"


def table_names(connection: sqlite3.Connection) -> list[str]:
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in connection.execute(sql)]


def _check_table_ends(connection: sqlite3.Connection, tables: list[str]) -> None:
    """A crash or a bad copy most often corrupts the pages that were written last."""
    for table in tables:
        for order in ("ASC", "DESC"):
            connection.execute(f'SELECT * FROM "{table}" ORDER BY rowid {order} LIMIT 1').fetchall()


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
