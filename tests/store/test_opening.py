import asyncio
import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from pydantic import ValidationError

from bot.config.database import DatabaseSettings
from bot.errors import InputError, StorageError
from bot.store.migrating import FOLDER, Migrations, version_of
from bot.store.opening import open_database, storage_for
from bot.store.sqlite.file import CHECKED_AT_EVERY_START, SqliteFile

PLAIN = DatabaseSettings()


async def opened(settings, home, migrations=None):
    storage = storage_for(settings, home, migrations or Migrations())
    async with storage.open() as database, database.read() as session:
        return await version_of(session)


async def with_people(home, count=2000, name="x" * 100):
    async with open_database(PLAIN, home) as database, database.write() as session:
        await session.each("INSERT INTO people (name) VALUES (:name)", [{"name": name}] * count)
    return home / "wellkept.db"


def next_release(folder, sql):
    shutil.copytree(FOLDER, folder / "next")
    step = folder / "next" / f"{Migrations().latest + 1:04}"
    step.mkdir()
    (step / "change.sql").write_text(sql)
    return Migrations(folder / "next")


def overwrite(path, at, length=4096):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\xa5" * length)


async def test_a_backup_is_taken_before_a_migration(database_section, tmp_path):
    settings = DatabaseSettings(**database_section)
    async with open_database(settings, tmp_path) as database, database.write() as session:
        await session.rows("INSERT INTO people (name) VALUES ('Ana')")
    assert not list(tmp_path.glob("wellkept-*"))

    later = next_release(tmp_path, "UPDATE people SET name = 'changed';")
    assert await opened(settings, tmp_path, later) == later.latest

    (backup,) = tmp_path.glob("wellkept-*")
    assert SqliteFile(backup).examine(fully=True) == later.latest - 1
    with SqliteFile(backup).reading() as connection:
        assert connection.execute("SELECT name FROM people").fetchone()[0] == "Ana"


async def test_a_migration_that_fails_changes_nothing(database_section, tmp_path):
    settings = DatabaseSettings(**database_section)
    version = await opened(settings, tmp_path)
    broken = next_release(tmp_path, "DROP TABLE probes;\nDROP TABLE no_such_table;")
    with pytest.raises(Exception, match="no_such_table"):
        await opened(settings, tmp_path, broken)
    async with open_database(settings, tmp_path) as database, database.read() as session:
        assert (await version_of(session), await session.rows("SELECT 1 FROM probes")) == (
            version,
            [],
        )


async def test_a_newer_database_is_refused_and_left_untouched(database_section, tmp_path):
    settings, later = DatabaseSettings(**database_section), next_release(tmp_path, "SELECT 1;")
    await opened(settings, tmp_path, later)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.db")}
    with pytest.raises(StorageError, match="newer Wellkept"):
        await opened(settings, tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.db")} == before
    assert await opened(settings, tmp_path, later) == later.latest


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: overwrite(path, 0, 100),
        lambda path: overwrite(path, path.stat().st_size - 5 * 4096),
        lambda path: os.truncate(path, path.stat().st_size // 2),
        lambda path: path.write_text("These are my notes, and no database."),
    ],
    ids=["header", "page", "cut short", "text"],
)
async def test_a_damaged_database_is_refused_and_left_untouched(tmp_path, harm):
    harm(path := await with_people(tmp_path))
    before = path.read_bytes()
    with pytest.raises(StorageError, match=r"damaged.*untouched.*[Rr]estore"):
        await opened(PLAIN, tmp_path)
    assert path.read_bytes() == before


async def test_damage_deep_in_a_large_file_is_found_by_the_check_and_stops_writing(tmp_path):
    path = await with_people(tmp_path, CHECKED_AT_EVERY_START // 3000, "x" * 3000)
    overwrite(path, 4096 * 4000)
    with pytest.raises(StorageError, match="damaged"):
        await storage_for(PLAIN, tmp_path).check()
    async with open_database(PLAIN, tmp_path) as database:
        with pytest.raises(StorageError, match="damaged"):
            async with database.read() as session:
                await session.rows("SELECT MAX(name) FROM people")
        with pytest.raises(StorageError, match="damaged"):
            async with database.write():
                pass


async def test_a_log_without_its_database_is_not_thrown_away(tmp_path):
    (log := tmp_path / "wellkept.db-wal").write_bytes(b"the last hour")
    with pytest.raises(StorageError, match="missing, but its log is not"):
        await opened(PLAIN, tmp_path)
    assert log.read_bytes() == b"the last hour"


async def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "wellkept.db")) as connection:
        connection.execute("CREATE TABLE recipes (name TEXT)")
    with pytest.raises(StorageError, match="not one of Wellkept's"):
        await opened(PLAIN, tmp_path)


async def test_data_files_are_for_their_owner_alone(tmp_path):
    home = tmp_path / "a folder #1?" / "data"
    (await with_people(home, 1)).chmod(0o644)
    async with open_database(PLAIN, home):
        assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()} == {0o600}
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


async def test_a_data_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="WELLKEPT_HOME"):
        await opened(PLAIN, tmp_path / "file" / "data")


async def test_processes_may_start_together_on_an_empty_server(cluster, tmp_path):
    with cluster.database(migrated=False) as url:
        starts = (opened(DatabaseSettings(url=url), tmp_path) for _ in range(3))
        assert await asyncio.gather(*starts) == [Migrations().latest] * 3


@pytest.mark.parametrize(
    ("spoil", "cure"),
    [
        (lambda url: url.replace("/postgres?", "/absent?"), "no database of that name"),
        (lambda url: url.replace("wellkept@", "nobody:hunter2@"), "user or password"),
        (lambda url: url + "&password=hunter2&port=many", "cannot be read"),
    ],
)
async def test_a_wrong_url_is_explained_without_being_quoted(cluster, tmp_path, spoil, cure):
    with pytest.raises(StorageError, match=cure) as refusal:
        await opened(DatabaseSettings(url=spoil(cluster.url("postgres"))), tmp_path)
    assert "hunter2" not in str(refusal.value)


def test_only_postgresql_urls_are_taken():
    assert DatabaseSettings(url=" ", key="") == PLAIN
    with pytest.raises(ValidationError, match="postgresql://") as refusal:
        DatabaseSettings(url="mysql://root:hunter2@localhost/bot")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.only_on("postgres")
async def test_what_postgresql_cannot_hold_is_bad_input_and_no_outage(database):
    with pytest.raises(InputError, match="cannot be stored"):
        async with database.write() as session:
            await session.rows("INSERT INTO people (name) VALUES (:name)", name="a\0b")
