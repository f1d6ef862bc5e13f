"""Steps for tests of learning and of downtime, on the loopback stand-in."""

from adapters.discord.places import space_of
from bot.clock import system_clock
from tests.fakes.discord_payloads import GUILD
from tests.fakes.process import until


async def start(run, **sections):
    run.world.clock.now = system_clock()
    await run.start(sections)
    await until(lambda: run.world.bot.history_sources.serving(space_of(GUILD)))


async def work(run):
    run.world.clock.now = system_clock()
    assert await run.world.bot.worker.drain() == []


async def stored(run):
    """Return what people said, as it is stored, oldest first."""
    sql = "SELECT text FROM messages WHERE person_id IS NOT NULL ORDER BY sent_at, post_id"
    return [text for (text,) in await run.world.rows(sql)]
