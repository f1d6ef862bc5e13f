"""As many facts, notes and decisions as there may be."""

from functools import partial
from random import Random

from benchmarks.hosting.talk import sentence
from benchmarks.limits.inventory import trial
from benchmarks.limits.seeding import add_facts, add_notes, visit_of
from bot.events import Speaker
from bot.memory.decisions import terms_of
from bot.memory.facts import KEY_LIMIT, STATEMENTS_LIMIT, VALUE_LIMIT
from bot.memory.notes import NOTE_LIMIT, NOTES_LIMIT
from bot.operations.decisions import LIST_LIMIT
from bot.records import Change, Decision, Kind, Memory
from bot.store import decisions
from tests.fakes.world import ADMIN, ANA

FACT_LIMITS = [f"bot.memory.facts.{name}_LIMIT" for name in ("STATEMENTS", "KEY", "VALUE")]


def _cyrillic(random, length):
    return "".join(random.choices("абвгдеёжзийклмнопрстуя    ", k=length)).strip()


async def _talk_and_list(world):
    assert (await world.say(ANA, "what do you know about my garden?")).reply
    assert "fact" in await world.command(ANA, "/memory show")
    await world.command(ANA, "/memory search garden")
    assert not await world.idle()


@trial(*FACT_LIMITS)
async def values_of_one_fact(world, scaled):
    random = Random(1)
    values = (_cyrillic(random, VALUE_LIMIT) for _ in range(scaled(STATEMENTS_LIMIT)))
    await add_facts(world, (("likes", value) for value in values), Change.ADD)
    return partial(_talk_and_list, world)


@trial(*FACT_LIMITS)
async def facts(world, scaled):
    random = Random(1)
    keys = (f"{number}".rjust(KEY_LIMIT, "k") for number in range(scaled(STATEMENTS_LIMIT)))
    await add_facts(world, ((key, _cyrillic(random, VALUE_LIMIT)) for key in keys))
    return partial(_talk_and_list, world)


@trial("bot.memory.facts.STATEMENTS_LIMIT")
async def forgetting_every_value(world, scaled):
    random = Random(1)
    values = (sentence(random, 3) for _ in range(scaled(STATEMENTS_LIMIT)))
    await add_facts(world, (("likes", value) for value in values), Change.ADD)

    async def act():
        assert "Forgot" in await world.command(ANA, "/memory forget likes")

    return act


async def _add_garden_notes(world, total, **options):
    random = Random(1)
    await add_notes(world, (f"Garden. {sentence(random, 30)}" for _ in range(total)), **options)


@trial("bot.memory.notes.NOTES_LIMIT", "bot.memory.note_keywords.KEYWORDS_LIMIT")
async def notes(world, scaled):
    await _add_garden_notes(world, scaled(NOTES_LIMIT))

    async def act():
        assert (await world.say(ANA, "how is the garden?")).reply
        assert "note" in await world.command(ANA, "/memory show")
        assert (await world.run(ANA, "/memory export")).file
        assert "Forgot" in await world.command(ANA, "/memory erase confirm")

    return act


@trial("bot.memory.notes.NOTES_LIMIT", "bot.operations.moderation.SHARED_LIMIT")
async def shared_notes(world, scaled):
    await _add_garden_notes(world, scaled(NOTES_LIMIT), for_everyone=True)

    async def act():
        for number in range(10):
            assert (await world.say(Speaker(f"m{number}", "Member"), "how is the garden?")).reply
        assert "Garden" in await world.command(ADMIN, "/wellkept shared")

    return act


@trial("bot.memory.notes.NOTE_LIMIT")
async def long_notes(world, scaled):
    random = Random(1)
    texts = [f"Garden. {_cyrillic(random, scaled(NOTE_LIMIT) - 8)}" for _ in range(scaled(50))]

    async def act():
        for text in texts:
            await world.command(ANA, f"/remember {text}")
        assert (await world.say(ANA, "how is the garden?")).reply
        assert "Garden" in await world.command(ANA, "/memory forget garden")

    return act


@trial("bot.operations.decisions.LIST_LIMIT", "bot.store.decisions.SEARCH_LIMIT")
async def many_decisions(world, scaled):
    random, visit = Random(1), await visit_of(world)
    async with world.database.write(brief=True) as session:
        for number in range(scaled(LIST_LIMIT)):
            where, topic = (visit.scene.channel.id, visit.scene.reach), f"garden {number}"
            memory = Memory(Kind.DECISION, *where, sentence(random), world.clock(), title=topic)
            decision = Decision(memory, number, 0, ANA.name, "", "", reverses=False)
            await decisions.add(session, decision, terms_of(decision))

    async def act():
        assert "current decision" in await world.command(ANA, "/wellkept decisions")
        assert (await world.say(ANA, "what did we decide about the garden?")).reply
        assert not await world.idle()

    return act
