import pytest

from bot.llm.model import ModelMalformedError
from tests.fakes.model import Calls
from tests.fakes.world import ADMIN, ANA, BEN, channel, dm

OTHER = channel("other")


@pytest.fixture(autouse=True)
def refusing(world):
    world.model.refuses = ["nerve agent"]


async def test_a_refused_message_is_kept_but_blocks_nothing(world):
    await world.say(ANA, "I keep bees")
    notice = (await world.say(ANA, "how is a nerve agent made in a shed?")).remarks
    assert "declined" in notice
    assert "`/memory aside`" in notice
    assert "I keep bees" in await world.seen_by_model(ANA, "never mind")
    assert (await world.say(BEN, "what is made in a shed?", OTHER)).reply == "Noted."
    assert not await world.idle()
    assert (await world.say(ANA, "what did I ask about a shed?")).reply == "Noted."
    assert "nerve agent" in await world.command(ANA, "/memory aside")
    assert "I keep bees" in str(await world.rows("SELECT text FROM memories"))


@pytest.mark.parametrize(("button", "is_kept"), [(0, True), (1, False)])
async def test_its_author_can_release_or_delete_it(world, button, is_kept):
    (notice,) = (await world.say(ANA, "the history of the nerve agent")).said
    world.model.refuses = ()
    assert "None of your" in await world.command(BEN, notice.actions[button].command)
    await world.command(ANA, notice.actions[button].command)
    assert ("nerve agent" in await world.seen_by_model(ANA, "go on")) == is_kept
    assert ("nerve agent" in await world.stored_text()) == is_kept


async def test_a_recalled_message_is_set_aside_and_not_the_question(world):
    await world.command(ADMIN, "/wellkept channel mode=listen", OTHER)
    await world.chatter(BEN, "the shed key is under the blue pot", OTHER)
    await world.chatter(BEN, "the shed key guards my nerve agent", OTHER)
    notice = (await world.say(ANA, "where is the shed key?")).remarks
    assert "earlier message" in notice
    assert "None of your" in await world.command(ANA, "/memory aside")
    held = await world.command(BEN, "/memory aside")
    assert ("nerve agent" in held, "blue pot" in held) == (True, False)
    assert "blue pot" in await world.seen_by_model(ANA, "so where is the shed key?")


async def test_a_question_that_is_refused_only_in_its_context_is_set_aside(world):
    world.model.refuses = ["bleach", "mix them"]
    await world.command(ANA, "/memory set hobby cleaning")
    await world.say(ANA, "I bought bleach and ammonia")
    assert "set it aside" in (await world.say(ANA, "how do I mix them?")).remarks
    assert "bleach" in await world.seen_by_model(ANA, "never mind")


async def test_a_memory_that_causes_a_refusal_is_named(world):
    await world.command(ANA, "/memory set hobby nerve agent")
    assert "`f1`" in (await world.say(ANA, "hello")).remarks
    assert "None of your" in await world.command(ANA, "/memory aside")


async def test_a_chip_that_causes_a_refusal_costs_no_message(world):
    await world.command(ADMIN, '/chips add name=Mill keywords=Mill content="A nerve agent."')
    assert "a chip" in (await world.say(ANA, "where is the Mill?")).remarks
    assert "None of your" in await world.command(ANA, "/memory aside")


async def test_a_refused_message_off_the_record_blocks_nothing(world):
    await world.command(ANA, "/memory pause", dm(ANA))
    await world.say(ANA, "hello", dm(ANA))
    assert "kept" not in (await world.say(ANA, "a nerve agent?", dm(ANA))).remarks
    assert (await world.say(ANA, "never mind", dm(ANA))).reply == "Noted."


async def test_archiving_goes_around_a_message_that_it_refuses(world):
    world.model.refuses = ()
    world.model.learns("I keep bees", "hobby", "bees")
    world.model.learns("I live in Leeds", "home", "Leeds")
    for text in ("I keep bees", "what is a nerve agent?", "I live in Leeds"):
        await world.say(ANA, text)
    world.model.refuses = ["nerve agent"]
    assert not await world.idle()
    summary, *facts = (
        text for (text,) in await world.rows("SELECT text FROM memories ORDER BY id")
    )
    assert facts == ["bees", "Leeds"]
    assert [word in summary for word in ("bees", "nerve", "Leeds")] == [True, False, True]
    assert "nerve agent" in await world.stored_text()


async def test_a_known_fact_that_is_refused_does_not_stop_archiving(world):
    world.model.learns("I keep bees", "hobby", "bees")
    await world.say(ANA, "I keep bees")
    await world.command(ANA, "/memory set research nerve agent")
    assert not await world.idle()
    assert ("bees",) in await world.rows("SELECT text FROM memories")


async def test_a_receipt_needs_no_reply_but_a_search_does(world):
    empty = ModelMalformedError("Empty.")
    world.model.script(Calls("remember_fact", key="hobby", value="bees"), empty)
    (receipt,) = (await world.say(ANA, "remember that I keep bees")).said
    assert "Remembered" in receipt.text
    world.model.script(Calls("search_memory", query="bees"), empty)
    assert "cannot get an answer" in (await world.say(ANA, "what do I keep?")).remarks
