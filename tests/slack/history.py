"""Steps for tests of learning and of downtime."""

from bot.clock import system_clock
from tests.fakes.slack import ANA, GENERAL


async def work(bot, **later):
    """Run the jobs that are due, by a clock that keeps up with the stand-in's."""
    clock = bot.world.clock
    clock.now = max(clock.now, system_clock())
    clock.advance(**later)
    assert await bot.world.bot.worker.drain() == []


async def command(bot, line, channel=GENERAL, user=ANA):
    bot.world.clock.now = max(bot.world.clock.now, system_clock())
    return await bot.slack.command(user, channel, line)


async def learn(bot, options="", channel=GENERAL):
    answer = await command(bot, f"/wellkept learn confirm {options}", channel)
    await work(bot)
    return answer.words


async def stored(bot):
    """Return what people said, as it is stored, oldest first."""
    sql = "SELECT text FROM messages WHERE person_id IS NOT NULL ORDER BY sent_at"
    return [text for (text,) in await bot.world.rows(sql)]
