"""Messages, commands and reminders of the greatest length."""

import asyncio
from random import Random

from benchmarks.hosting.talk import sentence
from benchmarks.limits.inventory import trial
from bot.commands.dispatch import LINE_LIMIT
from bot.operations.schedules import PER_PERSON, TEXT_LIMIT
from bot.sanitize import MESSAGE_LIMIT
from bot.schedules.schedule import ScheduleKind
from tests.fakes.world import ANA

NEVER = "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"


def _prose(random, length):
    return ". ".join(sentence(random) for _ in range(length // 50))[:length]


@trial("bot.sanitize.MESSAGE_LIMIT", "bot.text.passages.LONGEST_TEXT")
async def long_messages(world, scaled):
    random, length = Random(1), scaled(MESSAGE_LIMIT)
    han = "".join(chr(random.randrange(0x4E00, 0x9FA5)) for _ in range(length))
    texts = [_prose(random, length), han, _prose(random, length)]

    async def act():
        for text in texts:
            assert (await world.say(ANA, text)).reply
        assert not await world.idle()

    return act


@trial("bot.sanitize.MESSAGE_LIMIT")
async def messages_like_keys(world, scaled):
    runs = ("_eyJ", "sk-", "Bearer ", "token=", "://a:", "-----BEGIN PRIVATE KEY-----")
    texts = [run * (scaled(MESSAGE_LIMIT) // len(run)) for run in runs]
    return lambda: asyncio.gather(*(world.say(ANA, text) for text in texts))


@trial("bot.sanitize.MESSAGE_LIMIT")
async def editing_and_deleting(world, scaled):
    random, length = Random(1), scaled(MESSAGE_LIMIT)
    said = [await world.say(ANA, _prose(random, length)) for _ in range(5)]
    changed = _prose(random, length)

    async def act():
        await world.edit(said[0], changed)
        await world.delete(said[1])

    return act


@trial("bot.commands.dispatch.LINE_LIMIT", "bot.memory.decisions.QUESTION_LIMIT")
async def long_commands(world, scaled):
    words = _prose(Random(1), scaled(LINE_LIMIT - 100))

    async def act():
        for name in ("/memory search", "/memory forget", "/wellkept decisions", "/chips test"):
            await world.command(ANA, f"{name} {words}")

    return act


@trial("bot.operations.schedules.TEXT_LIMIT")
async def reminders(world, scaled):
    random = Random(1)
    # The last rule has no next date, which only a search through the calendar shows.
    rules = [*["day"] * scaled(PER_PERSON[ScheduleKind.REMINDER] - 1), NEVER]

    async def act():
        for rule in rules:
            text = _prose(random, TEXT_LIMIT)
            await world.command(ANA, "/wellkept remind", text=text, at="2h", every=rule)
        assert "r1" in await world.command(ANA, "/wellkept schedules")
        assert "reminder" in await world.command(ANA, "/memory erase confirm")

    return act
