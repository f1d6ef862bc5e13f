"""Two bots on one database, each with caches and an index of its own."""

import asyncio

import pytest

from bot.events import Incoming
from tests.fakes.model import Calls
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


async def test_erasing_reaches_what_the_other_saw_in_passing(world, other):
    await other.chatter(ANA, "my locker word is quillfish")
    assert "quillfish" in await other.seen_by_model(BEN, "Hello")
    await world.command(ANA, "/memory erase confirm")
    await other.chatter(ANA, "lunch is at noon")
    seen = await other.seen_by_model(BEN, "Hello again")
    assert "quillfish" not in seen
    assert "lunch is at noon" in seen


async def test_forgetting_reaches_an_off_the_record_echo_in_the_other(world, other):
    said = await world.say(ANA, "My locker word is quillfish")
    await other.command(BEN, "/memory pause")
    other.model.script("It is quillfish.")
    await other.say(BEN, "What is her locker word?")
    assert "It is quillfish." in await other.seen_by_model(BEN, "Are you sure?")
    await world.delete(said)
    assert "quillfish" not in await other.seen_by_model(BEN, "Say it again")


async def test_an_undo_that_the_other_holds_does_not_outlive_erasing(world, other):
    await other.command(ANA, "/memory set locker_word quillfish")
    other.model.script(Calls("forget", what="locker_word"), "Done.")
    assert "Undo" in (await other.say(ANA, "Forget my locker word")).remarks
    await world.command(ANA, "/memory erase confirm")
    assert "nothing to bring back" in await other.command(ANA, "/memory undo")
    assert "quillfish" not in await world.stored_text()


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
    assert "It cost $0.00" in await other.command(ANA, "/memory why")
    assert "cap is reached" in (await other.say(ANA, "Hello again")).remarks


async def test_two_workers_archive_each_conversation_once(world, other):
    for speaker in (ANA, BEN, ADMIN):
        await world.say(speaker, "I keep bees", dm(speaker))
    assert await asyncio.gather(world.idle(), other.bot.worker.drain()) == [[], []]
    assert await world.rows("SELECT COUNT(*) FROM memories WHERE kind = 'summary'") == [(3,)]
    assert len(world.model.background_prompts + other.model.background_prompts) == 2 * 3
