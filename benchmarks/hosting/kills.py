"""Kills the bot at random moments while people talk and take notes, then audits the database.

Each start reads the week's history again, so a new database is begun after every `--batch` kills.
"""

import asyncio
from collections import Counter
from random import Random

from benchmarks.hosting.launching import without_rate_limit
from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage, meanwhile
from bot.store.sqlite.file import SqliteFile
from tests.fakes.postgres import Cluster, server_programs

PEOPLE = 4
SETTINGS = {"memory.idle_seconds": 2, "memory.conversation_messages": 6}
BATCHES_AT_ONCE = 3
"""A batch ends by waiting for the leases of the dead, which takes no processor time."""


async def in_batches(cluster: Cluster | None, kills: int, batch: int) -> dict:
    slots, totals = asyncio.Semaphore(BATCHES_AT_ONCE), Counter()

    async def run(done: int) -> None:
        async with slots:
            size = min(batch, kills - done)
            if cluster:
                with cluster.database() as url:
                    totals.update(await trial(url, size, seed=done))
            else:
                totals.update(await trial(None, size, seed=done))

    await asyncio.gather(*map(run, range(0, kills, batch)))
    return totals


async def trial(url: str | None, kills: int, seed: int = 1) -> dict:
    random = Random(seed)
    async with Stage(url, PEOPLE, SETTINGS) as stage:
        await stage.log_writes()
        seconds = 0.0
        for number in range(kills):
            cut = _cut_a_start if number % 10 == 0 else _cut_a_conversation
            seconds += await cut(stage, random)
            await stage.slack.until(lambda: not stage.slack.sockets)
        await stage.start(program=without_rate_limit)
        await stage.caught_up()
        await stage.archived(seconds=60)
        return {
            "kills": kills,
            **await stage.audit(),
            **await stage.audit_writes(),
            "notices of faults": stage.slack.notices.total(),
            "damaged databases": int(not await _is_sound(stage)),
            "processor seconds of the killed": seconds,
        }


async def _cut_a_start(stage: Stage, random: Random) -> float:
    bot = stage.launch()
    await asyncio.sleep(random.uniform(0, 0.15))
    seconds = bot.processor_seconds
    await bot.kill()
    return seconds


async def _cut_a_conversation(stage: Stage, random: Random) -> float:
    """Count in replies, so that a slow machine cannot dodge the traffic, nor a fast one add any."""
    bot, slack = await stage.start(), stage.slack
    wanted = len(slack.replies) + random.randint(1, 2 * PEOPLE)
    async with meanwhile(*(_talk(stage, person, random) for person in slack.people)):
        await slack.until(lambda: len(slack.replies) >= wanted, seconds=60)
        await asyncio.sleep(random.uniform(0, 0.03))
        seconds = bot.processor_seconds
        await bot.kill()
    return seconds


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
    chosen = options(__doc__, kills=1000, batch=50)
    for engine in chosen.engines:
        with server_for(engine) as (cluster, _):
            show(engine, asyncio.run(in_batches(cluster, chosen.kills, chosen.batch)))
