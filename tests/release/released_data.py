"""The database that the release wrote, in format 1. Test every migration on it.

    async with World(copy_to(tmp_path)) as world:
        assert await lost_rows(world) == {}

Its last row was written just before the time at which a `World`'s clock starts.
scripts/record_format_1.py shows who said what.
"""

import gzip
import json
import sqlite3
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bot.events import Place, Platform, SpaceKey, Speaker, Visibility
from tests.fakes.world import channel

FOLDER = Path(__file__).with_name("format_1")
DATABASE_KEY = "a passphrase for tests"
CHATMEMORY_KEY = "open sesame"

STAFF = channel("staff", Visibility.PRIVATE)
STORY = channel("crypt")
SLACK_ANA = Speaker("U1", "Ana", zone="Europe/Brussels")
SLACK_DM = Place(SpaceKey(Platform.SLACK, "T1"), "D1", Visibility.DM)


class Table(NamedTuple):
    columns: list[str]
    rows: list[tuple]


def copy_to(home, source="wellkept.db"):
    """Put wellkept.db, encrypted.db or backup.db in a folder as its database. Return the folder."""
    home.mkdir(parents=True, exist_ok=True)
    (home / "wellkept.db").write_bytes(gzip.decompress((FOLDER / f"{source}.gz").read_bytes()))
    return home


def token(name):
    """Return the "writer", "reader" or "revoked" token of the API space "shop"."""
    return json.loads((FOLDER / "tokens.json").read_bytes())[name]


def query(sql):
    """Return the columns and rows that a query finds in the released file, with SQLite alone."""
    with (
        TemporaryDirectory() as folder,
        closing(sqlite3.connect(copy_to(Path(folder)) / "wellkept.db")) as connection,
    ):
        cursor = connection.execute(sql)
        return Table([column[0] for column in cursor.description], cursor.fetchall())


@cache
def tables():
    """Return each released table, by name."""
    names = query("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    return {name: query(f"SELECT * FROM {name}") for (name,) in names.rows}


async def lost_rows(world):
    """Return the released rows that are missing or changed, by table. Additions do not count."""
    lost = {}
    for name, table in tables().items():
        columns = ", ".join(f'{name}."{column}"' for column in table.columns)
        now = await world.rows(f"SELECT {columns} FROM {name}")
        if rows := Counter(table.rows) - Counter(now):
            lost[name] = list(rows)
    return lost


async def wellkept(host, *arguments):
    """Run a command that must succeed, and return its output."""
    process = await host.run(*arguments)
    assert process.status == 0, str(process)
    return process.out
