"""Two bots on one database, each with caches and an index of its own."""

import asyncio

import pytest

from bot.events import Incoming
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, Exchange, World, dm


@pytest.fixture
async def other(world, database_section, tmp_path):
    async with World(tmp_path, database=database_section) as other:
        other.post, other.posts = world.post, world.posts
        other.clock = world.clock
        await other.restart()
        yield other


async def test_each_sees_what_the_other_has_stored_and_forgotten(world, other):
    question = "What was my locker word?"
    await other.say(ANA, "Good morning", dm(ANA))
    world.model.learns("quillfish", "locker_word", "quillfish")
    await world.say(ANA, "My locker word is quillfish", dm(ANA))
    await world.idle()
    assert "quillfish" in await other.command(ANA, "/memory search locker", dm(ANA))
    assert "quillfish" in await other.seen_by_model(ANA, question, dm(ANA))

    await world.command(ANA, "/memory forget locker_word", dm(ANA))
    assert "quillfish" not in await other.command(ANA, "/memory search locker", dm(ANA))
    assert "quillfish" not in await other.seen_by_model(ANA, question, dm(ANA))


async def test_each_sees_the_others_chips(world, other):
    assert "A ruin" not in await other.seen_by_model(ANA, "Where is the Keep?")
    await world.command(ADMIN, '/chips add name="Castle" keywords="Keep" content="A ruin."')
    await other.chatter(BEN, "To the Keep!")
    assert "A ruin" in await world.seen_by_model(ANA, "What is it like?")
    await world.command(ADMIN, "/chips delete Castle")
    assert "A ruin" not in await other.seen_by_model(ANA, "And the Keep now?")


async def test_a_message_heard_by_both_is_answered_once(world, other):
    post = world.post(ANA, "Hello")
    exchanges = [Exchange(one, GENERAL, post) for one in (world, other)]
    incoming = Incoming(GENERAL, post, addressed=True)
    await asyncio.gather(*(one.world.bot.receive(incoming, one) for one in exchanges))
    assert sorted(one.reply for one in exchanges) == ["", "Noted."]


async def test_a_spending_cap_counts_both(world, other):
    for one in (world, other):
        one.model.traits = type(one.model.traits)(name="claude-sonnet-5-5", provider="a test")
        await one.restart(limits={"person_daily_dollars": 0.001})
    assert (await world.say(ANA, "Hello")).reply
    assert "cap is reached" in (await other.say(ANA, "Hello again")).remarks


async def test_two_workers_archive_each_conversation_once(world, other):
    for speaker in (ANA, BEN, ADMIN):
        await world.say(speaker, "I keep bees", dm(speaker))
    assert await asyncio.gather(world.idle(), other.bot.worker.drain()) == [[], []]
    assert await world.rows("SELECT COUNT(*) FROM memories WHERE kind = 'summary'") == [(3,)]
    assert len(world.model.background_prompts + other.model.background_prompts) == 2 * 3
