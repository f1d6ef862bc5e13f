"""Read-only access to the database of chatmemory's own server."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bot.errors import InputError

SIZE_LIMIT = 2**30
SELECTS = {
    "histories": "SELECT id, user_id, timestamp, content, role FROM histories ORDER BY id",
    "archives": "SELECT rowid, user_id, archive_date, archive, '' FROM archives",
    "entities": "SELECT rowid, user_id, timestamp, serialized_entities, '' FROM entities",
}


class OldRow(NamedTuple):
    """A row of any of the three tables. SQLite does not enforce types, so each value is text."""

    table: str
    number: str
    user: str | None
    time: str | None
    value: str | None
    role: str | None


def read_rows(path: Path) -> Iterator[OldRow]:
    """Yield every row. Raise `InputError` if this is not a chatmemory database."""
    if not path.is_file():
        raise InputError(f"There is no file or folder at {path}. Check the path.")
    if path.stat().st_size > SIZE_LIMIT:
        raise InputError(f"{path} is larger than 1 GB. Split it by user, and import each part.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as old:
            old.text_factory = bytes
            for table, select in SELECTS.items():
                for number, *values in old.execute(select):
                    yield OldRow(table, _text(number) or "", *map(_text, values))
    except (sqlite3.Error, UnicodeError) as error:
        raise InputError(
            f"{path} cannot be read as a chatmemory database, so nothing was imported. "
            "Use a complete copy of the chatmemoryc.db that its server wrote."
        ) from error


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if value is None else str(value)
