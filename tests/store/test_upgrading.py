"""The backup before a migration: one copy, as well protected as the database, and not for ever."""

import asyncio
from datetime import timedelta

import pytest

from bot.config.database import DatabaseSettings
from bot.errors import StorageError
from bot.store import upgrade_backups
from bot.store.opening import open_database, storage_for
from bot.store.sqlite.file import SqliteFile
from tests.fakes.process import until
from tests.store.test_opening import PLAIN, next_release, opened


async def test_the_backup_of_an_encrypted_database_is_encrypted(database_section, tmp_path):
    settings = DatabaseSettings(**database_section, key="a long passphrase")
    async with open_database(settings, tmp_path) as database, database.write() as session:
        await session.rows("INSERT INTO people (name) VALUES ('Anastasia')")

    await opened(settings, tmp_path, next_release(tmp_path, "SELECT 1;"))

    (backup,) = upgrade_backups.listed(tmp_path)
    assert b"Anastasia" not in backup.read_bytes()
    with SqliteFile(backup, "a long passphrase").reading() as connection:
        assert connection.execute("SELECT name FROM people").fetchone()[0] == "Anastasia"


async def test_restoring_the_backup_undoes_an_upgrade(database_section, tmp_path):
    settings = DatabaseSettings(**database_section)
    version = await opened(settings, tmp_path)
    later = next_release(tmp_path, "ALTER TABLE people ADD COLUMN nickname TEXT;")
    await opened(settings, tmp_path, later)

    (backup,) = upgrade_backups.listed(tmp_path)
    await storage_for(settings, tmp_path, later).restore(SqliteFile(backup), version)

    assert await opened(settings, tmp_path) == version


async def test_interrupted_upgrades_leave_one_backup_and_the_hosts_own(database_section, tmp_path):
    settings = DatabaseSettings(**database_section)
    version = await opened(settings, tmp_path)
    earlier = f"wellkept-schema-{version}-2026-01-01-120000.db"
    own = {"wellkept-backup-2026-01-01-120000.db", f"wellkept-schema-{version}-keep.db"}
    for name in (earlier, f"{earlier}.x1.draft", f"{earlier}.x1.draft-journal", *own):
        (tmp_path / name).touch()

    await opened(settings, tmp_path, next_release(tmp_path, "SELECT 1;"))

    (backup,) = {path.name for path in tmp_path.glob("wellkept-*")} - own
    assert SqliteFile(tmp_path / backup).examine() == version
    assert all((tmp_path / name).exists() for name in own)


async def test_an_upgrade_waits_for_the_older_version_to_stop(tmp_path):
    later = next_release(tmp_path, "SELECT 1;")
    async with open_database(PLAIN, tmp_path):
        with pytest.raises(StorageError, match="An older Wellkept is running"):
            await opened(PLAIN, tmp_path, later)
        assert await opened(PLAIN, tmp_path) == later.latest - 1

    assert await opened(PLAIN, tmp_path, later) == later.latest


@pytest.mark.only_on("sqlite")
async def test_the_running_bot_deletes_the_backup_after_a_week(world, tmp_path):
    def backup(label, days_ago):
        taken_at = world.clock() - timedelta(days=days_ago)
        (path := tmp_path / f"wellkept-{label}-{taken_at:%Y-%m-%d-%H%M%S}.db").touch()
        return path

    old, recent, own = backup("schema-1", 8), backup("schema-2", 6), backup("backup", 99)
    upgrade_backups.expire(tmp_path, None, world.clock())
    assert old.exists()

    worker = asyncio.create_task(world.bot.worker.run())
    await until(lambda: not old.exists())
    worker.cancel()
    await asyncio.wait([worker])

    assert recent.exists()
    assert own.exists()
