"""Kills the bot at random moments while people talk and take notes, then audits the database."""

import asyncio
from random import Random

from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage, meanwhile
from bot.store.sqlite.file import SqliteFile
from tests.fakes.postgres import server_programs

PEOPLE = 8
SETTINGS = {"memory.idle_seconds": 2, "memory.conversation_messages": 6}


async def trial(url: str | None, kills: int, seed: int = 1) -> dict:
    random = Random(seed)
    async with Stage(url, PEOPLE, SETTINGS) as stage:
        for number in range(kills):
            await (_cut_a_start if number % 10 == 0 else _cut_a_conversation)(stage, random)
            await stage.slack.until(lambda: not stage.slack.sockets)
        await stage.start()
        await stage.archived(seconds=60)
        return {
            "kills": kills,
            **await stage.audit(),
            "notices of faults": stage.slack.notices.total(),
            "integrity": "clean" if await _is_sound(stage) else "DAMAGED",
        }


async def _cut_a_start(stage: Stage, random: Random) -> None:
    bot = stage.launch()
    await asyncio.sleep(random.uniform(0, 0.3))
    await bot.kill()


async def _cut_a_conversation(stage: Stage, random: Random) -> None:
    """Count from the first reply, so that a slow machine cannot dodge the traffic."""
    bot, slack = await stage.start(), stage.slack
    answered = len(slack.replies)
    async with meanwhile(*(_talk(stage, person, random) for person in slack.people)):
        await slack.until(lambda: len(slack.replies) > answered, seconds=60)
        await asyncio.sleep(random.uniform(0, 0.6))
        await bot.kill()


async def _talk(stage: Stage, person: str, random: Random) -> None:
    while True:
        if random.random() < 0.2:
            await stage.slack.take_note(person)
        else:
            await stage.slack.converse(person)


async def _is_sound(stage: Stage) -> bool:
    if stage.url:
        check = await asyncio.create_subprocess_exec(
            server_programs() / "pg_amcheck", "--install-missing", "--heapallindexed", stage.url
        )
        return await check.wait() == 0
    with SqliteFile(stage.host.home / "wellkept.db").reading() as connection:
        sound = connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        return sound and not connection.execute("PRAGMA foreign_key_check").fetchall()


if __name__ == "__main__":
    chosen = options(__doc__, kills=200)
    for engine in chosen.engines:
        with server_for(engine) as (_, url):
            show(engine, asyncio.run(trial(url, chosen.kills)))
