"""A workspace's pages, large against small: `python -m benchmarks.space_pages [MESSAGES]`.

For every 100 messages there is a summary, for every 200 a decision, and for every 1,000 a shared
note and a document.
"""

import asyncio
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bot.events import Platform, SpaceKey
from tests.fakes.world import ANA, World, channel
from tests.web.steps import client_of, log_in

SMALL, CHANNELS, ROUNDS = 1000, 50, 7
YEARS = 3 * 365 * 86_400
PAGES = ("", "/learning", "/decisions", "/documents", "/shared", "/schedules", "/tools", "/tokens")

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < :count)"
CHANNEL, TIME = f":channel + i % {CHANNELS}", f":now - {YEARS} + i * {YEARS}.0 / :count"
TEXT = "'We talked it over, and number ' || i || ' is the one that we will go on with.'"
MESSAGES = f"""
    INSERT INTO messages (conversation_id, channel_id, reach, post_id, person_id, author, text,
                          sent_at, link, replies_to)
    {NUMBERS} SELECT :conversation, {CHANNEL}, 'public', 'p' || i, :person, 'Ana', {TEXT}, {TIME},
    '', '' FROM n
"""
MEMORIES = f"""
    INSERT INTO memories (kind, channel_id, reach, person_id, title, text, change, own_words,
                          for_everyone, link, stated_at)
    {NUMBERS} SELECT :kind, {CHANNEL}, 'public', :person, 'Title ' || i, {TEXT}, 'set', FALSE, TRUE,
    '', {TIME} FROM n
"""
DECISIONS = """
    INSERT INTO decisions SELECT id, :conversation, id - id % 2, 'Ana', '', '', FALSE FROM memories
    WHERE kind = 'decision' AND channel_id >= :channel
"""
DOCUMENTS = """
    INSERT INTO documents SELECT id, title, 1, 60, '', '', '', NULL FROM memories
    WHERE kind = 'passage' AND channel_id >= :channel
"""


async def fill(world: World, name: str, size: int) -> str:
    """Make a workspace, and return the address of its pages."""
    places = [channel(f"c{n}", space=SpaceKey(Platform.SLACK, name)) for n in range(CHANNELS)]
    first, *_ = [await world.core.directory.scene(place) for place in places]
    await world.say(ANA, "Hello", places[0])
    ((conversation, person),) = await world.rows(
        "SELECT MAX(conversation_id), MAX(person_id) FROM messages"
    )
    values = {"channel": first.channel.id, "conversation": conversation, "person": person}
    async with world.database.write() as session:
        await session.rows(MESSAGES, **values, now=world.clock(), count=size)
        for kind, every in {"summary": 100, "decision": 200, "note": 1000, "passage": 1000}.items():
            await session.rows(
                MEMORIES, **values, now=world.clock(), count=size // every, kind=kind
            )
        await session.rows(DECISIONS, **values)
        await session.rows(DOCUMENTS, **values)
    return f"/spaces/{first.space.id}"


async def main(size: int) -> None:
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    with TemporaryDirectory() as home:
        async with World(Path(home)) as world, client_of(world) as owner:
            small, large = await fill(world, "small", SMALL), await fill(world, "large", size)
            await log_in(owner)
            del owner.headers["HX-Request"]
            for page in PAGES * ROUNDS:
                for space in (small, large):
                    started = time.perf_counter()
                    (await owner.get(space + page)).raise_for_status()
                    times[page, space].append(1000 * (time.perf_counter() - started))
    print(f"| Page | {SMALL:,} messages | {size:,} | Ratio |\n|---|--:|--:|--:|")
    for page in PAGES:
        few, many = median(times[page, small]), median(times[page, large])
        print(
            f"| {page[1:].title() or 'Opening'} | {few:.0f} ms | {many:.0f} ms | {many / few:.1f} |"
        )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
