"""Facts that rest on several messages, and the order in which conversations are read."""

from bot.llm.model import ModelMalformedError
from bot.operations.history import Archiving
from tests.fakes.world import ANA, BEN, dm
from tests.scenarios.test_history import past, store

DAY = 24 * 60
FACTS = "SELECT title, text FROM memories WHERE kind = 'fact'"


async def puppy(world):
    world.model.learns("Pixel", "pets", "puppy named Pixel")
    world.model.script("What's her name?")
    first = await world.say(ANA, "we got a puppy", dm(ANA))
    await world.say(ANA, "Pixel", dm(ANA))
    await world.idle()
    assert await world.rows(FACTS) == [("pets", "puppy named Pixel")]
    return first


async def test_a_fact_goes_with_any_message_that_it_rests_on(world):
    await world.delete(await puppy(world))
    await world.idle()
    assert await world.rows(FACTS) == []
    assert "puppy" not in await world.stored_text()
    assert "Pixel" in await world.stored_text()


async def test_it_stays_when_one_of_them_is_edited_and_still_supports_it(world):
    await world.edit(await puppy(world), "we got a puppy at last")
    await world.idle()
    assert await world.rows(FACTS) == [("pets", "puppy named Pixel")]


async def cycling(world):
    world.model.learns("I love cycling", "likes", "cycling", "add")
    world.model.learns("I hate cycling", "likes", "cycling", "drop")
    world.model.learns("I hate cycling", "dislikes", "cycling", "add")
    for days, text in (20, "I hate cycling now"), (60, "I love cycling"):
        await store(
            world, past(world, text, ANA, text, minutes=days * DAY), archiving=Archiving.FULL
        )


async def test_one_persons_conversations_are_read_in_order_of_time(world):
    await cycling(world)
    assert await world.bot.worker.drain() == []
    last = world.model.background_prompts[-1].lines[-1].text
    assert "I hate cycling" in last
    assert '"likes": "cycling"' in last


async def test_a_failing_job_holds_up_only_its_speakers_and_not_for_long(world):
    def fail_on_love(_shape):
        if "I love" in world.model.background_prompts[-1].lines[-1].text:
            raise ModelMalformedError("No.")

    await cycling(world)
    await store(world, past(world, "b", BEN, "I row"), archiving=Archiving.FULL)
    world.model.before_fill = fail_on_love
    waiting = []
    for _ in range(4):
        await world.bot.worker.drain()
        waiting.append(len(await world.rows("SELECT id FROM jobs")))
        world.clock.advance(seconds=5)
    assert waiting == [2, 2, 2, 1]
