"""The interface that each database engine implements.

Both engines take the same plain SQL. Parameters are written `:name`, and `IN :name` takes a
collection of any length. A write transaction runs alone on either engine, so a check made inside it
still holds when it commits.

The exception is a write that names a `space_id`. On PostgreSQL it runs beside other spaces' writes.
It may only add to its own space, and never deletes or rewrites a message or a memory. So ids are in
commit order within a space, and in the log of removals. To rely on that order across spaces, read
the last id inside a write that runs alone, or call `wait_for_writes` after reading it.

Use a `brief` session only for indexed statements that touch few rows, as in a chat turn. SQLite
runs them on the event loop, because handing one to a thread takes longer than running it.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from typing import Any, Protocol

COLLECTIONS = (list, tuple, set, frozenset)
"""What `IN :name` takes."""


class Row(Protocol):
    """A result row, indexed by column name or position."""

    def __getitem__(self, column: Any, /) -> Any: ...


class Session(Protocol):
    """A connection. A `datetime` parameter is bound as seconds since 1970."""

    async def rows(self, sql: str, /, **values: object) -> Sequence[Row]:
        """Run a statement and return its rows."""

    async def each(self, sql: str, values: Iterable[Mapping[str, object]]) -> None:
        """Run a statement once for each set of values."""

    async def script(self, sql: str) -> None:
        """Run the statements of a migration."""


class Database(Protocol):
    """A database engine. Its failures are raised as `StorageError`."""

    def read(self, *, brief: bool = False) -> AbstractAsyncContextManager[Session]:
        """Open a session that sees every commit so far. Do not nest these."""

    def write(
        self, *, brief: bool = False, space_id: int | None = None
    ) -> AbstractAsyncContextManager[Session]:
        """Open a transaction. Keep it short, and never hold it across a network call."""

    async def wait_for_writes(self) -> None:
        """Return once no row can still appear with an id below one that has been read."""

    def exclusive(self, name: str) -> AbstractAsyncContextManager[None]:
        """Hold a named lock against every process, until the block or this process ends."""

    async def scrub(self, *, thorough: bool = False) -> None:
        """Erase deleted text from the files. `thorough` rewrites them, which takes longer."""

    async def close(self) -> None: ...


def from_timestamp(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def column(rows: Iterable[Row]) -> list[Any]:
    """Return the first value of each row."""
    return [row[0] for row in rows]
