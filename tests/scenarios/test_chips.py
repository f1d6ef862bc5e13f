"""Chips, from an admin's command to the prompt and out again."""

from dataclasses import replace

import pytest

from bot.events import Visibility
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, channel


@pytest.fixture(autouse=True)
async def john(world):
    await world.run(
        ADMIN, '/chips add name="John" keywords="John, the smith" content="Forges swords."'
    )


async def has_chip(world, text="hello", place=GENERAL):
    await world.say(ANA, text, place)
    return "Forges swords." in "\n".join(world.model.prompts[-1].system)


async def test_a_bystander_fires_it_for_the_rest_of_the_conversation(world):
    await world.chatter(BEN, "john and Johnny")
    assert not await has_chip(world)
    assert not (await world.chatter(BEN, "John's here")).reply
    assert await has_chip(world)
    assert await has_chip(world, "and then?")
    assert 'fired by "John"' in await world.command(ANA, "/memory why")
    assert not await has_chip(world, place=channel("games"))
    await world.idle()
    assert not await has_chip(world)


@pytest.mark.parametrize(("minutes", "active"), [(29, True), (31, False)])
async def test_it_waits_one_idle_time_for_a_conversation(world, minutes, active):
    await world.chatter(BEN, "John")
    world.clock.advance(minutes=minutes)
    assert await has_chip(world) is active


async def test_a_thread_starts_with_its_parents_chips_and_then_goes_its_own_way(world):
    early, late = (replace(GENERAL, thread=name) for name in ("early", "late"))
    await world.say(ANA, "hello", early)
    await world.chatter(BEN, "John")
    assert await has_chip(world, place=late)
    assert not await has_chip(world, place=early)


@pytest.mark.parametrize("allowed", [False, True])
async def test_the_bots_own_words_fire_nothing_unless_allowed(world, allowed):
    await world.restart(chips={"fired_by_replies": allowed})
    world.model.script("Ask John.")
    await world.say(ANA, "who?")
    assert await has_chip(world) is allowed


async def test_outsiders_hear_only_chips_that_are_limited_to_their_channel(world):
    connect = channel("connect", Visibility.EXTERNAL)
    assert not await has_chip(world, "John", connect)
    await world.run(ADMIN, "/chips edit John channels=<#connect>")
    assert await has_chip(world, "John", connect)
    assert not await has_chip(world, "John")


@pytest.mark.parametrize(
    ("option", "text", "active"),
    [
        ("ignore_case=on", "JOHN", True),
        ("always_on=on", "hello", True),
        ("disabled=on", "John", False),
    ],
)
async def test_options(world, option, text, active):
    await world.run(ADMIN, f"/chips edit John {option}")
    assert await has_chip(world, text) is active


async def test_deleting_an_active_chip_takes_it_out_at_once(world):
    assert await has_chip(world, "John")
    await world.run(ADMIN, "/chips delete john")
    assert not await has_chip(world, "John")


@pytest.mark.parametrize(
    ("speaker", "line", "told"),
    [
        (ANA, "/chips add name=A keywords=a content=b", "Only admins"),
        (ADMIN, '/chips add name=A keywords="a,b,c,d,e,f" content=b', "at most five keywords"),
        (ADMIN, "/chips add name=JOHN keywords=a content=b", "already exists"),
        (ADMIN, "/chips add name=A content=b", "at least one keyword"),
        (ADMIN, "/chips show Jon", 'Did you mean "John"?'),
    ],
)
async def test_bad_input_gets_a_clear_sentence(world, speaker, line, told):
    answer = await world.run(speaker, line)
    assert answer.failed
    assert told in answer.text
    assert await world.rows("SELECT name FROM chips") == [("John",)]


async def test_an_extra_role_may_edit_chips_but_is_no_admin(world):
    await world.restart(access={"chip_editors": ["scribe"]})
    scribe = replace(ANA, roles=frozenset({"scribe"}))
    assert "the smith" in await world.command(scribe, "/chips test ask the  smith.")
    assert (await world.run(scribe, "/wellkept channel off")).failed
