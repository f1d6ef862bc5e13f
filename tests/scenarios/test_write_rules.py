"""Paused people, erased people and story channels are checked where the write happens."""

import pytest

from bot.errors import InputError
from bot.events import Post
from bot.memory.notes import NoteDraft
from bot.operations.api_history import Batch
from bot.records import Change
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL


@pytest.mark.parametrize("meanwhile", ["/memory pause", "/memory erase confirm"])
async def test_a_write_that_races_with_a_pause_or_an_erase_is_refused(world, meanwhile):
    people, memories = world.bot.operations.people, world.bot.operations.memories
    ana, ben = await people.identify(GENERAL, ANA), await people.identify(GENERAL, BEN)
    await world.run(ANA, meanwhile)
    with pytest.raises(InputError):
        await memories.save_fact(ana, "tea", "sencha", Change.SET)
    with pytest.raises(InputError):
        await memories.save_note(ana, NoteDraft(ana.visit.scene, "sencha"))
    await memories.save_fact(ben, "tea", "oolong", Change.SET)
    assert await world.rows("SELECT text FROM memories") == [("oolong",)]


async def test_a_story_takes_notes_but_no_facts(world):
    await world.run(ADMIN, "/wellkept channel story")
    memories = world.bot.operations.memories
    ana = await world.bot.operations.people.identify(GENERAL, ANA)
    with pytest.raises(InputError, match="story"):
        await memories.save_fact(ana, "job", "dragon", Change.SET)
    await memories.save_note(ana, NoteDraft(ana.visit.scene, "the dragon sleeps"))
    assert await world.rows("SELECT kind FROM memories") == [("note",)]


@pytest.mark.parametrize("command", ["/memory pause", "/memory erase confirm"])
async def test_history_leaves_out_paused_and_erased_people(world, command):
    posts = [Post("1", ANA, "sencha", world.clock()), Post("2", BEN, "oolong", world.clock())]
    await world.run(ANA, command)
    batch = Batch(await world.core.directory.scene(GENERAL), world.clock(), archivable=False)
    async with world.database.write() as session:
        await batch.store(session, posts)
    assert await world.rows("SELECT text FROM messages") == [("oolong",)]
