"""A deletion is planned with no lock held and carried out in steps, and still misses nothing."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from benchmarks.limits.seeding import add_messages
from bot.memory.deletion_steps import STEP
from bot.memory.forgetting import DRAFTS
from tests.fakes.model import text_of
from tests.fakes.world import ADMIN, ANA, BEN, CLEO, GENERAL, channel

SECRET = "My locker code is zanzibar"


def before_writes(world, numbers, interruption):
    """Run something just before the chosen write transactions of the current task, from 1."""
    write, task, seen = world.database.write, asyncio.current_task(), []

    @asynccontextmanager
    async def interrupted(**options):
        if asyncio.current_task() is task:
            seen.append(None)
            if len(seen) in numbers:
                await asyncio.create_task(interruption())
        async with write(**options) as session:
            yield session

    world.database.write = interrupted


async def erase(world):
    return await world.core.forgetting.erase_identity("discord:1")


async def ask_about_it(world, speaker=BEN):
    world.model.script("It is zanzibar. Lockers open at nine.")
    assert "zanzibar" in await world.seen_by_model(speaker, "what is her locker code?")


class CrashError(Exception):
    pass


async def crash():
    raise CrashError


@pytest.mark.parametrize("steps_done", [0, 1])
async def test_after_its_first_commit_nothing_is_heard_and_a_restart_finishes_it(world, steps_done):
    await add_messages(world, STEP + 10, ending=" in Tartu")
    told = await world.say(ANA, SECRET)
    await ask_about_it(world)
    await world.command(ANA, "/memory set hometown Tartu")
    await world.command(ANA, "/remember for=everyone The Tartu locker is blue")
    await world.idle()
    before_writes(world, {2 + steps_done}, crash)
    with pytest.raises(CrashError):
        await erase(world)
    assert "zanzibar" in await world.stored_text()

    await world.restart()
    heard = await world.seen_by_model(BEN, "what is the locker code, and Ana's hometown?")
    heard += await world.command(BEN, "/memory search locker Tartu zanzibar")
    heard += await world.command(BEN, f"/remember {told.post.link}")
    await world.command(BEN, "/wellkept catchup since=7d")
    heard += repr(world.model.prompts[-1].lines)
    assert "Lockers open at nine" in heard
    assert "zanzibar" not in heard
    assert "Tartu" not in heard

    assert await world.idle() == []
    stored = await world.stored_text()
    assert "Lockers open at nine" in stored
    assert "zanzibar" not in stored
    assert "Tartu" not in stored
    assert await world.rows("SELECT * FROM pending_deletions") == []
    assert await world.rows("SELECT * FROM jobs") == []
    for file in world.core.settings.home.glob("wellkept.db*"):
        assert b"zanzibar" not in file.read_bytes()


async def test_others_are_answered_between_the_steps_and_the_counts_are_true(world):
    await add_messages(world, STEP + 10)
    await world.say(BEN, "I keep bees")
    replies = []

    async def talk():
        replies.append((await world.say(BEN, "still there?")).reply)

    before_writes(world, {2, 3}, talk)
    assert str(await erase(world)) == f"{STEP + 10} messages and {STEP + 10} replies"
    assert replies == ["Noted.", "Noted."]
    assert await world.rows("SELECT COUNT(*) FROM messages") == [(6,)]
    assert await world.rows("SELECT * FROM jobs") == []


async def test_a_reply_that_ends_between_the_steps_loses_what_it_repeats(world):
    await add_messages(world, STEP, channel("old"))
    await world.say(ANA, SECRET)
    started, hidden = asyncio.Event(), asyncio.Event()

    async def slow_answer(_prompt):
        started.set()
        await hidden.wait()
        return "It is zanzibar. Doors open at nine."

    async def let_it_end():
        hidden.set()
        await asking

    world.model.answer = slow_answer
    asking = asyncio.create_task(world.say(BEN, "what is her locker code?"))
    await started.wait()
    before_writes(world, {2}, let_it_end)
    await erase(world)
    assert "zanzibar" not in await world.stored_text()
    assert "Doors open at nine" in await world.stored_text()


async def test_a_word_from_two_people_goes_when_one_forgets_between_the_others_steps(world):
    await add_messages(world, STEP, channel("old"))
    await world.say(ANA, SECRET)
    also = await world.say(CLEO, "Mine is zanzibar too")
    await ask_about_it(world)
    before_writes(world, {2}, lambda: world.delete(also))
    await erase(world)
    assert "zanzibar" not in await world.stored_text()


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda world, told: ask_about_it(world),
        lambda world, told: world.command(BEN, f"/remember {told.post.link}"),
        lambda world, told: world.say(ANA, "I repeat, zanzibar"),
        lambda world, told: world.chatter(ANA, "zanzibar!", channel("listened")),
        lambda world, told: world.command(ANA, "/memory set code zanzibar"),
        lambda world, told: world.idle(),
    ],
    ids=["reply", "note", "question", "chatter", "fact", "summary"],
)
async def test_what_is_stored_while_it_is_planned_goes_too(world, meanwhile):
    await world.command(ADMIN, "/wellkept channel mode=listen", channel("listened"))
    told = await world.say(ANA, SECRET)
    await world.say(BEN, "I keep bees")
    before_writes(world, {1}, lambda: meanwhile(world, told))
    await erase(world)
    assert "zanzibar" not in await world.stored_text()
    assert "I keep bees" in await world.stored_text()


async def test_a_word_goes_when_its_other_source_is_deleted_during_the_planning(world):
    await world.say(ANA, SECRET)
    also = await world.say(CLEO, "Mine is zanzibar too")
    await ask_about_it(world)
    before_writes(world, {1}, lambda: world.delete(also))
    await erase(world)
    assert "zanzibar" not in await world.stored_text()


async def test_it_ends_though_every_plan_goes_stale(world):
    told = await world.say(ANA, SECRET)
    before_writes(
        world, range(1, DRAFTS + 2), lambda: world.command(BEN, f"/remember {told.post.link}")
    )
    assert f"{DRAFTS + 1} notes" in str(await erase(world))
    assert "zanzibar" not in await world.stored_text()


async def test_a_slow_deletion_holds_up_its_own_channel_alone(world, monkeypatch):
    monkeypatch.setattr("bot.memory.retry_queue.BLOCKING_SECONDS", 0.01)
    told, in_its_channel = await world.say(ANA, SECRET), []

    async def talk():
        in_its_channel.append(asyncio.create_task(world.say(CLEO, "what is her locker code?")))
        assert (await world.say(BEN, "hello", channel("other"))).reply
        assert not in_its_channel[0].done()

    before_writes(world, {1}, talk)
    await world.delete(told)
    assert (await in_its_channel[0]).reply
    assert "zanzibar" not in text_of(world.model.prompts[-1])
    assert "Ben" in await world.stored_text()


async def test_deleting_an_unstored_post_does_not_wait_for_the_steps(world):
    await add_messages(world, STEP + 10)
    chatter = await world.chatter(BEN, "oops")

    async def delete():
        await world.delete(chatter)
        assert await world.rows("SELECT post_id FROM unkept_posts") == [(chatter.post.id,)]

    before_writes(world, {2}, delete)
    await erase(world)


async def test_a_large_channel_is_deleted_and_the_others_stay(world):
    await add_messages(world, STEP)
    await world.say(ANA, "I keep bees", channel("other"))
    await world.bot.platform_sync.channel_deleted(GENERAL.space, GENERAL.channel)
    assert await world.rows("SELECT name FROM channels") == [("other",)]
    assert await world.rows("SELECT COUNT(*) FROM messages") == [(2,)]
