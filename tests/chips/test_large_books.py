"""A large book delays no reply, and its chips still fire."""

import asyncio
import json

from bot.chips.index import LARGE_CHANGE
from bot.core import open_core
from bot.lorebooks.importing import import_lorebook
from bot.store.active_chips import ACTIVE_LIMIT
from tests.fakes.world import ANA, GENERAL


async def import_elsewhere(world, total):
    """Import as the command line does, with an index of its own."""
    entries = {
        uid: {"comment": f"E{uid}", "key": [f"key{uid}"], "content": f"Lore {uid}.", "order": uid}
        for uid in range(total)
    }
    core, data = world.core, json.dumps({"entries": entries}).encode()
    space = (await core.directory.scene(GENERAL)).space
    async with open_core(core.settings, core.database, core.models, core.clock) as other:
        await import_lorebook(other, space.id, "World.json", data)
    return space


async def test_a_small_import_elsewhere_is_in_the_next_reply(world):
    await world.say(ANA, "hello")
    await import_elsewhere(world, 3)
    assert "Lore 2." in await world.seen_by_model(ANA, "key2")


async def test_a_large_import_elsewhere_is_loaded_behind_the_replies(world):
    await world.say(ANA, "hello")
    space = await import_elsewhere(world, total := max(LARGE_CHANGE, ACTIVE_LIMIT) + 1)
    assert f"Lore {total - 1}." not in await world.seen_by_model(ANA, f"key{total - 1}")
    index = await world.core.activation.index(space)
    await asyncio.wait([index._loading])
    prompt = await world.seen_by_model(ANA, " ".join(f"key{uid}" for uid in range(total)))
    assert f"Lore {total - 1}." in prompt
