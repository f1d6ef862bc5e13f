"""Chips, from an admin's command to the prompt and out again."""

import re
from dataclasses import replace

import pytest

from bot.chips.dry_run import try_text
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


@pytest.mark.parametrize(
    ("option", "text", "why"),
    [
        ("", "ask john", '"john" differs in case from "John"'),
        ("", "Johnny", '"John" is only part of "Johnny"'),
        ("", "at the smithy", '"the smith" is only part of "the smithy"'),
        ("disabled=on", "John", "it is disabled"),
        ("channels=<#games>", "John", "it is limited to other channels"),
        ("secondary=sword", "John", "it also needs one of its secondary keywords: sword"),
        ("secondary=a,b logic=all", "John a", "it also needs all of its secondary keywords: b"),
        ("secondary=a,b logic=none", "John b", "the text holds a secondary keyword that rules"),
    ],
)
async def test_a_near_miss_is_explained(world, option, text, why):
    await world.run(ADMIN, f"/chips edit John {option}")
    told = await world.command(ADMIN, f"/chips test {text}")
    assert told.startswith(f"That would fire no chip.\n\nNear misses:\n- **John**: {why}")


async def test_a_chip_withheld_from_guests_is_explained(world):
    told = await world.command(ADMIN, "/chips test John", channel("porch", guests=True))
    assert "guests or outsiders may read this channel" in told


async def test_a_trial_marks_the_words_that_fire(world):
    scene = await world.core.directory.scene(GENERAL)
    trial = await try_text(world.core.activation, scene, "john, the  smith")
    assert (trial.runs, trial.missed) == ([("john, ", False), ("the smith", True)], [])


async def test_admins_are_shown_the_lower_budget_of_a_model_with_little_room(world):
    world.model.traits = replace(world.model.traits, prompt_characters=8000)
    added = await world.command(ADMIN, f"/chips add Tome tome {'lore ' * 500}")
    assert "larger than the budget of 2,000 characters" in added
    assert "lore lore" not in await world.seen_by_model(ANA, "open the tome")
    assert "0 of 2,000 characters. The budget left out 1." in await world.command(
        ADMIN, "/chips active"
    )


async def test_when_thirty_fire_and_ten_fit_a_fixed_order_decides_and_is_shown(world):
    await world.restart(chips={"active_characters": 100})
    for at in range(30):
        order = 200 if at == 0 else 100
        await world.run(ADMIN, f"/chips add n{at} k{at} lore-{at:05} order={order}")
    request = await world.seen_by_model(ANA, " ".join(f"k{at}" for at in reversed(range(30))))
    assert [int(at) for at in re.findall(r"lore-(\d+)", request)] == [*range(29, 20, -1), 0]
    pages = [await world.command(ADMIN, f"/chips active page={page}") for page in range(1, 5)]
    assert "10 chips active here, with 100 of 100 characters. The budget left out 20." in pages[0]
    assert '**n29** (fired by "k29"; 10 characters)\n' in pages[0]
    left_out = re.findall(r'fired by "k(\d+)"; 10 characters\): left out', "".join(pages))
    assert left_out == [str(at) for at in range(20, 0, -1)]
    request = await world.seen_by_model(ANA, "and k5?")
    assert "lore-00005" in request
    assert "lore-00021" not in request


async def test_admins_see_how_often_each_chip_fires(world):
    await world.run(ADMIN, "/chips add Mary Mary Bakes.")
    for text in ("Mary, Mary", "Mary"):
        await world.chatter(BEN, text)
    await world.run(ADMIN, "/chips test John")
    first, second = (await world.run(ADMIN, "/chips stats")).items
    assert "**Mary** (Mary), fired 2 times" in first.text
    assert "never fired" in second.text


async def test_search_puts_names_and_keywords_first_and_pages(world):
    for at in range(8):
        await world.run(ADMIN, f"/chips add n{at} k{at} Born in МОСКВА.")
    await world.run(ADMIN, "/chips add Москва city Born long ago.")
    first = await world.run(ADMIN, "/chips search москва")
    assert (first.text[:14], first.items[0].label) == ("Found 9 chips.", "Москва")
    assert [item.label for item in (await world.run(ADMIN, first.actions[0].command)).items] == [
        "n7"
    ]
    assert "No chip" in await world.command(ADMIN, "/chips search москва swords")


async def test_channels_are_named_as_people_type_them(world):
    games = replace(channel("C42"), channel_name="Games")
    await world.chatter(BEN, "hello", games)
    assert "no channel named" in await world.command(ADMIN, "/chips edit John channels=#gmaes")
    await world.run(ADMIN, '/chips edit John channels="#games #GENERAL"')
    assert await world.rows("SELECT channels FROM chips") == [('["C42", "general"]',)]
    assert not await has_chip(world, "John", channel("other"))
    await world.run(ADMIN, "/chips edit John channels=all")
    assert await has_chip(world, "John", channel("other"))
