"""Replies a second on PostgreSQL when commits are slow, with the same people in more spaces.

The bot runs in this process, with a scripted model. Each transaction waits `--milliseconds` before
it commits, with all of its locks held, as it would for a slow disk or a distant server.
"""

import asyncio
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.hosting.reporting import options, server_for, show
from bot.events import Platform, SpaceKey, Speaker
from tests.fakes.world import World, channel

PEOPLE = 8


class SlowWorld(World):
    def __init__(self, home: Path, url: str, delay: float):
        rates = (f"{who}_messages_per_minute" for who in ("person", "space", "total"))
        super().__init__(home, limits=dict.fromkeys(rates), database={"url": url})
        self._delay = delay

    @asynccontextmanager
    async def open_database(self, settings):
        async with super().open_database(settings) as database:
            write = database.write

            @asynccontextmanager
            async def slow_write(**options):
                async with write(**options) as session:
                    yield session
                    await asyncio.sleep(self._delay)

            database.write = slow_write
            yield database


async def _rate(world: World, spaces: int, replies: int) -> float:
    async def talk(number: int, times: int) -> None:
        space = SpaceKey(Platform.DISCORD, f"{number % spaces} of {spaces}")
        person, place = Speaker(str(number), f"P{number}"), channel(f"c{number}", space=space)
        for _ in range(times):
            assert (await world.say(person, "hello", place)).reply

    await asyncio.gather(*(talk(number, 1) for number in range(PEOPLE)))
    started = time.perf_counter()
    await asyncio.gather(*(talk(number, replies) for number in range(PEOPLE)))
    return PEOPLE * replies / (time.perf_counter() - started)


async def trial(url: str, milliseconds: int, replies: int) -> dict:
    with tempfile.TemporaryDirectory() as home:
        async with SlowWorld(Path(home), url, milliseconds / 1000) as world:
            rates = {spaces: await _rate(world, spaces, replies) for spaces in (1, 2, 4)}
    return {"replies a second in one space": rates[1]} | {
        f"in {spaces} spaces, times that": rates[spaces] / rates[1] for spaces in (2, 4)
    }


if __name__ == "__main__":
    chosen = options(__doc__, engines=(), milliseconds=20, replies=10)
    with server_for("postgres") as (_, url):
        show("postgres", asyncio.run(trial(url, chosen.milliseconds, chosen.replies)))
