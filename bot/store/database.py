"""What the store asks of an engine.

SQL is plain and the same for both. Parameters are written `:name`, and `IN :name` takes a
collection of any length. Write transactions run one at a time on either engine, so ids are in
commit order, and a check made inside one still holds when it commits.

A `brief` session promises that each statement finds few rows, and by an index, as those of a turn
do. SQLite then runs them in place, since handing one to a thread takes longer than running it.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from typing import Any, Protocol

COLLECTIONS = (list, tuple, set, frozenset)
"""What `IN :name` takes."""


class Row(Protocol):
    def __getitem__(self, column: Any, /) -> Any: ...


class Session(Protocol):
    """A connection. A `datetime` parameter is bound as seconds since 1970."""

    async def rows(self, sql: str, /, **values: object) -> Sequence[Row]:
        """Run a statement, and return whatever rows it gives."""

    async def each(self, sql: str, values: Iterable[Mapping[str, object]]) -> None:
        """Run a statement once for each set of values."""

    async def script(self, sql: str) -> None:
        """Run the statements of a migration."""


class Database(Protocol):
    """An engine. Its faults surface as `StorageError`."""

    def read(self, *, brief: bool = False) -> AbstractAsyncContextManager[Session]:
        """Lend a connection that sees every commit so far. Do not nest these."""

    def write(self, *, brief: bool = False) -> AbstractAsyncContextManager[Session]:
        """Open a transaction. Keep it short, and never hold it across a network call."""

    def exclusive(self, name: str) -> AbstractAsyncContextManager[None]:
        """Hold a named lock against every process, until the block or this process ends."""

    async def scrub(self, *, thorough: bool = False) -> None:
        """Clear deleted text out of the files. `thorough` rewrites them, which takes longer."""

    async def close(self) -> None: ...


def from_timestamp(seconds: float) -> datetime:
    """Read a stored time."""
    return datetime.fromtimestamp(seconds, UTC)


def column(rows: Iterable[Row]) -> list[Any]:
    """Return the first value of each row."""
    return [row[0] for row in rows]
