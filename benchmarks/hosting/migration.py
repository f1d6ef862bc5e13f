"""Times the upgrade of a first-release database, beside a plain backup, and kills it part-way.

There are a hundred messages for each person, so the default size is a million messages.
"""

import asyncio
import time

from benchmarks.hosting.history import write_history
from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage
from bot.config.database import DatabaseSettings
from bot.store import upgrade_backups
from bot.store.backup import back_up, restore
from bot.store.migrating import Migrations
from bot.store.sqlite.engine import Sqlite
from bot.store.sqlite.file import SqliteFile
from tests.fakes.process import until

CONTENTS = (
    "SELECT COUNT(*) FROM messages",
    "SELECT SUM(LENGTH(text)) FROM messages",
    "SELECT COUNT(*) FROM memories",
    "SELECT COUNT(*) FROM sources",
)


async def trial(url: str | None, people: int, kills: int) -> dict:
    async with Stage(url, 1) as stage:
        settings, home = DatabaseSettings(url=url), stage.host.home
        released = await _released_database(stage, people)
        with released.reading() as connection:
            before = [connection.execute(sql).fetchone()[0] for sql in CONTENTS]

        async def go_back() -> None:
            if replaced := await restore(settings, home, released.path):
                replaced.unlink()
            for backup in upgrade_backups.listed(home):
                backup.unlink()

        await go_back()
        started = time.monotonic()
        (await back_up(settings, home)).unlink()
        backed_up = time.monotonic()
        async with stage.database():
            backup_seconds, upgrade_seconds = backed_up - started, time.monotonic() - backed_up

        await go_back()
        migration_seconds = max(upgrade_seconds - backup_seconds, 0)
        interrupted = []
        for number in range(kills):
            share = (number // 2 + 0.5) / kills
            seconds = share * (migration_seconds if number % 2 else backup_seconds)
            interrupted.append(await _kill(stage, seconds, after_backup=bool(number % 2)))
            if not interrupted[-1]:
                await go_back()
        after = [(await stage.values(sql))[0] for sql in CONTENTS]
        return {
            "messages": before[0],
            "SQLite file, MB": released.size // 2**20,
            "a backup alone, s": backup_seconds,
            "the upgrade, with its backup, s": upgrade_seconds,
            "ratio": upgrade_seconds / backup_seconds,
            "kills": kills,
            "of those, before the migration committed": sum(interrupted),
            "the next start kept every row": after == before,
            "copies left in the data folder": len([*home.glob("wellkept-schema-*")]),
            "wellkept database check": (await stage.host.run("database", "check")).out.strip(),
        }


async def _released_database(stage: Stage, people: int) -> SqliteFile:
    file = SqliteFile(stage.host.folder / "released.db")
    file.path.touch()
    database = Sqlite(file)
    async with database.write() as session:
        await Migrations().apply(session, until=1)
    await database.close()
    write_history(file.path, people, min(people, 1000))
    with file.connect() as connection:
        # The migration looks up since when each of these has been stored.
        connection.execute("UPDATE channels SET mode = 'listen' WHERE visibility = 'public'")
    connection.close()
    return file


async def _kill(stage: Stage, seconds: float, *, after_backup: bool) -> bool:
    """Kill a start that far into its backup or its migration. Return whether it was in time."""
    home = stage.host.home
    pattern = "wellkept-schema-*.db" if after_backup else "wellkept-schema-*"
    earlier = set(home.glob(pattern))
    bot = stage.launch("token", "list")
    await until(lambda: set(home.glob(pattern)) - earlier or not bot.running)
    await asyncio.sleep(seconds)
    await bot.kill()
    copy = await back_up(DatabaseSettings(url=stage.url), home, stage.host.folder / "after.db")
    return SqliteFile(copy).examine() == 1


if __name__ == "__main__":
    chosen = options(__doc__, people=10_000, kills=4)
    for engine in chosen.engines:
        with server_for(engine, migrated=False) as (_, url):
            show(engine, asyncio.run(trial(url, chosen.people, chosen.kills)))
