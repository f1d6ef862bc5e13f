"""What was said in private stays private."""

import re
from dataclasses import replace

import pytest

from bot.events import Platform, SpaceKey, Speaker, Visibility
from bot.projects import local_speaker, project_place
from tests.fakes.model import Calls
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, channel, dm

WORKSPACE = SpaceKey(Platform.SLACK, "workspace")
STAFF = channel("staff", Visibility.PRIVATE)


async def confide(world, place, speaker=ANA):
    world.model.learns("Northwind", "interviewing_at", "Northwind")
    await world.say(speaker, "I am interviewing at Northwind", place)
    await world.idle()


async def knows(world, place, speaker=ANA):
    """Ask twice, so that summaries are due, and let the model use its tools."""
    world.model.tool_results.clear()
    await world.say(speaker, "hello", place)
    world.model.script(Calls("list_memory"), Calls("search_memory", words="interviewing"))
    seen = await world.seen_by_model(speaker, "where am I interviewing?", place)
    return "Northwind" in seen + "".join(world.model.tool_results)


async def test_a_dm_is_unknown_to_anyone_else(world):
    await confide(world, dm(ANA))
    assert not await knows(world, dm(BEN), BEN)
    assert "Northwind" not in await world.command(BEN, "/memory show")
    assert "Northwind" not in await world.command(BEN, "/memory search Northwind")


async def test_a_dm_is_unknown_in_public_by_every_path_until_shared(world):
    await confide(world, dm(ANA))
    assert not await knows(world, GENERAL)
    assert await knows(world, dm(ANA))

    assert "may now be used in all of server" in await world.command(
        ANA, "/memory share interviewing_at", dm(ANA)
    )
    assert await knows(world, GENERAL)
    assert not await knows(world, channel("lobby", space=SpaceKey(Platform.DISCORD, "other")))


async def test_only_its_subject_can_share_a_fact(world):
    await confide(world, dm(ANA))
    ((fact_id,),) = await world.rows("SELECT id FROM memories WHERE kind = 'fact'")
    assert "Nothing matched" in await world.command(ADMIN, f"/memory share f{fact_id}")


@pytest.mark.parametrize(
    ("learned_in", "asked_in", "known"),
    [
        (STAFF, STAFF, True),
        (STAFF, GENERAL, False),
        (STAFF, channel("board", Visibility.PRIVATE), False),
        (STAFF, dm(ANA), True),
        (GENERAL, STAFF, True),
        (GENERAL, replace(GENERAL, thread="t"), True),
        (channel("t", Visibility.PRIVATE, thread="t", parent="general"), GENERAL, False),
        (GENERAL, channel("connect", Visibility.EXTERNAL), False),
        (channel("connect", Visibility.EXTERNAL), GENERAL, False),
        (GENERAL, channel("lounge", guests=True), False),
        (channel("lounge", guests=True), GENERAL, True),
        (project_place("a", "one"), project_place("a", "two"), True),
        (project_place("a"), project_place("b"), False),
    ],
)
async def test_who_may_hear_what(world, learned_in, asked_in, known):
    await confide(world, learned_in)
    assert await knows(world, asked_in) is known


@pytest.mark.parametrize("guest", [False, True])
async def test_a_slack_dm_hears_the_workspace_unless_it_is_a_guests(world, guest):
    await confide(world, channel("team", space=WORKSPACE))
    assert (
        await knows(world, channel("im", Visibility.DM, WORKSPACE, guests=guest), BEN) is not guest
    )


async def test_closing_a_channel_withdraws_it_and_opening_one_releases_nothing(world):
    await confide(world, channel("games"))
    await world.bot.platform_sync.channel_changed(channel("games", Visibility.PRIVATE))
    assert not await knows(world, GENERAL)

    await confide(world, STAFF, BEN)
    await world.bot.platform_sync.channel_changed(channel("staff"))
    assert not await knows(world, GENERAL, BEN)
    assert not await knows(world, channel("staff"), BEN)


async def test_a_command_says_where_it_applies_and_offers_to_keep_to_dms(world):
    answer = await world.run(ANA, "/memory set employer Northwind")
    assert "all of this server and your DMs" in answer.text
    await world.run(ANA, next(one for one in answer.actions if "DMs" in one.label).command)
    assert not await knows(world, GENERAL)
    assert await knows(world, dm(ANA))


async def test_correcting_a_private_fact_from_a_public_channel_keeps_it_private(world):
    await world.run(ANA, "/memory set employer Contoso", dm(ANA))
    await world.run(ANA, "/memory edit employer value=Northwind")
    assert not await knows(world, GENERAL)
    assert await knows(world, dm(ANA))


async def test_the_notice_comes_once_and_in_private(world):
    (notice,) = (await world.say(ANA, "hello")).whispered
    for promise in ("a test", "person who runs me can read", "don't use your DMs in channels"):
        assert promise in notice.text
    assert not (await world.say(ANA, "hello again")).whispered
    assert "What I keep" in await world.command(BEN, "/memory show")
    assert "What I keep" not in await world.command(BEN, "/memory show")


async def test_a_project_lists_only_its_own_facts(world):
    await world.run(local_speaker(), "/memory set client Northwind", project_place("a"))
    assert "Northwind" not in await world.command(
        local_speaker(), "/memory show", project_place("b")
    )


SLACK_ANA, SLACK_DM = Speaker("U1", "Ana"), channel("im", Visibility.DM, WORKSPACE)


async def link_line(world):
    return re.search(r"/memory link [\w-]+", await world.command(ANA, "/memory link"))[0]


async def test_a_code_joins_two_accounts_once(world):
    await confide(world, dm(ANA))
    assert not await knows(world, SLACK_DM, SLACK_ANA)
    line = await link_line(world)
    assert "Linked" in await world.command(SLACK_ANA, line.lower(), SLACK_DM)
    assert await knows(world, SLACK_DM, SLACK_ANA)
    assert "wrong, used or expired" in await world.command(
        Speaker("U2", "Eve"), line, channel("team", space=WORKSPACE)
    )


async def test_a_code_expires_needs_another_platform_and_has_limited_tries(world):
    line = await link_line(world)
    assert "other platform" in await world.command(BEN, line)
    world.clock.advance(minutes=11)
    for _ in range(5):
        assert "expired" in await world.command(SLACK_ANA, line, SLACK_DM)
    assert "too many tries" in await world.command(SLACK_ANA, await link_line(world), SLACK_DM)
