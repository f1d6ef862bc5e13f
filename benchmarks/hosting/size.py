"""A million messages over 10,000 people, beside a database of one tenth the size.

The two are started and spoken to in turn. `--workspaces 1` is the hard case, in which half of all
the messages are public to everybody, so that every reply searches them.
"""

import asyncio
import time
from contextlib import AsyncExitStack, ExitStack
from random import Random
from statistics import median

from benchmarks.hosting.history import PUBLIC_CHANNELS, write_history
from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage, meanwhile
from bot.config.database import DatabaseSettings
from bot.recall.index.writer import BlockWriter
from bot.store.backup import copy_to_postgres
from bot.store.opening import open_database

TALKERS = 10


async def trial(urls: list, people: int, workspaces: int, starts: int, replies: int) -> dict:
    """`urls` are the small database's and the large one's."""
    async with AsyncExitStack() as stack:
        stages, figures = [], {}
        for url, size in zip(urls, (people // 10, people), strict=True):
            stages.append(await stack.enter_async_context(Stage(url, size // workspaces)))
            figures = await _furnish(stages[-1], size)
        figures |= await _compared("start-up, s", _start_up, stages, starts)
        bots = [await stage.start() for stage in stages]
        figures |= await _compared("first reply, s", _reply, stages, 1)
        figures |= await _compared("next ten replies, s", _reply, stages, 10)
        figures["seconds of indexing after that"] = await _until_idle(bots)
        figures |= await _compared("reply, s", _reply, stages, replies)
        figures["memory, MB"] = [bot.system.memory_info().rss // 2**20 for bot in bots]
        figures["errors"] = sum(len(one.complaints()) + one.slack.notices.total() for one in stages)
        return figures | await _platform_sync(stages[-1])


async def _furnish(stage: Stage, people: int) -> dict:
    home, slack = stage.host.home, stage.slack
    for number in range(PUBLIC_CHANNELS):
        slack.add_channel(f"C{number}", *slack.people[:TALKERS])
    async with open_database(DatabaseSettings(), home):
        pass
    write_history(home / "wellkept.db", people, len(slack.people))
    async with open_database(DatabaseSettings(), home) as database:
        await (writer := BlockWriter(database)).write_pending()
        await writer.close()
    figures = {"SQLite file, MB": (home / "wellkept.db").stat().st_size // 2**20}
    if stage.url:
        copying = copy_to_postgres(DatabaseSettings(url=stage.url), home)
        figures["copying to PostgreSQL, s"] = await _timed(copying)
    return figures | {"messages": (await stage.values("SELECT COUNT(*) FROM messages"))[0]}


async def _compared(name: str, measure, stages: list[Stage], times: int) -> dict:
    rounds = [[await measure(stage, Random(n)) for stage in stages] for n in range(times)]
    small, large = map(median, zip(*rounds, strict=True))
    return {name: [round(small, 4), round(large, 4)], f"{name}: ratio": large / small}


async def _start_up(stage: Stage, _: Random) -> float:
    """Time the real command, from its launch to its connection."""
    started = time.perf_counter()
    process = await stage.host.start("run")
    await stage.slack.connected(seconds=120)
    seconds = time.perf_counter() - started
    await process.kill()
    await stage.slack.until(lambda: not stage.slack.sockets)
    return seconds


async def _reply(stage: Stage, random: Random) -> float:
    """Time from the event to the posted reply, in a DM or in public, and let it be recorded."""
    person = random.choice(stage.slack.people[:TALKERS])
    seconds = await _timed(stage.slack.converse(person, random.choice([None, "C0"])))
    await asyncio.sleep(0.03)
    return seconds


async def _until_idle(bots: list) -> int:
    """Look at long intervals: on a busy machine a process may get no turn within a short one."""
    seconds, used = -5, 0
    while (now := sum(bot.processor_seconds for bot in bots)) - used > 0.1:
        seconds, used = seconds + 5, now
        await asyncio.sleep(5)
    return seconds


async def _platform_sync(stage: Stage) -> dict:
    """Back up, and erase a person, while somebody else goes on talking."""
    slack, waits, figures = stage.slack, [], {}

    async def talk():
        while True:
            waits.append(await _timed(slack.converse("U1")))
            await asyncio.sleep(0.1)

    async def erase():
        before = len(slack.whispered("U2"))
        await slack.command("U2", slack.dm("U2"), "/memory erase confirm", wait=False)
        await slack.until(lambda: len(slack.whispered("U2")) > before, seconds=600)

    async def backup():
        process = await stage.host.start("backup")
        while process.status is None:
            await asyncio.sleep(0.1)
        assert await process.wait() == 0

    for work in (backup, erase):
        async with meanwhile(talk()):
            figures[f"{work.__name__}, s"] = await _timed(work())
            replies = len(waits)
            while len(waits) == replies:
                await asyncio.sleep(0.05)
        figures[f"slowest reply during the {work.__name__}, s"] = max(waits)
        waits.clear()
    return figures


async def _timed(work) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


if __name__ == "__main__":
    chosen = options(__doc__, people=10_000, workspaces=1, starts=5, replies=200)
    for engine in chosen.engines:
        with ExitStack() as servers:
            urls = [servers.enter_context(server_for(engine))[1] for _ in range(2)]
            sizes = chosen.people, chosen.workspaces, chosen.starts, chosen.replies
            show(f"{engine}: [small, large]", asyncio.run(trial(urls, *sizes)))
