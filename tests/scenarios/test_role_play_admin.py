"""An admin runs two campaigns, from the import of a lorebook to the bill."""

import json

import pytest

from bot.events import Attachment
from tests.fakes.world import ADMIN, ANA, BEN, channel, shown

TAVERN, STARSHIP = channel("tavern"), channel("starship")
MIRA = "Mira keeps the Gilded Eel, and owes the thieves' guild."
VAULT = "The vault lies under the old mill."


def eldoria():
    entries = [
        {"comment": "Mira", "key": ["Mira", "innkeeper"], "content": MIRA},
        {"comment": "Vault", "key": ["vault"], "keysecondary": ["mill"], "content": VAULT},
        *(
            {"comment": f"Hamlet {n}", "key": [f"Hamlet{n}"], "content": f"It has {n} roofs."}
            for n in range(398)
        ),
    ]
    book = {str(at): {"uid": at, "selective": True} | one for at, one in enumerate(entries)}
    data = json.dumps({"entries": book}).encode()

    async def fetch():
        return data

    return Attachment("Eldoria.json", len(data), fetch)


@pytest.fixture(autouse=True)
async def campaign(world):
    await world.restart(memory={"conversation_messages": 12})
    assert "400" in shown(await world.run(ADMIN, "/chips import", TAVERN, eldoria()))
    await world.run(ADMIN, "/wellkept channel story", TAVERN)


async def march(world, turns):
    for turn in range(turns):
        world.clock.advance(minutes=5)
        await world.say((ANA, BEN)[turn % 2], f"We walk {turn} paces.", TAVERN, addressed=False)
        assert await world.bot.worker.drain() == []


async def test_she_finds_out_why_an_entry_does_not_fire(world):
    assert VAULT not in await world.seen_by_model(ANA, "Where is the vault?", TAVERN)
    assert "mill" in await world.command(ADMIN, "/chips test Where is the vault?", TAVERN)
    await world.run(ADMIN, "/chips edit Vault secondary=-", TAVERN)
    assert VAULT in await world.seen_by_model(ANA, "Where is the vault?", TAVERN)
    assert "Vault" in await world.command(ADMIN, "/chips active", TAVERN)


async def test_a_scene_that_never_goes_idle_keeps_its_lore_and_its_thread(world):
    await world.say(ANA, "I hand Mira the silver key.", TAVERN)
    await march(world, 13)
    seen = await world.seen_by_model(BEN, "What does she do?", TAVERN)
    assert len(await world.rows("SELECT id FROM conversations")) == 3
    assert "silver key" in seen
    assert "We walk 11 paces." in seen
    assert MIRA in seen
    assert 'fired by "Mira"' in await world.command(BEN, "/memory why", TAVERN)
    await world.idle()
    assert MIRA not in await world.seen_by_model(BEN, "Anybody here?", TAVERN)


async def test_the_scene_is_resumed_nine_hours_later(world):
    world.model.script("Mira bolts the door. Somebody knocks three times.")
    await world.say(ANA, "I hand Mira the silver key.", TAVERN)
    await world.idle()
    world.clock.advance(hours=9)
    await world.restart()
    seen = await world.seen_by_model(BEN, "I open it.", TAVERN)
    assert "Somebody knocks three times." in seen
    assert "silver key" in seen


async def test_a_second_campaign_knows_nothing_of_the_first(world):
    await world.say(ANA, "I hand Mira the silver key.", TAVERN)
    await world.idle()
    await world.run(ADMIN, '/wellkept persona ship instructions="You are the ship."', STARSHIP)
    await world.run(ADMIN, "/wellkept channel story persona=ship", STARSHIP)
    await world.run(ADMIN, "/chips edit Mira channels=tavern", TAVERN)
    seen = await world.seen_by_model(ANA, "Who did I hand a key to? Mira?", STARSHIP)
    assert "You are the ship." in seen
    assert "silver" not in seen
    assert MIRA not in seen
    assert "You are the ship." not in await world.seen_by_model(ANA, "I sit down.", TAVERN)


async def test_she_reads_the_bill(world):
    await march(world, 2)
    await world.idle()
    assert "3 requests, 3,000 tokens in" in await world.command(ADMIN, "/wellkept usage", TAVERN)
