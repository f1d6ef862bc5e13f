"""Times replies in two bots in turn: one with no schedules, and one with many that wait."""

import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack, ExitStack
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import meanwhile
from bot.events import Speaker
from tests.fakes.outbox import FakeOutbox
from tests.fakes.world import GENERAL, World

PER_PERSON = 100
LIMITS = {f"{payer}_messages_per_minute": None for payer in ("person", "space", "total")}
COPIED = """kind, member, space_id, channel_id, thread, reach, text, link, covers, covered_to, zone,
    rule, next_at, state, problem, failures, attempt, changed_at"""


def person(number):
    return Speaker(str(number), f"Person {number}")


async def fill(world, count):
    """Have people set a reminder each, in the channel of the replies, and copy those."""
    for number in range(count // PER_PERSON):
        await world.run(person(number), "/wellkept remind send the deck at=30d every=week")
    copy = f"""
        INSERT INTO schedules ({COPIED}, person_id, due_at)
        SELECT {COPIED}, person_id, due_at + :later FROM schedules WHERE id <= :first
    """
    queue = """
        INSERT INTO jobs (kind, subject, run_at, priority)
        SELECT kind, id, due_at, 1 FROM schedules WHERE id > :first
    """
    async with world.database.write() as session:
        first = count // PER_PERSON
        await session.each(
            copy, ({"first": first, "later": 60.0 * n} for n in range(1, PER_PERSON))
        )
        await session.rows(queue, first=first)


async def reply(world, outbox, number):
    assert (await world.say(person(0), f"Where did we leave item {number}?")).reply


async def set_and_send(world, outbox, number):
    await world.run(person(-1), f"/wellkept remind item {number} at=1s")
    world.clock.advance(seconds=1)
    await world.bot.worker.drain()
    assert len(outbox.sent) == number + 1


async def trial(urls, count: int, rounds: int) -> dict:
    async with AsyncExitStack() as stack:
        bots = []
        for url in urls:
            home, database = stack.enter_context(TemporaryDirectory()), {"url": url} if url else {}
            world = await stack.enter_async_context(World(home, database=database, limits=LIMITS))
            stack.enter_context(world.bot.outboxes.registered(outbox := FakeOutbox(world, GENERAL)))
            world.bot.worker.tasks = ()
            bots.append((world, outbox))
        await fill(bots[1][0], count)
        figures = {"waiting": (await bots[1][0].rows("SELECT COUNT(*) FROM jobs"))[0][0]}
        async with meanwhile(*(world.bot.worker.run() for world, _ in bots)):
            figures |= await _compare("a reply", reply, bots, rounds)
        return figures | await _compare("set and send one", set_and_send, bots, rounds // 4)


async def _compare(name, act, bots, rounds):
    seconds = defaultdict(list)
    for number in range(rounds):
        for which in (number % 2, 1 - number % 2):
            started = time.perf_counter()
            await act(*bots[which], number)
            seconds[which].append(time.perf_counter() - started)
    none, many = (median(seconds[which]) * 1000 for which in (0, 1))
    return {f"{name}, median ms with none": none, f"{name}, times as long with many": many / none}


if __name__ == "__main__":
    chosen = options(__doc__, schedules=100_000, replies=200)
    for engine in chosen.engines:
        with server_for(engine) as (cluster, url), ExitStack() as stack:
            other = cluster and stack.enter_context(cluster.database())
            show(engine, asyncio.run(trial([url, other], chosen.schedules, chosen.replies)))
