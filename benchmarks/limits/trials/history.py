"""A long history, which has no limit: reading it, exporting it and forgetting it."""

from functools import partial
from random import Random

from adapters.api.shapes import BATCH_LIMIT
from benchmarks.hosting.talk import sentence
from benchmarks.limits.inventory import trial
from benchmarks.limits.seeding import add_messages
from bot.events import Post
from bot.operations.api_history import add_history
from bot.operations.api_space import open_api_space
from bot.operations.catch_up import MESSAGES_LIMIT
from bot.recall.search import MOST_HITS
from tests.fakes.model import Calls
from tests.fakes.world import ANA, GENERAL

MESSAGES = 20_000
SEARCHED_MESSAGES = 50_000


async def _expect(world, line, expected):
    answer = await world.command(ANA, line)
    assert expected in answer, answer


@trial()
async def erasing(world, scaled):
    await add_messages(world, scaled(MESSAGES))
    return partial(_expect, world, "/memory erase confirm", f"{scaled(MESSAGES):,} message")


@trial("bot.commands.memory.show.LARGEST_PLAIN_EXPORT")
async def exporting(world, scaled):
    await add_messages(world, scaled(MESSAGES))

    async def act():
        assert (await world.run(ANA, "/memory export")).file

    return act


@trial()
async def forgetting_a_fact(world, scaled):
    await add_messages(world, scaled(SEARCHED_MESSAGES))
    await world.command(ANA, "/memory set hometown Tartu")
    return partial(_expect, world, "/memory forget hometown", "Forgot 1 fact")


@trial()
async def setting_aside(world, scaled):
    await add_messages(world, scaled(MESSAGES), ending=" in Tartu")
    await world.command(ANA, "/memory set hometown Tartu")

    async def act():
        await _expect(world, "/memory forget hometown", f"set aside {scaled(MESSAGES):,} message")
        await _expect(world, "/memory aside", "Tartu")
        await _expect(world, "/memory aside release all", f"{scaled(MESSAGES):,}")

    return act


@trial("bot.operations.forget.FORGET_LIMIT")
async def forgetting_by_words(world, scaled):
    await add_messages(world, total := scaled(MESSAGES), ending=" in Tartu")

    async def act():
        await _expect(world, "/memory forget Tartu", f"{total:,} match")
        await _expect(world, f"/memory forget Tartu all=yes confirm={total}", "Forgot")

    return act


@trial()
async def deleting_a_channel(world, scaled):
    await add_messages(world, scaled(MESSAGES))
    return partial(world.bot.platform_sync.channel_deleted, GENERAL.space, GENERAL.channel)


@trial("bot.operations.catch_up.MESSAGES_LIMIT", "bot.memory.period_summary.PARTS_LIMIT")
async def catching_up(world, scaled):
    await add_messages(world, scaled(MESSAGES_LIMIT))
    return partial(_expect, world, "/wellkept catchup since=7d", "Noted")


@trial(
    "bot.llm.tools.MOST_ROUNDS", "bot.llm.tools.MOST_CALLS_A_ROUND", "bot.chat.period.PARTS_LIMIT"
)
async def reading_tools(world, scaled):
    await add_messages(world, scaled(MESSAGES))
    read = Calls("read_history", channel="general", since="7d")
    search = Calls("search_memory", query="the garden party", author="Ana", since="7d")

    async def act():
        world.model.script(*[read, search] * scaled(20))
        assert (await world.say(ANA, "catch me up on #general since last week")).reply

    return act


@trial("adapters.api.shapes.BATCH_LIMIT", "bot.recall.search.MOST_HITS")
async def api_batches(world, scaled):
    random, space = Random(1), await open_api_space(world.core, "program")
    await add_messages(world, scaled(MESSAGES))
    actor = await world.bot.operations.people.identify(GENERAL, ANA)

    async def act():
        for batch in range(5):
            posts = [
                Post(f"{batch}-{number}", space.speaker("ana"), sentence(random), world.clock())
                for number in range(scaled(BATCH_LIMIT))
            ]
            assert await add_history(space, "chat", posts, archivable=False, used={}) == posts
            assert await world.bot.operations.memories.search(actor, sentence(random), MOST_HITS)

    return act
