import asyncio
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from bot.config.database import DatabaseSettings
from bot.errors import InputError, StorageError
from bot.store.backup import back_up, copy_to_postgres, restore
from bot.store.opening import open_database, sqlite_storage
from bot.store.postgres import copying
from bot.store.postgres.server import connect
from bot.store.sqlite.file import SqliteFile
from tests.fakes.world import ADMIN, ANA, BEN, World, dm

KEY = "it's a “long” passphrase"
PLAIN, KEYED = DatabaseSettings(), DatabaseSettings(key=KEY)


async def live_a_little(world):
    world.model.learns("I keep bees", "hobby", "bees")
    await world.say(ANA, "I keep bees in 東京", dm(ANA))
    await world.command(ANA, "/remember the hive code is marigold", dm(ANA))
    await world.command(ADMIN, '/chips add name="Castle" keywords="Keep" content="A ruin."')
    await world.idle()


async def lived_in(home, **database):
    async with World(home, database=database) as world:
        await live_a_little(world)
    return home / "wellkept.db"


async def known_of_ana(home, **database):
    async with World(home, database=database) as world:
        return await world.command(ANA, "/memory show", dm(ANA))


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir() if path.is_file())


async def test_a_backup_made_under_traffic_restores_that_moment(database_section, tmp_path):
    settings = DatabaseSettings(**database_section)
    async with World(tmp_path, database=database_section) as world:
        await live_a_little(world)
        traffic = asyncio.gather(*(world.say(BEN, f"Message {n}", dm(BEN)) for n in range(10)))
        backup = await back_up(settings, tmp_path)
        await traffic
        await world.command(ANA, "/remember something later", dm(ANA))
        with pytest.raises(StorageError, match="Stop"):
            await restore(settings, tmp_path, backup)
    assert (backup.parent, stat.S_IMODE(backup.stat().st_mode)) == (tmp_path, 0o600)

    replaced = await restore(settings, tmp_path, backup)
    known = await known_of_ana(tmp_path, **database_section)
    assert ("bees" in known, "marigold" in known, "later" in known) == (True, True, False)

    await restore(settings, tmp_path, replaced)
    assert "later" in await known_of_ana(tmp_path, **database_section)


async def test_a_backup_of_either_engine_restores_into_sqlite(world, tmp_path):
    await live_a_little(world)
    backup = await back_up(world.core.settings.database, tmp_path, tmp_path / "copy.db")
    assert await restore(PLAIN, tmp_path / "new", backup) is None
    assert "bees" in await known_of_ana(tmp_path / "new")


async def test_restoring_clears_the_log_of_a_crash(tmp_path):
    home, crashed = tmp_path / "home", tmp_path / "crashed"
    await lived_in(home)
    backup = await back_up(PLAIN, home, tmp_path)
    async with World(home) as world:
        await world.command(ANA, "/remember something later", dm(ANA))
        shutil.copytree(home, crashed)
    assert (crashed / "wellkept.db-wal").stat().st_size

    replaced = await restore(PLAIN, crashed, backup)
    assert "later" not in await known_of_ana(crashed)
    await restore(PLAIN, crashed, replaced)
    assert "later" in await known_of_ana(crashed)


def from_the_future(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("INSERT INTO migrations VALUES (999)")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (lambda path: path.write_text("Not a database at all."), "not a database"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.unlink(), "no file"),
        (from_the_future, "newer Wellkept"),
    ],
)
async def test_a_bad_backup_is_refused_before_anything_changes(tmp_path, spoil, reason):
    live = await lived_in(tmp_path)
    spoil(backup := await back_up(PLAIN, tmp_path))
    before = live.read_bytes()
    with pytest.raises((StorageError, InputError), match=reason):
        await restore(PLAIN, tmp_path, backup)
    assert live.read_bytes() == before


async def test_a_backup_replaces_only_an_earlier_backup(tmp_path):
    live, essay = await lived_in(tmp_path), tmp_path / "essay.txt"
    essay.write_text("Years of work.")
    for target in (live, essay):
        with pytest.raises(InputError, match="another name"):
            await back_up(PLAIN, tmp_path, target)
    with pytest.raises(StorageError, match="cannot be written"):
        await back_up(PLAIN, tmp_path, tmp_path / "absent" / "copy.db")
    for _ in range(2):
        await back_up(PLAIN, tmp_path, tmp_path / "nightly.db")
    assert essay.read_text() == "Years of work."
    assert not list(tmp_path.glob("*.draft*"))


async def test_there_is_no_backup_of_nothing(tmp_path):
    with pytest.raises(InputError, match="no database"):
        await back_up(PLAIN, tmp_path)


async def test_a_key_encrypts_the_file_its_log_and_its_backups(database_section, tmp_path):
    section = database_section | {"key": KEY}
    async with World(tmp_path, database=section) as world:
        await live_a_little(world)
        backup = await back_up(DatabaseSettings(**section), tmp_path)
        assert b"marigold" not in bytes_in(tmp_path)
    with pytest.raises(StorageError, match=r"set database\.key"):
        await restore(PLAIN, tmp_path / "new", backup)
    await restore(KEYED, tmp_path / "new", backup)
    assert "marigold" in await known_of_ana(tmp_path / "new", key=KEY)


async def test_an_existing_file_is_encrypted_and_its_key_changed(tmp_path):
    live = await lived_in(tmp_path)
    with pytest.raises(StorageError, match="wellkept database encrypt"):
        await known_of_ana(tmp_path, key=KEY)

    await sqlite_storage(KEYED, tmp_path).encrypt()
    assert b"marigold" not in bytes_in(tmp_path)
    before = live.read_bytes()
    with pytest.raises(StorageError, match="key is wrong"):
        await known_of_ana(tmp_path, key="a guess")
    with pytest.raises(InputError, match="already encrypted"):
        await sqlite_storage(KEYED, tmp_path).encrypt()
    assert live.read_bytes() == before

    await sqlite_storage(DatabaseSettings(key="another"), tmp_path).encrypt(old_key=KEY)
    assert "marigold" in await known_of_ana(tmp_path, key="another")


async def test_a_plain_backup_is_encrypted_as_it_is_restored(tmp_path):
    await lived_in(tmp_path)
    await restore(KEYED, tmp_path / "new", await back_up(PLAIN, tmp_path))
    assert b"marigold" not in bytes_in(tmp_path / "new")
    assert "marigold" in await known_of_ana(tmp_path / "new", key=KEY)


async def test_sqlite_is_copied_into_postgresql_once(cluster, tmp_path):
    await lived_in(tmp_path)
    before = await known_of_ana(tmp_path)
    with cluster.database(migrated=False) as url:
        assert await copy_to_postgres(DatabaseSettings(url=url), tmp_path) > 10
        assert await known_of_ana(tmp_path, url=url) == before
        async with World(tmp_path, database={"url": url}) as world:
            assert "A ruin." in await world.seen_by_model(BEN, "Where is the Keep?")
        with pytest.raises(InputError, match="already in use"):
            await copy_to_postgres(DatabaseSettings(url=url), tmp_path)


async def test_ids_of_deleted_rows_stay_used_there_and_back(cluster, tmp_path):
    async def add_and_delete(settings):
        async with open_database(settings, tmp_path) as database, database.write() as session:
            (row,) = await session.rows("INSERT INTO people (name) VALUES ('Ana') RETURNING id")
            await session.rows("DELETE FROM people")
        return row[0]

    with cluster.database() as url:
        server = DatabaseSettings(url=url)
        assert await add_and_delete(PLAIN) == 1
        await copy_to_postgres(server, tmp_path)
        assert await add_and_delete(server) == 2
        await restore(PLAIN, tmp_path, await back_up(server, tmp_path))
        assert await add_and_delete(PLAIN) == 3


async def test_verifying_notices_one_changed_value(cluster, tmp_path):
    live = await lived_in(tmp_path)
    with cluster.database() as url, SqliteFile(live).reading() as file:
        await copy_to_postgres(DatabaseSettings(url=url), tmp_path)
        server = await connect(url)
        async with server.transaction():
            await server.execute("UPDATE messages SET sent_at = sent_at + 0.001 WHERE id = 1")
            with pytest.raises(StorageError, match="messages differs"):
                await copying.verify(file, server)
        await server.close()
